version: 2
game:
  variant: tiny
budget:
  hands: 200_000
monitor:
  exact: true
