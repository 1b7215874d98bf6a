# Four-player Hearts in two minutes. docs/training.md lists every key; the rest keep their defaults.
version: 1
workers: auto # One for each core, up to 16.

game:
  variant: hearts
  players: 4

budget:
  seconds: 120

checkpoint:
  every_seconds: 15
