# Four-player Hearts against an opponent pool, so that the policy does not only suit itself.
version: 2

# One side of each table learns. Each other side is drawn by these weights.
opponents:
  current: 7 # The policy as it is now. These seats learn too.
  snapshots: 2 # The policy as it was: one is kept every snapshot_every updates.
  agents: # Any agent name.
    - { name: heuristic, weight: 1 }
  snapshot_every: 50
  keep_snapshots: 8

budget:
  seconds: 300
