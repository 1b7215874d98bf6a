# The last stage of `pretrained-v0`: it learns to play to the score.
version: 2
extends: pretrained-common
seed: 6
init: runs/pretrained-thinned
objective: match
match_share: 0.5

games:
  0: { weight: 72 } # More of four-player Hearts.

budget:
  hands: 1_000_000

network:
  alike: lowest

ppo:
  hands_per_update: 1024
  minibatches: 3
  decision_share: 0.25
  learning_rate: 5e-4
  entropy: 0.006
  final_entropy: 0.003

opponents:
  current: 17
  snapshots: 2
  agents: [heuristic]

monitor:
  deals: 500
