"""A run: from a config to its folder, with the loop, logs, signals and workers."""
