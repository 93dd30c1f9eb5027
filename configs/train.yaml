# `hdrgroup train`: the pipeline's settings, and those of the fit.
defaults:
  - config
  - _self_

training:
  seed: 0 # of the folds, the first weights and the batches
  folds: 5 # places are split into this many folds
  validated_folds: 1 # each costs one more fit; all of them is full cross-validation
  shard_images: 8000 # photos grouped at a time
  thinnings: 2 # further passes over each shard, with frames left out
  max_examples: 600000 # rows held for each model
  embedding_steps: 1500 # batches, in fitting the embedding; 0 keeps the one in `weights`
  embedding_images: 60000 # frames held while the embedding is fitted: 6 KB each
  members: 4 # perceptrons in each ensemble
  width: 48 # of each of their two hidden layers
  steps: 6000 # batches, in fitting each ensemble
  input_noise: 0.15 # in standard deviations of each input
  weight_decay: 0.3 # AdamW's
  wrong_labels: 0.0002 # the share of labels assumed wrong
  kept_examples: 3000 # rows that each model keeps in the weights file, for `--from` to rehearse
  tuning_steps: 600 # batches, in fine-tuning each ensemble
  tuning_weight: 3.0 # of a new row against a rehearsed one; more learns more, and forgets more
