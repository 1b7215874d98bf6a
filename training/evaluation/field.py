"""The agents of a ranking: loading them, and noting who failed."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from hearts_env import AgentError, InputError
from hearts_env.agents.entrant import Entrant
from hearts_env.agents.processes.base import Limits, RemoteAgent, checked_seconds

from .duel import Duel
from .entries import enter, enter_kept

_MAX_REASON = 300


class Field:
    """`entrants` are those still in, and `failures` the reasons of the rest, by unique name."""

    def __init__(
        self, keep_going: bool = False, move_seconds: float | None = None, start_seconds: float = 30
    ) -> None:
        self.entrants: dict[str, Entrant] = {}
        self.failures: dict[str, str] = {}
        given = Limits().move if move_seconds is None else move_seconds
        move = checked_seconds("move_seconds", given)
        start = checked_seconds("start_seconds", start_seconds)
        self._keep_going = keep_going
        self._limits = Limits(move, start) if keep_going or move_seconds is not None else None

    def add(self, spec: Any, allow: Collection[str], kept: bool = False) -> None:
        """`kept` marks a checkpoint that the user did not name, whose loss stops nothing."""
        is_name = isinstance(spec, str | os.PathLike)
        name = self.unused(os.fspath(spec) if is_name else getattr(spec, "__name__", "agent"))
        with self.excusing(name):
            if kept:
                entrant = enter_kept(spec, partial(self._drop, name), allow)
            else:
                entrant = enter(spec, allow, self._limits)
            if entrant:
                name = self.unused(str(entrant.name))
                self.entrants[name] = replace(entrant, name=name)
                if isinstance(entrant.agent, RemoteAgent):
                    entrant.agent.rest()  # Until its turn: there may be hundreds.

    def unused(self, name: str) -> str:
        unique, copies = name, 1
        while unique in self.entrants or unique in self.failures:
            copies += 1
            unique = f"{name} #{copies}"
        return unique

    def has_dropped(self, duel: Duel) -> bool:
        return any(entrant.name in self.failures for entrant in duel.entrants)

    @contextmanager
    def excusing(self, newcomer: str | None = None) -> Iterator[None]:
        """Within this, one of the field that fails drops out, or else stops the ranking."""
        try:
            yield
        except (AgentError, InputError) as error:
            name = getattr(error, "agent", "") if newcomer is None else newcomer
            if not self._keep_going or (newcomer is None and name not in self.entrants):
                raise
            self._drop(name, getattr(error, "reason", str(error)))

    def _drop(self, name: str, reason: str) -> None:
        self.entrants.pop(name, None)
        self.failures[name] = "".join(c if c.isprintable() else " " for c in reason[:_MAX_REASON])
