# A coarse map of edge directions, which needs no training.
kind: edges
edge_floor: 0.012
