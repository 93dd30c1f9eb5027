# A coarse map of edge directions, which needs no training.
kind: edges
