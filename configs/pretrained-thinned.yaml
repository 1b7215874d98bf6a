# The fourth stage of `pretrained`: many more hands, learning from a quarter of their decisions.
# docs/pretrained.md has the commands that come before it.
version: 1
extends: every-game
seed: 5
workers: 2
init: runs/pretrained-long

games:
  0: { weight: 72 } # More of four-player Hearts.

budget:
  hands: 10_000_000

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

checkpoint:
  every_seconds: 120
