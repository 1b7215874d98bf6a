"""Temporary: a name that other files still import."""

from .hosting import hosting_agents

__all__ = ["hosting_agents"]
