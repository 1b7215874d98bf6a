version: 2
game:
  variant: mini
budget:
  hands: 200_000
