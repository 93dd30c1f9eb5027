# A small convolutional network, from the weights file. grouping/settings.py explains each key.
kind: learned
edge_floor: 0.012
