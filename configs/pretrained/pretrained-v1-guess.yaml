# The first stage of `pretrained-v1`: it learns who holds the hidden cards, among varied players.
# Its weak opponent is `hearts train quick budget.hands=30000 seed=10 --out runs/novice`.
version: 2
extends: pretrained-common
seed: 11
init: pretrained-v0
objective: match
match_share: 0.25

network:
  kind: play-reader
  guess_width: 96

budget:
  hands: 200_000

ppo:
  trains: guess
  hands_per_update: 1024
  minibatches: 12
  learning_rate: 4e-3
  weight_decay: 0.05

opponents:
  current: 10
  agents:
    - { name: "runs/novice,sample=true", weight: 3 }
    - { name: "search,effort=4", weight: 2 }
    - { name: heuristic, weight: 3 }
    - { name: random, weight: 0.5 }

monitor:
  deals: 0
