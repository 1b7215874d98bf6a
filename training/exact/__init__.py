"""Exact exploitability, in games that are small enough to walk whole."""

from .size import why_not_exact
from .tree import Exploitability, GameTree

__all__ = ["Exploitability", "GameTree", "why_not_exact"]
