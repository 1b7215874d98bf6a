# The fourth stage of `pretrained-v1`: its policy gets a larger network.
# docs/pretrained.md has the commands that come before and after it.
version: 1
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
