"""Ratings and cycles from the margins of a round robin."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from .intervals import Estimate, Values, estimate
from .result import Pair


def ratings(margins: Mapping[tuple[str, str], Values]) -> dict[str, Estimate]:
    """The ratings, averaging 0, whose differences fit all pairs' margins best by least squares.

    When every pair has met, that is each agent's mean margin over the field, itself included.
    Rating each deal by itself gives intervals that allow for the pairs' common cards.
    """
    totals: dict[str, Values] = {}
    for (agent, opponent), by_deal in margins.items():
        totals[agent] = totals.get(agent, 0) + by_deal
        totals[opponent] = totals.get(opponent, 0) - by_deal
    return {name: estimate(total / len(totals)) for name, total in totals.items()}


def cycles(names: Sequence[str], pairs: Iterable[Pair]) -> tuple[tuple[str, ...], ...]:
    """The shortest cycle of clear wins through each agent that is in one."""
    beaten: dict[str, list[str]] = {name: [] for name in names}
    for pair in pairs:
        for side in (pair, pair.mirrored()):
            if side.low > 0:
                beaten[side.agent].append(side.against)
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for name in names:
        if cycle := _shortest_cycle(name, beaten):
            found.setdefault(frozenset(cycle), cycle)
    return tuple(found.values())


def _shortest_cycle(first: str, beaten: Mapping[str, list[str]]) -> tuple[str, ...]:
    paths: deque[tuple[str, ...]] = deque([(first,)])
    reached = {first}
    while paths:
        path = paths.popleft()
        for loser in beaten[path[-1]]:
            if loser == first:
                return path
            if loser not in reached:
                reached.add(loser)
                paths.append((*path, loser))
    return ()
