# The third stage of `pretrained-v0`: more training for points, in larger and gentler steps.
version: 2
extends: pretrained-common
seed: 3
workers: 2
init: runs/pretrained-early

budget:
  hands: 4_400_000

network:
  alike: lowest

ppo:
  hands_per_update: 2048
  minibatches: 12
  learning_rate: 1.6e-3
  weight_decay: 0.05
  gae_lambda: 0.7
  entropy: 0.025
  final_entropy: 0.004

monitor:
  deals: 500
  every_updates: 200
