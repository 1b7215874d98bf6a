# The second stage of `pretrained-v0`: a first try at playing to the score.
version: 2
extends: pretrained-common
seed: 2
init: runs/pretrained-base
objective: match
match_share: 0.6

budget:
  hands: 500_000

network:
  alike: lowest

ppo:
  hands_per_update: 1024
  minibatches: 8
  learning_rate: 7e-4
  entropy: 0.01
  final_entropy: 0.003

opponents:
  current: 17
  snapshots: 2
  agents: [heuristic]

monitor:
  deals: 500
