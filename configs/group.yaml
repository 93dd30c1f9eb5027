# `hdrgroup group`: the pipeline's settings, and what it may use beside the pixels.
# A line here replaces a default. `hdrgroup settings group` lists the keys.
defaults:
  - config
  - _self_
