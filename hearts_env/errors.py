"""The errors that callers are expected to catch."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """A value, name or file given by the user cannot be used; the message says why."""


class RulesError(InputError):
    """The rules asked for make no playable game. `option` names the one at fault."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class IllegalMoveError(InputError):
    """A card may not be chosen now. Nothing has changed."""


class AgentError(RuntimeError):
    """An outside agent raised or chose an illegal card. `record` is the game up to then, if any."""

    index: int | None = None  # The view at fault, if the agent was given many and can tell.

    def __init__(self, agent: str, reason: str, record: Any = None) -> None:
        super().__init__(agent, reason, record)
        self.agent, self.reason, self.record = agent, reason, record

    def __str__(self) -> str:
        return f"{self.agent} {self.reason}"


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest valid word, or else all of them."""
    choices = list(choices)
    nearest = get_close_matches(str(word).lower()[:100], choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"


def brief(value: object) -> str:
    """`repr`, cut to a length that suits a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
