"""A best response for every seat at once, from one walk over all deals and all lines of play.

The walk moves many tables a card at a time. Tables that show the same cards stay together, since
a seat may be unable to tell them apart. Others are split off, so memory stays small.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hearts_env import InputError, Rules, Views, __version__
from hearts_env.agents.names import resolve
from hearts_env.core.layout import PASSING, VIEW, Ints, Rows
from hearts_env.core.stepping import legal_sets, make_moves, see_turns
from hearts_env.rules.options import MAX_SEATS, as_rules

from .chances import Chances, known_policy
from .kernels import play_last_trick
from .size import tables_for, why_not_exact

FORMAT_VERSION = 1
BySeat: TypeAlias = NDArray[np.float64]  # `[table, seat]`, for that seat as the responder.
_TABLES_AT_ONCE = 4096


class GameTree:
    """One hand of a small game. Raises InputError if it cannot be walked whole."""

    def __init__(self, rules: Rules | str) -> None:
        self.rules = as_rules(rules)
        if reason := why_not_exact(self.rules):
            raise InputError(reason)
        self._deals = _all_deals(self.rules)
        self.deals = len(self._deals)
        parts = np.array_split(self._deals, 1 + self.deals // _TABLES_AT_ONCE)
        self._first_to_act = [
            np.concatenate([_turns(tables_for(self.rules, part, position)) for part in parts])
            for position in range(len(self.rules.pass_cycle))
        ]

    def exploitability(
        self, agent: Any, advance: Callable[[float], None] = lambda share: None
    ) -> NDArray[np.float64]:
        """For each seat, a best response's margin there against the agent in all other seats.

        `advance` is told each share of the work as it is done.
        """
        policy = known_policy(resolve(agent))
        walk, players = _Walk(self.rules, policy.chances, advance), self.rules.players
        margins, hands = np.zeros(players), self.deals * len(self._first_to_act)
        for position, first in enumerate(self._first_to_act):
            # Without a pass, the other first leaders' games are seat 0's, rotated.
            rotates = policy.same_in_every_seat and not self.rules.pass_cycle[position]
            for seat in [0] if rotates else np.unique(first):
                deals = self._deals[first == seat]
                total = walk.values(
                    tables_for(self.rules, deals, position),
                    np.zeros(len(deals), np.int64),
                    np.ones((len(deals), players)),
                    (self.deals if rotates else len(deals)) / hands,
                ).sum(axis=0)
                margins += total.sum() if rotates else total
        return margins / hands


def _all_deals(rules: Rules) -> Ints:
    """The card sets `[deal, seat]`."""
    deals, left = np.empty((1, 0), np.int64), 1 << np.array([rules.deck])
    for _ in range(rules.players):
        places = range(left.shape[1])
        hands = list(combinations(places, rules.hand_size))
        others = np.array([[at for at in places if at not in hand] for hand in hands], np.int64)
        dealt = left[:, hands].sum(axis=2).ravel()
        deals = np.column_stack([deals.repeat(len(hands), axis=0), dealt])
        left = left[:, others].reshape(len(deals), others.shape[1])
    return deals


def _turns(tables: Rows) -> Ints:
    return tables["board"]["turn"].astype(np.int64)


@dataclass
class _Walk:
    rules: Rules
    chances: Callable[[Views], Chances]
    advance: Callable[[float], None]

    def __post_init__(self) -> None:
        self.deck = np.array(self.rules.deck)

    def values(self, tables: Rows, shown: Ints, reach: BySeat, share: float) -> BySeat:
        """The best response's margin from each table on, times `reach`.

        `shown` numbers what all seats have seen, and `reach` is the chance that the other seats
        play to the table. All tables have made equally many moves.
        """
        board, players = tables["board"], self.rules.players
        passing = board["phase"][0] == PASSING
        if not passing and board["play_count"][0] == players * (self.rules.hand_size - 1):
            margins = np.empty_like(reach)
            play_last_trick(tables, margins)
            self.advance(share)
            return margins * reach

        turns, legal = _turns(tables), legal_sets(tables)
        shown = shown * MAX_SEATS + turns
        choosing = np.flatnonzero(legal & (legal - 1))
        views, numbers = _distinct_views(tables, choosing, shown[choosing])
        view_at = np.full(len(tables), len(views))  # Forced moves share one row, past the views.
        view_at[choosing] = numbers

        # A move is a table and a column, which is a card's position in the deck.
        table, column = np.nonzero(legal[:, None] & 1 << self.deck != 0)
        seen = shown[table] if passing else shown[table] * len(self.deck) + column
        order = np.argsort(seen, kind="stable")
        table, column, seen = table[order], column[order], seen[order]
        own = turns[table, None] == np.arange(players)
        next_reach = reach.take(table, axis=0)
        needed = np.zeros(len(views) + 1, bool)
        needed[view_at[table[_any_column((next_reach > 0) & ~own)]]] = True
        chances = self._ask(views, needed)[view_at[table], column]
        next_reach *= np.where(own, 1.0, chances[:, None])

        values = np.zeros_like(next_reach)
        reached = np.flatnonzero(_any_column(next_reach > 0))
        for part, next_shown in _parts(reached, seen[reached]):
            moved = tables.take(table[part])
            make_moves(moved, np.arange(len(part)), self.deck[column[part]])
            next_share = share * len(part) / len(reached)
            values[part] = self.values(moved, next_shown, next_reach.take(part, axis=0), next_share)

        # The responder must choose one card for all the tables that give it the same view.
        view, totals = view_at[table], np.full((len(views) + 1, len(self.deck)), -np.inf)
        totals[view, column] = 0
        np.add.at(totals.ravel(), view * len(self.deck) + column, values[own])
        passed_over = (totals.argmax(axis=1)[view] != column) & (view < len(views))
        values[own & passed_over[:, None]] = 0
        return np.column_stack([np.bincount(table, each, len(tables)) for each in values.T])

    def _ask(self, views: Rows, needed: NDArray[np.bool_]) -> Chances:
        """`[view, column]`. The agent is spared the views that only a responder reaches."""
        chances = np.ones((len(views) + 1, len(self.deck)))
        if len(asked := np.flatnonzero(needed[:-1])):
            batch = Views(views.take(asked), [self.rules], np.zeros(len(asked), np.int64))
            chances[asked] = self.chances(batch)[:, self.deck]
        return chances


def _any_column(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """`any(axis=1)`, which is slow for short rows."""
    return np.logical_or.reduce(list(flags.T))


def _distinct_views(tables: Rows, which: Ints, shown: Ints) -> tuple[Rows, Ints]:
    """The different views of the seats to act at these tables, and each table's place in them."""
    views = np.empty(len(which), VIEW)
    see_turns(tables, which, views)
    passes = [views["received"], views["passed"]] if views["passed"].any() else []
    keys = np.stack([*passes, views["dealt"], shown])
    order = np.lexsort(keys)
    is_new = np.diff(keys[:, order], prepend=-1).any(axis=0)
    places = np.empty_like(order)
    places[order] = is_new.cumsum() - 1
    return views.take(order[is_new]), places


