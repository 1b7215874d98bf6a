# The fourth stage of `pretrained-v1`: its policy gets a larger network.
# It was stopped after 4,005,888 hands.
version: 2
extends: pretrained-v1-long
seed: 14
init: runs/pretrained-v1-long

grow:
  width: 384
  depth: 3
  card_width: 96

budget:
  hands: 11_000_000

ppo:
  learning_rate: 6e-4
