# The first stage of `pretrained-v0`: one network for every preset and table size, trained for points.
version: 2
extends: pretrained-common
seed: 1

budget:
  hands: 3_000_000

network:
  width: 256
  depth: 2
  card_width: 64
  alike: lowest

ppo:
  hands_per_update: 1024
  minibatches: 8
  learning_rate: 2.5e-3
  weight_decay: 0.05
  gae_lambda: 0.7
  entropy: 0.04
  final_entropy: 0.005

monitor:
  deals: 500
  every_updates: 200
