"""Exact exploitability, in games that are small enough to walk whole."""

from .result import Exploitability
from .size import why_not_exact
from .tree import GameTree

__all__ = ["Exploitability", "GameTree", "why_not_exact"]
