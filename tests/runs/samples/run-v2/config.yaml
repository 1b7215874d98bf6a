version: 2
seed: 7
workers: 1
device: cpu
precision: float32
plays_with: auto
game:
  variant: tiny
  players: 3
objective: hand
match_share: 0.9
match_points: 0.0
init: null
grow:
  width: null
  depth: null
  card_width: null
shaping: null
budget:
  hands: 32
network:
  kind: card-scorer
  width: 2
  depth: 0
  card_width: 2
  guess_width: 64
  alike: any
  class: null
  args: {}
  inputs: flat
algorithm: nfsp
nfsp:
  hands_per_update: 16
  hands_per_worker: 448
  minibatches: 2
  epochs: 1
  trains: all
  optimizer: adam
  learning_rate: 0.008
  weight_decay: 0.0
  max_grad_norm: 1.0
  anticipation: 0.5
  epsilon: 0.1
  final_epsilon: 0.0
  logit_worth: 0.05
  replay: 8
  reservoir: 200
  target_every: 1
opponents:
  current: 1.0
  snapshots: 0.0
  agents: []
  snapshot_every: 50
  keep_snapshots: 8
monitor:
  against: heuristic-v0
  deals: 0
  seats: null
  exact: true
  every_updates: 100
checkpoint:
  every_seconds: 15.0
  every_hands: null
  keep: 0
