"""Temporary: names that other files still import."""

from .entrant import Entrant, blaming, legal_choice

__all__ = ["Entrant", "blaming", "legal_choice"]
