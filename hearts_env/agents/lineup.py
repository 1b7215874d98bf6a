"""Agents seated at many tables: the one driver of evaluation, training and the environments."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import numpy as np

from ..core.layout import CALLER, Ints
from ..core.stepping import move_seeds, waiting_for
from ..errors import AgentError
from ..game.tables import Tables
from .base import choose_unchecked
from .entrant import Entrant, SharedMemoryError, blaming, cards_of, legal_choice, reply_counts
from .processes.base import RemoteAgent
from .seats import Seats, States, game_seed

_Result = TypeVar("_Result")


def apart_if_need_be(play: Callable[[bool], _Result]) -> _Result:
    """Play games in `waves`. That is far quicker if a process may have many of them at once."""
    with suppress(SharedMemoryError):
        return play(False)
    return play(True)


class Lineup:
    """`seating[table, seat]` is an index into `entrants`, or CALLER.

    It has a column for every seat of the largest table, and may change between games.
    """

    def __init__(self, tables: Tables, entrants: Sequence[Entrant], seating: Ints) -> None:
        self.tables, self.entrants, self.seating = tables, tuple(entrants), seating
        self.seconds = [0.0] * len(entrants)
        self.moves = [0] * len(entrants)
        self.reply_counts = np.zeros((len(entrants), 2), np.int64)  # Asked, and invalid.
        self._seats = {
            index: States(entrant, tables) if entrant.recurrent else Seats(entrant, tables)
            for index, entrant in enumerate(entrants)
            if not entrant.stateless
        }

    def waves(self, apart: bool) -> list[Ints]:
        """Groups of tables to begin and play out in turn. With `apart`, a process has one game."""
        tables = self.tables.everyone
        width = min(
            (seats.plan_waves(apart) for seats in self._seats.values()), default=len(tables)
        )
        return [tables[first : first + width] for first in tables[::width]]

    def turns(self, apart: bool) -> Iterator[Ints]:
        """Begin each of the `waves`, and give its unfinished tables until the caller ends them."""
        with closing(self):
            for wave in self.waves(apart):
                self.begin(wave)
                while len(which := wave[~self.tables.over[wave]]):
                    yield which

    def begin(self, which: Ints) -> None:
        """Tell the agents of these tables that a game has started."""
        for index, entrant in enumerate(self.entrants):
            if index in self._seats:
                self._seats[index].begin(which)
            elif entrant.needs_reset:
                for position, seat in np.argwhere(self.seating[which] == index).tolist():
                    if seat < self.tables.rules(table := which[position]).players:
                        with self._blaming(entrant, [table], "raised {} before the game"):
                            entrant.agent.reset(game_seed(self.tables, table, seat))

    def play(self) -> None:
        """Move until every table has finished or waits for the caller."""
        while any([self._move(index) for index in range(len(self.entrants))]):  # noqa: C419
            pass

    def close(self) -> None:
        """End the seats' processes. The entrants belong to the caller."""
        for seats in self._seats.values():
            seats.close()

    def rest(self) -> None:
        """End the entrants' idle processes too. The games can go on, in new ones."""
        self.close()
        for entrant in self.entrants:
            if isinstance(entrant.agent, RemoteAgent):
                entrant.agent.rest()

    def _move(self, index: int) -> bool:
        """Make one move wherever this entrant is to act; False if that is nowhere."""
        which = waiting_for(self.tables.rows, self.seating, index)
        if len(which):
            self.tables.move(which, self.choose(index, which))
        return bool(len(which))

    def choose(self, index: int, which: Ints) -> Ints:
        """This entrant's legal card for each of these tables, with no move made."""
        entrant, tables = self.entrants[index], self.tables
        views, began = tables.views(which), time.perf_counter()
        seeds = move_seeds(tables.rows, which)
        if not entrant.users_code:
            cards = choose_unchecked(entrant.agent, views, seeds)
        else:
            before = reply_counts(entrant.agent)
            with self._blaming(entrant, which):
                if entrant.stateless:
                    cards = cards_of(entrant.name, entrant.agent, views, seeds)
                else:
                    cards = self._seats[index].choose(which, views, seeds)
            if (after := reply_counts(entrant.agent)) != before:
                self.reply_counts[index] += np.subtract(after, before)
        self.seconds[index] += time.perf_counter() - began
        self.moves[index] += len(which)
        for position in tables.illegal(which, cards)[:1].tolist():
            with self._blaming(entrant, which[position:]):
                legal_choice(entrant.name, tables.views(which)[position], cards[position])
        return cards

    def names(self, table: int) -> list[str]:
        rules = self.tables.rules(table)
        return [
            "learner" if index == CALLER else self.entrants[index].name
            for index in self.seating[table, : rules.players]
        ]

    @contextmanager
    def _blaming(self, entrant: Entrant, which: Any, *wording: str) -> Iterator[None]:
        """Give a failure the entrant's name, and the record of the one of these tables at fault."""
        try:
            with blaming(entrant.name, *wording):
                yield
        except AgentError as error:
            table = which[error.index or 0]
            error.record = self.tables.record(table, self.names(table))
            raise
