# Four-player Hearts in two minutes. Every key has its default, which docs/training.md lists.
version: 2

budget:
  seconds: 120
