"""Agents: the protocol, the built-in players, names, and seating them at many tables."""
