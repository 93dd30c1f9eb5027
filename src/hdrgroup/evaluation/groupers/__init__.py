"""Our pipeline and other people's programs, in the form that the evaluator takes."""
