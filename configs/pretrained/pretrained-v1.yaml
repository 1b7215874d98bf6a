# The last stage of `pretrained-v1`: its policy settles, in small steps.
# Five runs of `pretrained-v1-long plays_with=numpy` lead from runs/pretrained-v1-wide to its `init`.
# Each starts from the one before, and ends when it has played the hands in the last column.
#   seed  budget           ppo.learning_rate  ppo.entropy  hands
#   15    3,300,000 hands  4e-4               0.0075       2,203,648
#   16    3,600,000 hands  3e-4               0.006        3,600,000
#   18    9,300 seconds    4e-4               0.007        2,007,040
#   19    7,600,000 hands  4e-4               0.0065       7,600,000
#   20    7,200,000 hands  4e-4               0.0065       5,406,720
version: 2
extends: pretrained-v1-long
seed: 21
init: runs/pretrained-v1-late
plays_with: numpy

budget:
  hands: 2_000_000

ppo:
  learning_rate: 1.3e-4
  entropy: 0.004
