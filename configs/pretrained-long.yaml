# The third stage of `pretrained`: more training for points, in larger and gentler steps.
# docs/pretrained.md has the commands that come before it.
version: 1
extends: every-game
seed: 3
workers: 2
init: runs/pretrained-early

budget:
  hands: 4_400_000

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

checkpoint:
  every_seconds: 120
