# Hearts with nine cards, in about a minute, with its exact exploitability logged on the way.
version: 2

game:
  variant: tiny

budget:
  hands: 500_000

network:
  alike: lowest # With so few hands, a best response reads more from `any` than from this.

monitor:
  exact: true
  every_updates: 10

# A hand has few decisions, so an update takes many hands. `algorithm` picks one of these sections.
ppo:
  hands_per_update: 2048
  minibatches: 2
  decision_share: 1
  gae_lambda: 0.8
  entropy: 0.06
  final_entropy: 0

mmd:
  hands_per_update: 2048
  minibatches: 2
  magnet: 0.03
  final_magnet: 0.002
  proximity: 1

rnad:
  hands_per_update: 2048
  minibatches: 2
  eta: 0.05
  anchor_every: 20
  averaging: 0.3

dmc:
  hands_per_update: 2048
  minibatches: 2

nfsp:
  hands_per_update: 2048
  minibatches: 2
  anticipation: 0.25
  replay: 20_000
  reservoir: 50_000
