# A small convolutional network, from the weights file.
kind: learned
edge_floor: 0.012 # a slope of log brightness below this is noise, not an edge
