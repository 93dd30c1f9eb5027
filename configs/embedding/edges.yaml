# A coarse map of edge directions, which needs no training.
kind: edges
edge_floor: 0.012 # a slope of log brightness below this is noise, not an edge
