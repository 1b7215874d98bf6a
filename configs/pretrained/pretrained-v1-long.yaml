# The third stage of `pretrained-v1`: its policy goes on learning, in larger updates.
version: 2
extends: pretrained-v1-early
seed: 13
init: runs/pretrained-v1-early
match_share: 0.25

budget:
  hands: 8_000_000

ppo:
  hands_per_update: 8192
  minibatches: 10
  learning_rate: 7e-4
  entropy: 0.01
