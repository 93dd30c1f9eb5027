# `hdrgroup group`: the pipeline's settings, and what it may use beside the pixels.
defaults:
  - config
  - _self_

metadata: true # weigh capture times, cameras and exposure settings. See docs/shoots.md
