# The second stage of `pretrained`: a first try at playing to the score.
# docs/pretrained.md has the commands that come before it.
version: 1
extends: every-game
seed: 2
init: runs/pretrained-base
objective: match
match_share: 0.6

budget:
  hands: 500_000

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
