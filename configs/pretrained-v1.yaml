# The last stage of `pretrained-v1`: its policy settles, in small steps.
# docs/pretrained.md has the commands that come before it.
version: 1
extends: pretrained-v1-long
seed: 21
init: runs/pretrained-v1-late
plays_with: auto

budget:
  hands: 2_000_000

ppo:
  learning_rate: 1.3e-4
  entropy: 0.004
