# `hdrgroup eval`: the pipeline's settings, and how it is judged. See docs/evaluation.md.
# A line here replaces a default. `hdrgroup settings eval` lists the keys.
defaults:
  - config
  - splits: default
  - gates: default
  - dataset: default
  - _self_
