# Four-player Hearts in two minutes. docs/training.md lists every key; the rest keep their defaults.
version: 1
workers: auto # One for each core, up to 16.
plays_with: auto

game:
  variant: hearts
  players: 4

budget:
  seconds: 120

network: # These give way to `init`, or to a class of your own.
  width: 96
  card_width: 32

ppo:
  hands_per_worker: 448
  minibatches: 7
  decision_share: 0.5
  learning_rate: 8e-3
  clip: 0.15
  gae_lambda: 0.55
  entropy: 0.11
  final_entropy: 0.025

checkpoint:
  every_seconds: 15
