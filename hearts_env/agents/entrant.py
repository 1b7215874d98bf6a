"""Calling an agent: the one place that turns whatever it does wrong into an `AgentError`."""

import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from ..cards import checked_card
from ..errors import AgentError
from ..game.explain import why_illegal
from ..game.view import SeatView, row_of


class Lease:
    """Calls the `close` of an agent that we made, once: when told, when dropped, or at exit."""

    def __init__(self, agent: Any) -> None:
        self._agent, self.end = agent, weakref.finalize(self, _close, agent)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lease, (self._agent,)


def lease_of(agent: Any) -> Lease | None:
    return Lease(agent) if hasattr(agent, "close") else None


def _close(agent: Any) -> None:
    try:
        agent.close()
    except (Exception, SystemExit) as error:  # Its games are over, and their results stand.
        warnings.warn(f"{type(agent).__name__} raised {error!r} in close", stacklevel=1)


@dataclass(frozen=True)
class Entrant:
    name: str  # Resolved, as in "search-v0,effort=200".
    agent: Any  # An instance, which serves every seat unless there is `make`.
    make: Callable[[], Any] | None = None  # Makes a fresh instance for each seat of each game.
    users_code: bool = False  # Its answers are checked, and its failures reported as its own.
    lease: Lease | None = None  # On `agent`, unless the user made it.
    at_home: Callable[[], AbstractContextManager[None]] = nullcontext  # Surrounds calls to it.

    @property
    def outside(self) -> bool:  # Temporary
        return self.users_code

    @property
    def stateless(self) -> bool:
        return bool(getattr(self.agent, "stateless", False))

    @property
    def batched(self) -> bool:
        return self.stateless and hasattr(self.agent, "act_batch")

    @property
    def reply_counts(self) -> tuple[int, int]:
        """How many moves it has been asked for, and how many of its answers were invalid."""
        return getattr(self.agent, "asked_moves", 0), getattr(self.agent, "invalid_moves", 0)

    def close(self) -> None:
        if self.lease:
            self.lease.end()


class Seat:
    """An entrant in one seat of one game. With a seed, it is told that the game begins."""

    def __init__(self, entrant: Entrant, seed: int | None = None) -> None:
        self.name, self._at_home = entrant.name, entrant.at_home
        with blaming(self.name, "raised {} before the game"), self._at_home():
            self.agent = entrant.make() if entrant.make else entrant.agent
            self._lease = lease_of(self.agent) if entrant.make else None
            if seed is not None and hasattr(self.agent, "reset"):
                self.agent.reset(seed)

    def act(self, view: SeatView) -> int:
        """A legal card."""
        try:
            with self._at_home():
                choice = self.agent.act(view)
        except (Exception, SystemExit) as error:  # Entering `blaming` would slow each move.
            raise _blame(self.name, "raised {}", error) from _root(error)
        return legal_choice(self.name, view, choice)

    def assess(self, view: SeatView) -> Any:
        """What the agent's `assess` gives, or None if it has none."""
        with blaming(self.name, "raised {} in assess"), self._at_home():
            return self.agent.assess(view) if hasattr(self.agent, "assess") else None

    def close(self) -> None:
        if self._lease:
            self._lease.end()


def legal_choice(name: str, view: SeatView, choice: Any) -> int:
    try:
        card = checked_card(choice)
    except (TypeError, ValueError) as error:
        raise AgentError(name, f"chose no card: {error}") from None
    if not row_of(view)["legal"].item() >> card & 1:
        raise AgentError(name, f"chose an illegal card: {why_illegal(view, card)}")
    return card


@contextmanager
def blaming(name: str, wording: str = "raised {}") -> Iterator[None]:
    """Report an exception as this agent's. An `AgentError` keeps its own reason and notes."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _blame(name, wording, error) from _root(error)


def _blame(name: str, wording: str, error: BaseException) -> AgentError:
    if not isinstance(error, AgentError):
        return AgentError(name, wording.format(repr(error)))
    blamed = AgentError(name, error.reason)
    blamed.index = error.index
    for note in getattr(error, "__notes__", ()):
        blamed.add_note(note)
    return blamed


def _root(error: BaseException) -> BaseException | None:
    return error.__cause__ if isinstance(error, AgentError) else error
