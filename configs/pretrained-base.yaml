# The first stage of `pretrained`: one network for every preset and table size, trained for points.
# docs/pretrained.md has the commands that come after it.
version: 1
seed: 1

# Two hands in three are four-player Hearts, the game that most people mean.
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
  hands: 3_000_000

network:
  width: 256
  depth: 2
  card_width: 64

ppo:
  hands_per_update: 1024
  minibatches: 8
  learning_rate: 2.5e-3
  weight_decay: 0.05
  gae_lambda: 0.7
  entropy: 0.04
  final_entropy: 0.005

monitor:
  deals: 500
  every_updates: 200

checkpoint:
  every_seconds: 120
