# The fourth stage of `pretrained-v0`: many more hands, learning from a quarter of their decisions.
version: 2
extends: pretrained-common
seed: 5
workers: 2
init: runs/pretrained-long

games:
  0: { weight: 72 } # More of four-player Hearts.

budget:
  hands: 10_000_000

network:
  alike: lowest

ppo:
  hands_per_update: 2048
  minibatches: 6
  decision_share: 0.25
  learning_rate: 1.3e-3
  weight_decay: 0.05
  gae_lambda: 0.7
  entropy: 0.02
  final_entropy: 0.003

monitor:
  deals: 500
  every_updates: 500
