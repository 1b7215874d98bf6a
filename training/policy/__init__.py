"""Checkpoint files, and playing them. Nothing here needs torch for a built-in network."""
