# Four-player Hearts in two minutes. docs/training.md lists every key; the rest keep their defaults.
version: 1
workers: auto # One for each core, as far as the hands of an update go round.

game:
  variant: hearts
  players: 4

budget:
  seconds: 120

checkpoint:
  every_seconds: 15
