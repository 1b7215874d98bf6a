# What all stages of the shipped networks share. Each of the others is a stage, and starts from the
# run that its `init` names: `hearts train NAME --out runs/NAME`.
version: 2
extends: every-game
workers: 1
plays_with: torch

ppo:
  minibatches: 6
  decision_share: 1
  clip: 0.2
  gae_lambda: 0.8

checkpoint:
  every_seconds: 120
