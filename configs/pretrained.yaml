# The last stage of `pretrained`: it learns to play to the score.
# docs/pretrained.md has the commands that come before it.
version: 1
seed: 6
init: runs/pretrained-thinned
objective: match
match_share: 0.5

games:
  - { variant: hearts, players: 4, weight: 72 }
  - { variant: hearts, players: 3, weight: 2 }
  - { variant: hearts, players: 5 }
  - { variant: hearts, players: 6 }
  - { variant: olsen, players: 3 }
  - { variant: olsen, players: 4, weight: 2 }
  - { variant: olsen, players: 5 }
  - { variant: spot, players: 3 }
  - { variant: spot, players: 4 }
  - { variant: spot, players: 5 }
  - { variant: spot, players: 6 }
  - { variant: cutthroat, players: 3 }
  - { variant: cutthroat, players: 4 }
  - { variant: cutthroat, players: 5 }
  - { variant: cutthroat, players: 6 }
  - { variant: omnibus, players: 3 }
  - { variant: omnibus, players: 4, weight: 2 }
  - { variant: omnibus, players: 5 }
  - { variant: omnibus, players: 6 }
  - { variant: partnership, players: 4, weight: 2 }
  - { variant: partnership, players: 6 }

budget:
  hands: 1_000_000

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
