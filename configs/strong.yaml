# The strongest agent that a budget buys, from minutes to days. See docs/strong.md.
version: 2

device: auto

budget:
  seconds: 600

# A new run chooses these to suit its budget, unless you give them, and writes them to its config.
from_budget:
  - kind
  - width
  - depth
  - card_width
  - guess_width
  - hands_per_update
  - minibatches
  - learning_rate
  - entropy
  - final_entropy

network:
  gated: true

ppo:
  decision_share: 0.3
  guess_share: 0.25
  gae_lambda: 0.45
  clip: 0.2
  weight_decay: 0.03

# Self-play alone gains little against players of another kind.
stranger_share: 0.4
stranger_after: 0.75

# These count only with `objective: match`.
match_after: 0.4
match_share: 0.25
match_points: 0.15

monitor:
  against: pretrained-v1
  deals: 300
  every_updates: 300

checkpoint:
  every_seconds: 60
