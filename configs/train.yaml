# `hdrgroup train`: the pipeline's settings, and those of the fit.
defaults:
  - config
  - _self_

training:
  parts: [] # of embedding, network, pair and merge; the rest stay. See docs/training.md for []
  seed: 0 # of the folds, the first weights and the batches
  folds: 5 # places are split into this many folds
  validated_folds: 1 # each costs one more fit; all of them is full cross-validation
  shard_images: 8000 # photos grouped at a time
  wrong_labels: 0.015 # the share of labels assumed wrong; 0 for rendered and simulated sets alone
  schedule: cosine # of every learning rate: cosine, linear or constant
  augmentation: 1.0 # the share of batches that may be flipped, for the embedding and the network

  # The embedding
  embedding_steps: 1500 # batches; 0 keeps the embedding in `weights`
  embedding_batch: 256 # pairs of frames
  embedding_rate: 0.006
  embedding_images: 60000 # the most frames to learn from; each takes 6 KB of disk

  # The pair network
  network_steps: 2000
  network_batch: 64 # pairs of frames
  network_rate: 0.005
  network_pairs: 200000 # the most to learn from; each takes 2.5 KB of disk, or 120 KB at cell 2

  # The pair model and the merge model
  steps: 6000 # batches, in fitting each from nothing
  batch: 256 # rows
  learning_rate: 0.006
  weight_decay: 0.3 # AdamW's
  input_noise: 0.15 # in standard deviations of each input
  members: 4 # perceptrons in each ensemble
  width: 48 # of each of their two hidden layers
  thinnings: 2 # further passes over each shard, with frames left out
  max_examples: 600000 # the most rows to learn from; each takes under 1 KB of disk
  kept_examples: 3000 # rows that each model keeps in the weights file, for `--from` to rehearse
  tuning_steps: 600 # batches, in fine-tuning each
  tuning_rate: 0.003
  tuning_weight: 0.3 # of many new rows against the rehearsed ones; more learns more, and forgets more