def _parts(moves: Ints, seen: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Cut moves that are sorted by `seen` where it changes, and number its values from 0."""
    is_new = np.diff(seen, prepend=-1) != 0
    numbers, starts = is_new.cumsum() - 1, np.flatnonzero(is_new)
    cuts = np.unique(starts[numbers[::_TABLES_AT_ONCE]]).tolist()
    for start, end in pairwise([*cuts, len(moves)]):
        yield moves[start:end], numbers[start:end]


@dataclass(frozen=True)
class Exploitability:
    """A best response's margin in each seat, against the agent in all the others."""

    agent: str
    sha256: str | None  # Of a checkpoint.
    rules: Rules
    deals: int  # All that the game has.
    seat_margins: tuple[float, ...]
    notes: tuple[str, ...] = ()

    @property
    def margin(self) -> float:
        """The mean over the seats, which is NashConv divided by the number of players."""
        return sum(self.seat_margins) / len(self.seat_margins)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": "hearts-exploitability",
            "version": FORMAT_VERSION,
            "package_version": __version__,
            "margin": self.margin,
            "seat_margins": list(self.seat_margins),
            "agent": {"name": self.agent, "sha256": self.sha256},
            "rules": self.rules.to_dict(),
            "deals": self.deals,
            "notes": list(self.notes),
        }
