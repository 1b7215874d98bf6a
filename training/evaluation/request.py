"""What `evaluate` and `rank` do before they play: check the request, and note its weak points."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from hearts_env import InputError, Rules
from hearts_env.agents.names import Entrant
from hearts_env.checks import checked_seed, one_of, whole_number
from hearts_env.core.chance import PURPOSES

from .duel import Schedule, is_shared_with_memory
from .games import unfamiliar_game_note
from .seatings import seatings

DEFAULT_DEALS = 2000
MAX_DEALS = 10_000_000
MAX_WORKERS = 1024


@dataclass(frozen=True)
class Effort:
    """How games are played, which changes no figure: in how many processes, and with a bar?"""

    workers: int = 1
    progress: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "workers", whole_number("workers", self.workers, 1, MAX_WORKERS))

    @contextmanager
    def progress_bar(self, total: int) -> Iterator[Callable[[int], None]]:
        """Give a function that advances a bar on standard error, if that is a terminal."""
        if not (self.progress and sys.stderr.isatty()):
            yield lambda steps: None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Playing", total=total)
            yield lambda steps: bar.advance(task, steps)


def make_schedule(
    rules: Rules,
    deals: int | None,
    matches: int | None,
    seats: int | None,
    seed: int,
    purpose: str = "evaluation",
) -> Schedule:
    if deals is not None and matches is not None:
        raise InputError("give deals or matches, not both")
    name, count = ("deals", deals) if matches is None else ("matches", matches)
    count = whole_number(name, DEFAULT_DEALS if count is None else count, 1, MAX_DEALS)
    seed, purpose = checked_seed(seed), one_of("purpose", purpose, PURPOSES)
    return Schedule(rules, seatings(rules, seats), count, matches is not None, seed, purpose)


def cautions(entrants: Sequence[Entrant], rules: Rules) -> list[str]:
    """What a reader of the result should know of these agents."""
    notes = []
    for entrant in entrants:
        if note := unfamiliar_game_note(entrant, rules):
            notes.append(note)
        if is_shared_with_memory(entrant):
            notes.append(
                f"One {entrant.name} object played all of its seats, so it could remember other "
                "seats' cards. Give its class instead, or set stateless = True if it keeps nothing."
            )
    return list(dict.fromkeys(notes))
