"""Agents in child processes, none of which sees two hands of one deal."""
