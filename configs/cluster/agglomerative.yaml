# The default, under its own name.
defaults:
  - default
