# The set that is rendered, once, if `hdrgroup eval` is given none.
folder: data/default # where it is kept
groups: 1500 # true groups; the gates need over 1,000 to allow any miss
seed: 1000 # seeds below 1000 are kept for training
