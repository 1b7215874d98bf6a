"""Olsen for PettingZoo: Hearts with no pass and no limits on leads, for a set number of rounds.

It takes the arguments of `hearts_v0`, and `variant` is "olsen" by default.
"""

from typing import Any

from .envs.aec import HeartsAECEnv
from .envs.parallel import HeartsParallelEnv

__all__ = ["env", "parallel_env", "raw_env"]


class OlsenAECEnv(HeartsAECEnv):
    metadata = HeartsAECEnv.metadata | {"name": "olsen_v0"}
    default_variant = "olsen"


env = raw_env = OlsenAECEnv


def parallel_env(*args: Any, **kwargs: Any) -> HeartsParallelEnv:
    return HeartsParallelEnv(raw_env(*args, **kwargs))
