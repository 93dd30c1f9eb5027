# `hdrgroup train`: the pipeline's settings, and those of the fit.
defaults:
  - config
  - _self_

training:
  seed: 0
  folds: 5 # places are split into this many folds
  validated_folds: 1 # each costs one more fit; all of them is full cross-validation
  shard_images: 8000 # photos grouped at a time
  thinnings: 2 # further lessons from each shard, with frames left out
  max_examples: 400000 # rows held for each model
  embedding_steps: 1200
  embedding_images: 60000 # frames held while the embedding is fitted: 6 KB each
  members: 4 # perceptrons in each ensemble
  width: 48
  steps: 4000
  input_noise: 0.15 # in standard deviations of each input
  weight_decay: 0.3
  wrong_labels: 0.0002 # the share of labels assumed wrong
