"""An agent in one seat of one game."""

from .entrant import Seat

__all__ = ["Seat"]
