"""Temporary: a name that another file still imports."""

from hearts_env.agents.generators import seed_generators

__all__ = ["seed_generators"]
