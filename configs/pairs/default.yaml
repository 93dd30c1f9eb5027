# Statistics of two grey thumbnails.
kind: default
steady_shift: 0.15 # in pixels of thumbnail; a pair that moved more is aligned
steady_correlation: 0.8 # and so is one that correlates less
