# The default statistics, and how hues agree. Those have weight zero until they are fitted.
kind: colour
steady_shift: 0.15 # in pixels of thumbnail; a pair that moved more is aligned
steady_correlation: 0.8 # and so is one that correlates less
