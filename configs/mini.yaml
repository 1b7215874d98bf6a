# Hearts with twelve cards, for four or with `game.players=3`. It learns as `tiny` does.
version: 2
extends: tiny

game:
  variant: mini

monitor:
  every_updates: 80 # Each exact figure takes several seconds.
