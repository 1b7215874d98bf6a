# The fourth stage of `pretrained`: many more hands, learning from a quarter of their decisions.
# docs/pretrained.md has the commands that come before it.
version: 1
seed: 5
workers: 2
init: runs/pretrained-long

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
