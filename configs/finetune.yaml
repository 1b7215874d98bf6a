# Teach `pretrained` a house rule. Here the moon is off, and the ace of hearts costs 5.
version: 1
workers: auto
init: pretrained # Or a run folder or checkpoint. The network takes its shape.

game:
  variant: hearts
  players: 4
  moon: off
  card_points: { AH: 5 }

budget:
  seconds: 120

# Small steps and little exploration, to keep what it knows.
ppo:
  trains: policy # Its guess at the hidden cards stays as varied players taught it.
  hands_per_update: 512
  learning_rate: 2e-4
  entropy: 0.01
  final_entropy: 0.005
