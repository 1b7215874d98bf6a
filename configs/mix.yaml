# One network for several games and table sizes. Each hand draws its game by weight.
version: 2

# The first game is the one that is monitored, and that `hearts eval` plays by default.
games:
  - { variant: hearts, players: 4, weight: 3 }
  - { variant: hearts, players: 3 }
  - { variant: hearts, players: 5 }
  - { variant: hearts, players: 6 }
  - { variant: olsen, players: 4 }
  - { variant: spot, players: 4 }
  - { variant: omnibus, players: 4 }
  - { variant: partnership, players: 4 }

budget:
  seconds: 300
