"""`hearts advise`: an agent's advice on a game that is played somewhere else."""
