"""The torch modules that training uses: one file for each kind of network."""
