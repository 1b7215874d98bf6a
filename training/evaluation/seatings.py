"""Who sits where each time that a deal is replayed."""

from itertools import combinations

import numpy as np

from hearts_env import InputError, Rules
from hearts_env.checks import whole_number
from hearts_env.core.layout import Ints

AGENT, OPPONENT = 0, 1


def seatings(rules: Rules, seats: int | None = None) -> Ints:
    """AGENT or OPPONENT at `[seating, seat]`. Each agent has every seat equally often.

    Without `seats`, the set is its own mirror image, so it favours neither agent.
    """
    sides = rules.sides
    groups = _even_split(sides) if seats is None else _every_choice(rules, seats)
    rows = [
        [AGENT if seat % sides in group else OPPONENT for seat in range(rules.players)]
        for group in groups
    ]
    return np.array(sorted(rows), np.int64)


def _even_split(sides: int) -> set[frozenset[int]]:
    """Half the table in a row, in every rotation, and alternate seats where they fit."""
    groups = {
        frozenset((first + step) % sides for step in range(sides // 2)) for first in range(sides)
    }
    if sides % 2 == 0:
        groups.add(frozenset(range(0, sides, 2)))
    return groups | {frozenset(range(sides)) - group for group in groups}


def _every_choice(rules: Rules, seats: int) -> set[frozenset[int]]:
    side_size = rules.players // rules.sides
    seats = whole_number(f"seats in {rules}", seats, 1, rules.players - side_size)
    if seats > 1 and seats % side_size:
        raise InputError(
            f"partners stay together, so seats must be even, or 1 for one team: {seats}"
        )
    return set(map(frozenset, combinations(range(rules.sides), max(1, seats // side_size))))
