"""The terms on which agents meet: which game, how many deals, and in how many processes."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hearts_env import InputError, Rules
from hearts_env.checks import checked_seed, one_of, whole_number
from hearts_env.core.chance import PURPOSES

from .duel import Schedule
from .games import GameChoice
from .seatings import seatings

DEFAULT_DEALS = 2000
MAX_DEALS = 10_000_000
MAX_WORKERS = 1024


@dataclass(frozen=True, kw_only=True)
class Terms(GameChoice):
    """The keywords that `evaluate` and `rank` share, after those that choose the game."""

    deals: int | None = None  # 2,000 by default.
    matches: int | None = None  # Whole matches, instead of single deals.
    seats: int | None = None  # The agent's, instead of half the table.
    seed: int = 0
    purpose: str = "evaluation"  # The stream that the deals come from.
    allow: Collection[str] = ()  # The modules that a checkpoint may import its network from.
    workers: int = 1  # Processes to play in, which changes no figure.
    progress: bool = False  # A bar on standard error, if that is a terminal.

    def __post_init__(self) -> None:
        object.__setattr__(self, "workers", whole_number("workers", self.workers, 1, MAX_WORKERS))

    def schedule(self, rules: Rules) -> Schedule:
        in_matches = self.matches is not None
        if in_matches and self.deals is not None:
            raise InputError("give deals or matches, not both")
        name, count = ("matches", self.matches) if in_matches else ("deals", self.deals)
        count = whole_number(name, DEFAULT_DEALS if count is None else count, 1, MAX_DEALS)
        seed, purpose = checked_seed(self.seed), one_of("purpose", self.purpose, PURPOSES)
        return Schedule(rules, seatings(rules, self.seats), count, in_matches, seed, purpose)

    @contextmanager
    def progress_bar(self, total: int) -> Iterator[Callable[[int], None]]:
        """Give a function that advances the bar."""
        if not (self.progress and sys.stderr.isatty()):
            yield lambda steps: None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Playing", total=total)
            yield lambda steps: bar.advance(task, steps)
