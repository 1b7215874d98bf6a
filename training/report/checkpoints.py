"""Loading the checkpoints of a run that may be damaged, unfinished or still training."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from hearts_env import InputError
from hearts_env.agents.names import Entrant, resolve

from ..policy.checkpoint import read_checkpoint
from ..runs import LATEST, kept_checkpoints
from .groups import Run

MAX_CHECKPOINTS = 20
_Item = TypeVar("_Item")


def load_checkpoints(run: Run, notes: list[str]) -> list[Entrant]:
    """Oldest first, each named by its hands. What is left out or amiss is added to `notes`."""
    by_hands = {}
    for path in (*spread(kept_checkpoints(run.folder), MAX_CHECKPOINTS), run.folder / LATEST):
        try:
            entrant = resolve(path)
        except (InputError, OSError) as error:
            if _has_own_network(path):  # Then the file is sound, and the user can supply the class.
                raise
            if path.exists():
                notes.append(f"A checkpoint of {run.name} is left out: {error}")
        else:
            if hands := entrant.agent.hands:  # A run saves itself once before it has learned.
                by_hands[hands] = replace(entrant, name=f"{hands:,}")
    budget, seconds = run.config.budget, (run.last("time.total") or [0])[0]
    if not by_hands:
        notes.append(f"{run.name} has no trained checkpoint, so it is left out of all comparisons.")
    elif max(by_hands) < (budget.hands or 0) or seconds + 0.01 < (budget.seconds or 0):
        notes.append(
            f"{run.name} is judged at {max(by_hands):,} hands, before its {budget} are up."
        )
    return [by_hands[hands] for hands in sorted(by_hands)]


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """The first, the last and others evenly between."""
    positions = np.linspace(0, len(items) - 1, min(len(items), most))
    return [items[round(position)] for position in positions.tolist()]


def _has_own_network(path: Path) -> bool:
    with suppress(InputError, OSError):
        return read_checkpoint(path).metadata.network.class_ is not None
    return False
