# Olsen: no pass, any lead, and a set number of rounds.
version: 2

game:
  variant: olsen # For 3 to 5 `players`. With 3 or 5, the cards left over lie face down.
