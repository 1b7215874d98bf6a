# A variation with house rules on top. docs/rules.md lists every preset and option.
version: 1
extends: quick

game:
  variant: omnibus # The jack of diamonds is worth -10.
  players: 4
  no_trick_bonus: -5 # For taking no trick at all.
  moon: subtract # The shooter loses 26 points, in place of the others gaining them.
