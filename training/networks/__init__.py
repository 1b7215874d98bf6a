"""The networks: one file for each built-in kind, and running them in NumPy or in torch."""
