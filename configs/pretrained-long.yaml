# The third stage of `pretrained`: more training for points, in larger and gentler steps.
# docs/pretrained.md has the commands that come before it.
version: 1
seed: 3
workers: 2
init: runs/pretrained-early

games:
  - { variant: hearts, players: 4, weight: 50 }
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
