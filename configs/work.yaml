# Where the work is done, which changes no result. See docs/cluster.md.
defaults:
  - executor: local
  - _self_
