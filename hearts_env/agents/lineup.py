"""Agents seated at many tables: the one driver of evaluation, training and the environments."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..agents.base import choose_unchecked
from ..batch import checked_cards
from ..cards import checked_card
from ..core.chance import draw
from ..core.layout import Ints
from ..core.stepping import move_seeds, waiting_for
from ..errors import AgentError
from ..explain import why_illegal
from ..tables import Tables
from ..views import Views
from .names import Entrant

CALLER = -1  # In a seating: a seat that the lineup leaves to its caller.


class Lineup:
    """`seating[table, seat]` is an index into `entrants`, or CALLER.

    It has a column for every seat of the largest table, and may change between games.
    """

    def __init__(self, tables: Tables, entrants: Sequence[Entrant], seating: Ints) -> None:
        self.tables, self.entrants, self.seating = tables, tuple(entrants), seating
        self.seconds = [0.0] * len(entrants)
        self.moves = [0] * len(entrants)
        self._instances: dict[tuple[int, int], Any] = {}

    def begin(self, which: Ints) -> None:
        """Tell the agents of these tables that a game has started."""
        for index, entrant in enumerate(self.entrants):
            if _is_batched(entrant) or not (entrant.make or hasattr(entrant.agent, "reset")):
                continue
            for position, seat in np.argwhere(self.seating[which] == index).tolist():
                table = int(which[position])
                if seat < self.tables.rules(table).players:
                    self._take_seat(entrant, table, seat)

    def play(self) -> None:
        """Move until every table has finished or waits for the caller."""
        while any([self._move(index) for index in range(len(self.entrants))]):  # noqa: C419
            pass

    def _take_seat(self, entrant: Entrant, table: int, seat: int) -> None:
        seed = draw(self.tables.rows["agent_key"][table], -1 - seat) & 0x7FFFFFFF
        try:
            agent = entrant.agent
            if entrant.make:
                agent = self._instances[table, seat] = entrant.make()
            if hasattr(agent, "reset"):
                agent.reset(seed)
        except (Exception, SystemExit) as error:
            raise self._failure(entrant, table, f"raised {error!r} before the game") from error

    def _move(self, index: int) -> bool:
        """Make one move wherever this entrant is to act; False if that is nowhere."""
        entrant, tables = self.entrants[index], self.tables
        which = waiting_for(tables.rows, self.seating, index)
        if not len(which):
            return False
        views, began = tables.views(which), time.perf_counter()
        if not entrant.outside:
            cards = choose_unchecked(entrant.agent, views, move_seeds(tables.rows, which))
        elif _is_batched(entrant):
            cards = self._ask_together(entrant, which, views)
        else:
            cards = self._ask_each(entrant, which, views)
        self.seconds[index] += time.perf_counter() - began
        self.moves[index] += len(which)
        for position in tables.illegal(which, cards)[:1].tolist():
            rule = why_illegal(tables.views(which)[position], int(cards[position]))
            raise self._failure(entrant, which[position], f"chose an illegal card: {rule}")
        tables.move(which, cards)
        return True

    def _ask_together(self, entrant: Entrant, which: Ints, views: Views) -> Ints:
        try:
            cards = entrant.agent.act_batch(views, move_seeds(self.tables.rows, which))
            return checked_cards(cards, len(which), np.arange(len(which)))
        except (Exception, SystemExit) as error:
            self._ask_each(entrant, which, views)  # To find the table at fault, if one is.
            raise self._failure(entrant, which[0], f"raised {error!r} in act_batch") from error

    def _ask_each(self, entrant: Entrant, which: Ints, views: Views) -> Ints:
        cards = np.empty(len(which), np.int64)
        for position, (table, view) in enumerate(zip(which.tolist(), views, strict=True)):
            agent = self._instances[table, view.seat] if entrant.make else entrant.agent
            try:
                choice = agent.act(view)
            except (Exception, SystemExit) as error:
                raise self._failure(entrant, table, f"raised {error!r}") from error
            try:
                cards[position] = checked_card(choice)
            except (TypeError, ValueError) as error:
                raise self._failure(entrant, table, f"chose no card: {error}") from None
        return cards

    def names(self, table: int) -> list[str]:
        seated = self.seating[table, : self.tables.rules(table).players]
        return ["learner" if index == CALLER else self.entrants[index].name for index in seated]

    def _failure(self, entrant: Entrant, table: int, reason: str) -> AgentError:
        return AgentError(entrant.name, reason, self.tables.record(table, self.names(table)))


def _is_batched(entrant: Entrant) -> bool:
    return entrant.stateless and hasattr(entrant.agent, "act_batch")
