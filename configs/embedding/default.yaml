# A coarse map of edge directions. grouping/settings.py explains each key.
edge_floor: 0.01
cell_floor: 0.3
