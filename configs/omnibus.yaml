# Omnibus: the jack of diamonds is worth -10. docs/rules.md lists every preset and option.
version: 2

game:
  variant: omnibus
  # House rules go here, as in `no_trick_bonus: -5` or `moon: subtract`.
