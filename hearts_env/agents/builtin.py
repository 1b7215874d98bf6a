"""The agents that need no training."""

from ..checks import whole_number
from ..core.layout import Ints
from ..core.policies import heuristic_cards, random_cards, search_cards
from ..game.views import Views, rows_of
from .base import BatchedAgent

MAX_EFFORT = 100_000


class RandomAgent(BatchedAgent):
    """Plays a uniformly random legal card."""

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        return random_cards(rows_of(views), seeds)


class HeuristicAgent(BatchedAgent):
    """Sheds dangerous cards, makes voids, ducks, tracks Q♠ and stops a moon. Deterministic."""

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        return heuristic_cards(rows_of(views))


class SearchAgent(BatchedAgent):
    """Tries each card on `effort` deals that fit its view, played out by the heuristic."""

    def __init__(self, effort: int = 32) -> None:
        super().__init__()
        self.effort = whole_number("effort", effort, 1, MAX_EFFORT)

    def _choose(self, views: Views, seeds: Ints) -> Ints:
        return search_cards(rows_of(views), seeds, self.effort)
