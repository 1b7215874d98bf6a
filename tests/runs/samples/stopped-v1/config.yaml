version: 1
seed: 7
workers: 1
device: cpu
precision: float32
game:
  variant: hearts
  players: 4
objective: hand
match_share: 0.9
init: null
shaping: null
budget:
  hands: 192
network:
  width: 4
  depth: 1
  card_width: 4
  class: null
  args: {}
ppo:
  hands_per_update: 32
  minibatches: 2
  epochs: 1
  decision_share: 1.0
  optimizer: adam
  learning_rate: 0.006
  weight_decay: 0.0
  clip: 0.2
  gae_lambda: 0.8
  entropy: 0.05
  final_entropy: 0.01
  value_weight: 1.0
  max_grad_norm: 1.0
opponents:
  current: 2.0
  snapshots: 2.0
  agents:
  - name: heuristic-v0
    weight: 1.0
  snapshot_every: 2
  keep_snapshots: 2
monitor:
  against: heuristic-v0
  deals: 4
  seats: null
  every_updates: 100
checkpoint:
  every_seconds: 1000.0
  keep: 0
