# The pipeline's settings. Each stage has a folder of options beside this file.
defaults:
  - embedding: learned
  - neighbours: default
  - pairs: default
  - cluster: default
  - _self_

device: auto # auto, cpu or gpu
arrays: auto # mlx or numpy, for all between decoding and the models; auto is mlx on a GPU
workers: 0 # threads, and helper processes on large sets; 0 uses every core that it may
weights: "" # a file from `hdrgroup train`; empty for the shipped weights
