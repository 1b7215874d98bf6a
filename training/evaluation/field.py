"""The agents of a ranking: loading them, and noting who failed."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from hearts_env import AgentError, InputError
from hearts_env.agents.bots.command import checked_seconds
from hearts_env.agents.names import Entrant, command_entrant, is_command, names_code
from hearts_env.errors import brief

from .duel import Duel
from .entries import enter, enter_kept
from .isolation import AgentProcess

DEFAULT_MOVE_SECONDS = 10.0
_MAX_REASON = 300


class Field:
    """`entrants` are those still in, and `failures` the reasons of the rest, by unique name."""

    def __init__(
        self, keep_going: bool = False, move_seconds: float | None = None, start_seconds: float = 30
    ) -> None:
        self.entrants: dict[str, Entrant] = {}
        self.failures: dict[str, str] = {}
        self._keep_going, self._isolate = keep_going, keep_going or move_seconds is not None
        move_seconds = DEFAULT_MOVE_SECONDS if move_seconds is None else move_seconds
        self._limits = (
            checked_seconds("move_seconds", move_seconds),
            checked_seconds("start_seconds", start_seconds),
        )

    def add(self, spec: Any, allow: Collection[str], kept: bool = False) -> None:
        """`kept` marks a checkpoint that the user did not name, whose loss stops nothing."""
        given = os.fspath(spec) if isinstance(spec, str | os.PathLike) else None
        if self._isolate and given is None:
            raise InputError(
                f"{brief(spec)} cannot have a process of its own: with keep_going or "
                "move_seconds, give agents by name, as in file.py:name"
            )
        name = self.unused(given or "")
        with self.excusing(name):
            if self._isolate and is_command(spec):  # It has a process and clocks of its own.
                self.entrants[name] = replace(command_entrant(spec, *self._limits), name=name)
            elif self._isolate and names_code(spec):
                process = AgentProcess(spec, name, *self._limits)
                self.entrants[name] = Entrant(name, process, process.seat, users_code=True)
            elif entrant := (
                enter_kept(spec, partial(self._drop, name), allow) if kept else enter(spec, allow)
            ):
                name = self.unused(str(entrant.name))
                self.entrants[name] = replace(entrant, name=name)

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
