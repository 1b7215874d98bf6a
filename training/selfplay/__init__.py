"""What every algorithm gets: dealing, opponents, rollouts, rewards, networks and their steps."""
