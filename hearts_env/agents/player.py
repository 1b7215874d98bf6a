"""Temporary: names that other files still import."""

from .entrant import Entrant, blaming, legal_choice
from .entrant import Seat as Player

__all__ = ["Entrant", "Player", "blaming", "legal_choice"]
