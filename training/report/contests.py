"""The games that a report plays: each run's ladder, and the runs against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hearts_env import Rules
from hearts_env.agents.names import Entrant, resolve

from ..evaluation import Evaluation, Ranking, evaluate, rank
from ..runs import run_checkpoints
from .groups import Group, Run

MAX_RUNGS = 6


@dataclass(frozen=True)
class Ladder:
    """A round robin of one run's checkpoints."""

    group: Group
    run: Run
    hands: dict[str, int]  # What each was trained for, by its name in `ranking`, oldest first.
    ranking: Ranking


@dataclass(frozen=True)
class Finals:
    """The last checkpoints of all the runs of one game."""

    groups: tuple[Group, ...]
    ranking: Ranking  # By the runs' names.
    over_first: tuple[Evaluation, ...]  # Each later group against the first.


def play_contests(
    groups: Sequence[Group], deals: int, seed: int, progress: bool
) -> tuple[list[Ladder], list[Finals]]:
    ladders: list[Ladder] = []
    lasts: dict[Rules, dict[Group, list[Entrant]]] = {}
    for group in groups:
        for run in group.runs:
            rungs = [_rung(path) for path in _spread(run_checkpoints(run.folder))]
            if len(rungs) > 1:
                ranking = rank(rungs, deals=deals, seed=seed, progress=progress)
                hands = {rung.name: rung.agent.hands for rung in rungs}
                ladders.append(Ladder(group, run, hands, ranking))
            for last in rungs[-1:]:
                by_group = lasts.setdefault(last.agent.games[0], {})
                by_group.setdefault(group, []).append(replace(last, name=run.name))

    finals = []
    for by_group in lasts.values():
        first, *others = by_group.values()
        everyone = [entrant for side in by_group.values() for entrant in side]
        if len(everyone) > 1:
            ranking = rank(everyone, deals=deals, seed=seed, progress=progress)
            over_first = [
                evaluate(side, first, deals=deals, seed=seed, progress=progress) for side in others
            ]
            finals.append(Finals(tuple(by_group), ranking, tuple(over_first)))
    return ladders, finals


def _rung(path: Path) -> Entrant:
    entrant = resolve(path)
    return replace(entrant, name=f"{entrant.agent.hands:,}")


def _spread(paths: list[Path]) -> list[Path]:
    """The first, the last and a few evenly between: a round robin grows with the square."""
    positions = np.linspace(0, len(paths) - 1, min(len(paths), MAX_RUNGS))
    return [paths[round(position)] for position in positions.tolist()]
