"""A user's Python agent in child processes.

A first process loads it. That one serves a stateless agent, and otherwise never sees a game:
each seat gets a fork of it.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import AgentError
from ...game.views import Views
from ..factories import Source
from .base import AgentProcess, Limits, Question, RemoteAgent
from .child import Child
from .fingerprint import fingerprint, flush_files
from .guest import GAMES_AT_ONCE, Guest, description


class HostedAgent(RemoteAgent):
    """A stateless one has the methods and the few facts of the agent that it stands for."""

    def __init__(self, name: str, load: Callable[[], Source], limits: Limits | None) -> None:
        self.name, self._load, self.limits, self._folder = name, load, limits, Path.cwd()
        self.asked_moves = self.invalid_moves = self._edition = 0
        self.games_at_once = GAMES_AT_ONCE
        self._original: Source | None = None
        self.__setstate__({})

    @classmethod
    def loading(cls, name: str, load: Callable[[], Source], limits: Limits | None) -> "HostedAgent":
        """What `load` gives when it is called in the child, which is at once."""
        hosted = cls(name, load, limits)
        hosted._first()
        return hosted

    @classmethod
    def of(cls, name: str, source: Source, limits: Limits | None) -> "HostedAgent":
        """Copies of what is in this process."""
        facts, (agent, make) = description(source.agent), source
        original = Source(None, make) if make and not facts["stateless"] else Source(agent)
        hosted = cls(name, partial(Source, *original), limits)
        vars(hosted).update(facts, _original=original, _edition=fingerprint(original))
        return hosted

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_child": None, "_turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._child: Child | None = None
        self._turn, self._forks = threading.RLock(), False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not (vars(self).get("stateless") and name in self.methods):
            raise AttributeError(name)
        return self._act_batch if name == "act_batch" else partial(self._use, name)

    def start(self) -> AgentProcess:
        first = self._first()
        return _SeatProcess(self, first.fork() if self._forks else self._loaded())

    def edition(self) -> int:
        """So a copy keeps up with a model that is being trained in this process."""
        if self._original and (now := fingerprint(self._original)) != self._edition:
            self._edition = now
            self.rest()
        return self._edition

    def rest(self) -> None:
        self._child = None  # Each fork holds on to it.

    def ask(self, child: Child, *request: Any, starting: str = "") -> Any:
        limits, task = self.limits or Limits(0, 0), starting or "for a move"
        seconds = limits.start if starting else limits.move
        answer, asked, invalid = child.call("serve", *request, seconds=seconds, task=task)
        self.asked_moves += asked
        self.invalid_moves += invalid
        return answer

    def ask_each(
        self, child: Child, method: str, calls: Sequence[Any], starting: str = ""
    ) -> list[Any]:
        """If it is timed, it answers as many as it can in a moment, and is then asked the rest."""
        answers: list[Any] = []
        while rest := calls[len(answers) :]:
            try:
                answers += self.ask(
                    child, "each", method, rest, bool(self.limits), starting=starting
                )
            except AgentError as error:
                if error.index is not None:
                    error.index += len(answers)
                raise
        return answers

    def _act_batch(self, views: Views, seeds: Any) -> Any:
        if not self.limits:
            return self.ask(self._first(), "choose", views, seeds)
        calls = [(view, int(seed)) for view, seed in zip(views, seeds, strict=True)]
        return self.ask_each(self._first(), "choose_one", calls)

    def _use(self, method: str, *arguments: Any) -> Any:
        starting = "to begin a game" if method == "reset" else ""
        return self.ask(self._first(), "use", method, *arguments, starting=starting)

    def _first(self) -> Child:
        with self._turn:
            if not (self._child and self._child.running):
                self._child = self._loaded()
            return self._child

    def _loaded(self) -> Child:
        flush_files(self._load)
        child = Child.serving(Guest(self._load, self._folder))
        try:
            facts, self._forks = self.ask(child, "load", starting="to load")
        except BaseException as error:
            child.close()
            vars(error)["agent"] = self.name  # So a ranking knows whose failure it is.
            raise
        vars(self).update(facts)
        return child


class _SeatProcess(AgentProcess):
    def __init__(self, agent: HostedAgent, child: Child) -> None:
        super().__init__()
        self._agent, self._child, self._is_fresh = agent, child, True

    @property
    def running(self) -> bool:  # type: ignore[override]
        return self._child.running

    def ask(self, questions: Sequence[Question]) -> Iterator[int]:
        """Nothing is sent until its answer is wanted, so no two processes think at once."""
        alone = int(self._is_fresh)  # It may set itself up at its first move.
        self._is_fresh = False
        for done, part in ((0, questions[:alone]), (alone, questions[alone:])):
            try:
                self._begin(part)
                cards = self._agent.ask_each(self._child, "act", [(q.view, q.table) for q in part])
            except AgentError as error:
                error.index = done + (error.index or 0)
                raise
            yield from cards

    def assess(self, question: Question) -> object:
        self._begin([question])
        return self._agent.ask(self._child, "assess", question.view, question.table)

    def close(self) -> None:
        self._child.close()

    def _begin(self, questions: Sequence[Question]) -> None:
        if any(each.game_seed is not None for each in questions):
            calls = [(each.table, each.game_seed) for each in questions]
            self._agent.ask_each(self._child, "begin", calls, "to begin a game")
