# `hdrgroup eval`: the pipeline's settings, and how it is judged. See docs/evaluation.md.
defaults:
  - config
  - splits: default
  - gates: default
  - dataset: default
  - _self_

pictured_misses: 300 # for each data set, on the page and in sheets; misses.json lists them all
solution_seconds: 1800 # the longest that a --solution program may take over one input
