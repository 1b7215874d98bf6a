# The second stage of `pretrained-v1`: its policy learns to use the guess, which stays as it is.
version: 2
extends: pretrained-common
seed: 12
init: runs/pretrained-v1-guess
objective: match
match_share: 0.3
match_points: 0.15

budget:
  hands: 5_000_000

ppo:
  trains: policy
  hands_per_update: 2048
  minibatches: 6
  decision_share: 0.25
  learning_rate: 8e-4
  weight_decay: 0.05
  gae_lambda: 0.7
  entropy: 0.012
  final_entropy: 0.003

monitor:
  deals: 0

checkpoint:
  every_hands: 500_000
