# A pair network for a GPU. network.yaml explains the keys.
kind: network
steady_shift: 0.15
steady_correlation: 0.8
cell: 2
width: 96
depth: 5
