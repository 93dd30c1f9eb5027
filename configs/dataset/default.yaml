# The set that is rendered, once, if `hdrgroup eval` is given none.
folder: data/default
groups: 1500
seed: 1000 # seeds below 1000 are kept for training
