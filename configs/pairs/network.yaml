# The default statistics, and those of a small network, which `hdrgroup train` fits in minutes.
kind: network
steady_shift: 0.15 # in pixels of thumbnail; a pair that moved more is aligned
steady_correlation: 0.8 # and so is one that correlates less
cell: 16 # pixels of thumbnail to each of the network's inputs; 16 reads the tile sums, at no cost
width: 24 # channels in each convolution
depth: 2 # convolutions at the size of the tiles; finer cells add one for each halving
