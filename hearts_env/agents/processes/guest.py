"""A user's Python agent as its own process sees it."""

import copy
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import AgentError
from ...game.view import SeatView
from ...game.views import Views
from ...rules.options import Rules
from ..entrant import SharedMemoryError, blaming, card_of, cards_of, close_agent, reply_counts
from ..factories import Source
from ..generators import seed_generators
from .base import MAX_TABLES_APART
from .fingerprint import fingerprint, flush_files
from .serving import has_helpers, may_fork_again

GAMES_AT_ONCE = 48  # Each has an instance, which may be large.

_MOMENT = 0.01  # In seconds.
_METHODS = ("act", "act_batch", "reset", "assess", "assess_batch", "chances")
_FACTS = ("sha256", "effort", "lookahead", "deterministic")


def description(agent: Any) -> dict[str, Any]:
    """The attributes of the agent's stand-in."""
    methods = {name for name in _METHODS if hasattr(agent, name)}
    facts = {name: getattr(agent, name, None) for name in _FACTS}
    games = getattr(agent, "games", None)
    has_games = isinstance(games, tuple) and all(isinstance(game, Rules) for game in games)
    return {name: fact for name, fact in facts.items() if isinstance(fact, str | int)} | {
        "stateless": bool(getattr(agent, "stateless", False)),
        "games": games if has_games else (),
        "one_by_one": "act_batch" not in methods,
        # One that needs no `reset` is sent many views at once too, to save time on the way.
        "methods": methods if "reset" in methods else {*methods, "act_batch"},
    }


class Guest:
    """A request names one of its methods. Errors get the agent's name at the other end."""

    def __init__(self, load: Callable[[], Source], folder: Path) -> None:
        self._load, self._folder = load, folder
        self._agent: Any = None
        self._make: Callable[[], Any] | None = None
        self._playing: dict[int, Any] = {}  # By table.
        self._counts = [0, 0]  # Of moves asked and invalid, since the last answer.
        self._shared = 0  # The fingerprint of all that the instances share.
        self._crowded_calls = 0

    def serve(self, method: str, *arguments: Any) -> tuple[Any, int, int]:
        answer, counts, self._counts = getattr(self, method)(*arguments), self._counts, [0, 0]
        return answer, counts[0], counts[1]

    def load(self) -> tuple[dict[str, Any], bool]:
        """Its description, and whether a fork would be a whole copy of this process."""
        os.chdir(self._folder)
        seed_generators(0)  # It may draw its weights as it is made.
        self._agent, self._make = self._load()
        facts = {} if self._agent is None else description(self._agent)
        if self._make and not facts.get("stateless"):
            close_agent(self._agent)
            self._agent = None
        flush_files(self._load)
        if facts.get("stateless"):
            return facts, False
        return facts | {"games_at_once": 1 if has_helpers() else GAMES_AT_ONCE}, may_fork_again()

    def choose(self, views: Views, seeds: Any) -> list[int]:
        seed_generators(int(seeds[0]))
        return self._counting(self._agent, cards_of, views, seeds).tolist()

    def choose_one(self, view: SeatView, seed: int) -> int:
        return self.choose(Views.of(view), np.array([seed]))[0]

    def each(self, method: str, calls: list[Any], is_timed: bool) -> list[Any]:
        answers: list[Any] = []
        deadline = time.monotonic() + _MOMENT
        try:
            for arguments in calls:
                answers.append(getattr(self, method)(*arguments))
                if is_timed and time.monotonic() > deadline:
                    break
        except AgentError as error:
            error.index = len(answers)
            self._refuse_shared_memory()  # That may be why it failed.
            raise
        self._crowded_calls += len(self._playing) > 1
        if self._crowded_calls < 32 or not self._crowded_calls % 16:
            self._refuse_shared_memory()
        return answers

    def use(self, method: str, *arguments: Any) -> Any:
        if method == "act":
            return self._counting(self._agent, card_of, *arguments)
        if method == "reset":
            seed_generators(*arguments)
        with blaming("", f"raised {{}} in {method}"):
            return getattr(self._agent, method)(*arguments)

    def begin(self, table: int, seed: int | None) -> None:
        """No seed means that the table's game goes on."""
        if seed is None:
            return
        if len(self._playing) == 1 and table not in self._playing:
            self._shared = fingerprint((self._agent, self._make))
        if self._make:
            close_agent(self._playing.get(table))
        self._playing[table] = None
        seed_generators(seed)
        with blaming("", "raised {} before the game"):
            agent = self._playing[table] = self._make() if self._make else _copy(self._agent)
            if hasattr(agent, "reset"):
                agent.reset(seed)

    def act(self, view: SeatView, table: int) -> int:
        return self._counting(self._playing[table], card_of, view)

    def assess(self, view: SeatView, table: int) -> Any:
        with blaming("", "raised {} in assess"):
            return self._playing[table].assess(view)

    def close(self) -> None:
        for agent in (self._agent, *self._playing.values()) if self._make else ():
            close_agent(agent)
        flush_files(self._load)  # Those that the caller opened.

    def _counting(self, agent: Any, ask: Callable[..., Any], *arguments: Any) -> Any:
        before = reply_counts(agent)
        answer = ask("", agent, *arguments)
        for kind, count in enumerate(reply_counts(agent)):
            self._counts[kind] += count - before[kind]
        return answer

    def _refuse_shared_memory(self) -> None:
        if len(self._playing) > 1 and fingerprint((self._agent, self._make)) != self._shared:
            raise SharedMemoryError(
                "",
                "keeps a memory outside its instance, in a class attribute, a global or a closure, "
                f"where more than {MAX_TABLES_APART} tables at once would mix up their games. Keep "
                "it on `self`, or play fewer tables at once. If that is no memory of a game, "
                "declare the agent stateless, or keep it in a functools.cache",
            )


def _copy(agent: Any) -> Any:
    """One that cannot be copied plays itself: it is this process's own."""
    with suppress(Exception):
        return copy.deepcopy(agent)
    return agent
