"""One update: play hands, work out what each decision was worth, and take PPO steps."""
