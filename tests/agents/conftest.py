collect_ignore = ["real"]  # `make test-agents` runs those, in isolation
