# A pair network for a GPU.
kind: network
cell: 2
width: 96
depth: 5
