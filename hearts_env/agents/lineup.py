"""Agents seated at many tables: the one driver of evaluation, training and the environments."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..core.chance import draw
from ..core.layout import CALLER, Ints
from ..core.stepping import move_seeds, waiting_for
from ..errors import AgentError
from ..game.tables import Tables, checked_cards
from ..game.views import Views
from .base import choose_unchecked
from .entrant import Entrant, Seat, blaming, legal_choice


class Lineup:
    """`seating[table, seat]` is an index into `entrants`, or CALLER.

    It has a column for every seat of the largest table, and may change between games.
    """

    def __init__(self, tables: Tables, entrants: Sequence[Entrant], seating: Ints) -> None:
        self.tables, self.entrants, self.seating = tables, tuple(entrants), seating
        self.seconds = [0.0] * len(entrants)
        self.moves = [0] * len(entrants)
        self.reply_counts = np.zeros((len(entrants), 2), np.int64)  # As `Entrant` has them.
        self._players: dict[tuple[int, int], Seat] = {}

    def begin(self, which: Ints) -> None:
        """Tell the agents of these tables that a game has started."""
        for index, entrant in enumerate(self.entrants):
            if entrant.batched or not (entrant.make or hasattr(entrant.agent, "reset")):
                continue
            for position, seat in np.argwhere(self.seating[which] == index).tolist():
                table = int(which[position])
                if seat < self.tables.rules(table).players:
                    self._take_seat(entrant, table, seat)

    def play(self) -> None:
        """Move until every table has finished or waits for the caller."""
        while any([self._move(index) for index in range(len(self.entrants))]):  # noqa: C419
            pass

    def close(self) -> None:
        """Close the instances made for seats. The entrants belong to the caller."""
        while self._players:
            self._players.popitem()[1].close()

    def _take_seat(self, entrant: Entrant, table: int, seat: int) -> None:
        seed = draw(self.tables.rows["agent_key"][table], -1 - seat) & 0x7FFFFFFF
        if (table, seat) in self._players:
            self._players.pop((table, seat)).close()
        with self._recording(table):
            self._players[table, seat] = Seat(entrant, seed)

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
        if not entrant.users_code:
            cards = choose_unchecked(entrant.agent, views, move_seeds(tables.rows, which))
        else:
            before = entrant.reply_counts
            cards = (self._ask_together if entrant.batched else self._ask_each)(
                entrant, which, views
            )
            self.reply_counts[index] += np.subtract(entrant.reply_counts, before)
        self.seconds[index] += time.perf_counter() - began
        self.moves[index] += len(which)
        for position in tables.illegal(which, cards)[:1].tolist():
            with self._recording(which[position]):
                legal_choice(entrant.name, tables.views(which)[position], cards[position])
        return cards

    def _ask_together(self, entrant: Entrant, which: Ints, views: Views) -> Ints:
        try:
            with blaming(entrant.name, "raised {} in act_batch"):
                with entrant.at_home():
                    cards = entrant.agent.act_batch(views, move_seeds(self.tables.rows, which))
                return checked_cards(cards, len(which), np.arange(len(which)))
        except AgentError as error:
            if error.index is None:
                self._ask_each(entrant, which, views)  # To find the table at fault, if one is.
            with self._recording(which[error.index or 0]):
                raise

    def _ask_each(self, entrant: Entrant, which: Ints, views: Views) -> Ints:
        cards = np.empty(len(which), np.int64)
        shared = None if entrant.make else Seat(entrant)
        for position, (table, view) in enumerate(zip(which.tolist(), views, strict=True)):
            try:
                cards[position] = (shared or self._players[table, view.seat]).act(view)
            except AgentError:
                with self._recording(table):
                    raise
        return cards

    def names(self, table: int) -> list[str]:
        seated = self.seating[table, : self.tables.rules(table).players]
        return ["learner" if index == CALLER else self.entrants[index].name for index in seated]

    @contextmanager
    def _recording(self, table: int) -> Iterator[None]:
        """Give a failure the record of this table."""
        try:
            yield
        except AgentError as error:
            error.record = self.tables.record(table, self.names(table))
            raise
