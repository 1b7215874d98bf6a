"""The arguments that every environment takes, checked once."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..checks import one_of
from ..errors import InputError, RulesError, brief, suggest
from ..game.game import reward_kind
from ..game.start import EPISODES, START_OPTIONS
from ..game.views import ENCODERS
from ..rules.options import OPTIONS, Rules

NO_TABLES = np.zeros(0, np.int64)
ILLEGAL_MOVE_REWARD = -1.0
RESET_FIRST = "call reset() first: no game is in progress"

_ARGUMENTS = ("episode", "reward", "on_illegal", "observation", "render_mode", "render_seat")
_ONLY_FOR = {
    "opponents": "Gymnasium: in PettingZoo you play every seat",
    "seat": "Gymnasium: in PettingZoo you play every seat",
    "autoreset_mode": "gymnasium.make_vec: with its other modes, put it in vector_kwargs",
    "info_mask": "PettingZoo: in Gymnasium the info always has the mask",
}


class UnknownArgumentError(RulesError, TypeError):
    """TorchRL offers arguments such as `frameskip`, and drops those that get Python's refusal."""


def rules_of(variant: str, players: int | None, options: Mapping[str, Any]) -> Rules:
    """`options` are the keywords that the environment did not know, so any may be a mistake."""
    for name in options:
        if name in _ONLY_FOR:
            raise InputError(f"{name} is for {_ONLY_FOR[name]}")
        if name not in OPTIONS:
            raise UnknownArgumentError(
                f"unexpected keyword argument {brief(name)}, which is no argument or rule "
                f"option: {suggest(name, ('players', *_ARGUMENTS, *_ONLY_FOR, *OPTIONS))}",
                name,
            )
    return Rules(variant, players, **options)


class Settings:
    """Never changed once made, so copies of an environment share it."""

    def __init__(
        self, rules: Rules, episode: str, reward: str, on_illegal: str, observation: str
    ) -> None:
        self.rules, self.episode = rules, one_of("episode", episode, EPISODES)
        self.reward_kind = reward_kind(reward)
        self.penalize = one_of("on_illegal", on_illegal, ("raise", "penalize")) == "penalize"
        self.observation = one_of("observation", observation, ENCODERS)

    def __deepcopy__(self, memo: object) -> "Settings":
        return self


def start_options(options: Mapping[str, Any] | None, *also_known: str) -> dict[str, Any]:
    """The `reset` options that set up the first hand."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {brief(options)}")
    known = (*START_OPTIONS, *also_known)
    for key in options:
        if key not in known and key != "options":  # PettingZoo's own tests pass that key.
            raise InputError(f"{brief(key)} is no reset option: {suggest(key, known)}")
    return {key: options[key] for key in START_OPTIONS if key in options}


def warn_of_penalty(reason: str, stacklevel: int) -> None:
    warnings.warn(
        f"{reason}. A random legal card is played instead, for a reward of -1. Use the action "
        "mask, or on_illegal='raise' to stop here. This environment will not warn again.",
        stacklevel=stacklevel,
    )
