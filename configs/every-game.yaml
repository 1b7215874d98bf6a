# One network for every preset and table size. Other configs take this list with `extends`.
version: 2

# Two hands in three are four-player Hearts, the game that most people mean.
games:
  - { variant: hearts, players: 4, weight: 50 }
  - { variant: hearts, players: 3, weight: 2 }
  - { variant: hearts, players: 5 }
  - { variant: hearts, players: 6 }
  - { variant: olsen, players: 3 }
  - { variant: olsen, players: 4, weight: 2 }
  - { variant: olsen, players: 5 }
  - { variant: spot, players: 3 }
  - { variant: spot, players: 4 }
  - { variant: spot, players: 5 }
  - { variant: spot, players: 6 }
  - { variant: cutthroat, players: 3 }
  - { variant: cutthroat, players: 4 }
  - { variant: cutthroat, players: 5 }
  - { variant: cutthroat, players: 6 }
  - { variant: omnibus, players: 3 }
  - { variant: omnibus, players: 4, weight: 2 }
  - { variant: omnibus, players: 5 }
  - { variant: omnibus, players: 6 }
  - { variant: partnership, players: 4, weight: 2 }
  - { variant: partnership, players: 6 }
