"""Playing against an agent, in a browser or a terminal, and stepping through saved games."""
