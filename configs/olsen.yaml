# Olsen: no pass, any lead, and a set number of rounds.
version: 1
extends: quick

game:
  variant: olsen
  players: 4 # 3 to 5. With 3 or 5, the cards left over lie face down.
