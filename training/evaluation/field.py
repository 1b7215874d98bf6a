"""The agents of a ranking: loading them, starting their processes, and noting who failed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from hearts_env import AgentError, InputError, Rules
from hearts_env.agents.imports import split_reference
from hearts_env.agents.names import Entrant, resolve, split_options
from hearts_env.errors import brief

from ..runs import run_checkpoints
from .isolation import AgentProcess

DEFAULT_MOVE_SECONDS = 10.0
_MAX_SECONDS = 86_400
_MAX_REASON = 300


class Field:
    """`entrants` are those still in, and `failures` the reasons of the rest, by unique name."""

    def __init__(self, keep_going: bool, move_seconds: float | None, start_seconds: float) -> None:
        self.entrants: dict[str, Entrant] = {}
        self.failures: dict[str, str] = {}
        self._keep_going, self._isolate = keep_going, keep_going or move_seconds is not None
        move_seconds = DEFAULT_MOVE_SECONDS if move_seconds is None else move_seconds
        self._limits = (
            _seconds("move_seconds", move_seconds),
            _seconds("start_seconds", start_seconds),
        )
        self._processes: dict[str, AgentProcess] = {}

    def add(self, spec: Any) -> None:
        given = os.fspath(spec) if isinstance(spec, str | os.PathLike) else None
        if self._isolate and given is None:
            raise InputError(
                f"{brief(spec)} cannot have a process of its own: with keep_going or "
                "move_seconds, give agents by name, as in file.py:name"
            )
        if self._isolate and given and _names_code(given):
            name = self.unused(given)
            process = self._processes[name] = AgentProcess(given, name, *self._limits)
            self.entrants[name] = Entrant(name, process, process.seat, outside=True)
            return
        with self.excusing(self.unused(given or "")):
            entrant = resolve(spec)
            name = self.unused(str(entrant.name))
            self.entrants[name] = replace(entrant, name=name)

    def unused(self, name: str) -> str:
        unique, copies = name, 1
        while unique in self.entrants or unique in self.failures:
            copies += 1
            unique = f"{name} #{copies}"
        return unique

    def start(self, rules: Rules, *entrants: Entrant) -> None:
        for entrant in entrants:
            if isinstance(entrant.agent, AgentProcess):
                entrant.agent.start(rules)

    def stop(self, *names: str) -> None:
        """End these agents' processes; by default, everyone's."""
        for name in names or list(self._processes):
            if name in self._processes:
                self._processes[name].close()

    @contextmanager
    def excusing(self, newcomer: str | None = None) -> Iterator[None]:
        """Within this, one of the field that fails drops out, or else stops the ranking."""
        try:
            yield
        except (AgentError, InputError) as error:
            name = getattr(error, "agent", "") if newcomer is None else newcomer
            if not self._keep_going or (newcomer is None and name not in self.entrants):
                raise
            self.stop(name)
            self.entrants.pop(name, None)
            reason = getattr(error, "reason", str(error))[:_MAX_REASON]
            self.failures[name] = "".join(c if c.isprintable() else " " for c in reason)


def _names_code(text: str) -> bool:
    """Whether the name stands for a user's code, told without importing it."""
    try:
        name = split_options(text)[0]
    except InputError:
        return False  # `resolve` will refuse it before it imports anything.
    return bool(split_reference(name)) and not os.path.exists(name)  # noqa: PTH110 - never raises


def _seconds(name: str, value: object) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 < value <= _MAX_SECONDS
    ):
        raise InputError(f"{name} must be above 0 and at most {_MAX_SECONDS:,}, not {brief(value)}")
    return float(value)


def with_checkpoints(spec: Any) -> list[Any]:
    """A run folder's checkpoints, oldest first; any other agent stands for itself."""
    if not isinstance(spec, str | os.PathLike):
        return [spec]
    text = os.fspath(spec).strip()
    name = split_options(text)[0]
    folder = Path(name).expanduser()
    if not name or not os.path.isdir(folder / "checkpoints"):  # noqa: PTH112 - never raises
        return [spec]
    return [f"{path}{text[len(name) :]}" for path in run_checkpoints(folder)] or [spec]
