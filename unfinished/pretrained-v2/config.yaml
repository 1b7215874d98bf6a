version: 2
seed: 1
workers: 2
device: cpu
precision: auto
plays_with: auto
games:
- variant: hearts
  players: 4
  weight: 50.0
- variant: hearts
  players: 3
  weight: 2.0
- variant: hearts
  players: 5
  weight: 1.0
- variant: hearts
  players: 6
  weight: 1.0
- variant: olsen
  players: 3
  weight: 1.0
- variant: olsen
  players: 4
  weight: 2.0
- variant: olsen
  players: 5
  weight: 1.0
- variant: spot
  players: 3
  weight: 1.0
- variant: spot
  players: 4
  weight: 1.0
- variant: spot
  players: 5
  weight: 1.0
- variant: spot
  players: 6
  weight: 1.0
- variant: cutthroat
  players: 3
  weight: 1.0
- variant: cutthroat
  players: 4
  weight: 1.0
- variant: cutthroat
  players: 5
  weight: 1.0
- variant: cutthroat
  players: 6
  weight: 1.0
- variant: omnibus
  players: 3
  weight: 1.0
- variant: omnibus
  players: 4
  weight: 2.0
- variant: omnibus
  players: 5
  weight: 1.0
- variant: omnibus
  players: 6
  weight: 1.0
- variant: partnership
  players: 4
  weight: 2.0
- variant: partnership
  players: 6
  weight: 1.0
objective: match
match_share: 0.25
match_points: 0.15
match_after: 0.4
init: null
grow:
  width: null
  depth: null
  card_width: null
shaping: null
budget:
  seconds: 43000.0
from_budget: []
network:
  kind: play-reader
  width: 352
  depth: 4
  card_width: 160
  gated: true
  guess_width: 96
  alike: any
  class: null
  args: {}
  inputs: flat
algorithm: ppo
ppo:
  hands_per_update: 7808
  hands_per_worker: 448
  minibatches: 12
  epochs: 1
  trains: all
  guess_share: 0.25
  optimizer: soap
  learning_rate: 0.0017
  weight_decay: 0.03
  max_grad_norm: 1.0
  clip: 0.2
  gae_lambda: 0.45
  entropy: 0.041
  final_entropy: 0.0044
  value_weight: 1.0
  decision_share: 0.3
opponents:
  current: 1.0
  snapshots: 0.0
  agents: []
  snapshot_every: 50
  keep_snapshots: 8
monitor:
  against: pretrained-v1
  deals: 300
  seats: null
  exact: false
  every_updates: 300
checkpoint:
  every_seconds: 60.0
  every_hands: null
  keep: auto
