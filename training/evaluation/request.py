"""Temporary: names that other files still import."""

from typing import Any

from .duel import Schedule
from .games import cautions
from .terms import MAX_DEALS, Terms

__all__ = ["MAX_DEALS", "Effort", "cautions", "make_schedule"]


class Effort(Terms):
    def __init__(self, workers: int = 1, progress: bool = False) -> None:
        super().__init__(workers=workers, progress=progress)


def make_schedule(rules: Any, deals: Any, matches: Any, seats: Any, seed: int) -> Schedule:
    return Terms(deals=deals, matches=matches, seats=seats, seed=seed).schedule(rules)
