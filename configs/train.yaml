# `hdrgroup train`: the pipeline's settings, and those of the fit.
# A line here replaces a default. `hdrgroup settings train` lists the keys.
defaults:
  - config
  - _self_
