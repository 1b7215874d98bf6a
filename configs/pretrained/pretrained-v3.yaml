# pretrained-v2, taught to play among strangers and with the small decks. See docs/pretrained.md.
version: 2
extends: strong
init: pretrained-v2
seed: 3
workers: 2

games:
  - { variant: hearts, players: 4, weight: 70 }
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
  # Small games are for exact results, and strangers would pull it from their equilibria.
  - { variant: tiny, weight: 6, strangers: false }
  - { variant: mini, players: 3, weight: 3, strangers: false }
  - { variant: mini, players: 4, weight: 3, strangers: false }

budget:
  hands: 5_000_000
from_budget: []
objective: match
match_after: 0
stranger_after: 0
stranger_share: 0.65 # After 2,052,096 hands, it was stopped and resumed with 0.4.

ppo:
  trains: all
  hands_per_update: 6144
  minibatches: 8
  learning_rate: 1.3e-4
  entropy: 0.005
  final_entropy: 0.004
  weight_decay: 0

monitor:
  against: pretrained-v2
checkpoint:
  every_hands: 400_000
