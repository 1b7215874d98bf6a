"""Hearts and its variations for PettingZoo.

>>> from hearts_env import hearts_v0
>>> env = hearts_v0.env(players=5, episode="hand", observation="features")
>>> env.reset(seed=7)
>>> for agent in env.agent_iter():
...     observation, reward, terminated, truncated, info = env.last()
...     done = terminated or truncated
...     env.step(None if done else observation["action_mask"].argmax())

Arguments:

- `variant`: "hearts", "olsen", "spot", "cutthroat", "omnibus", "partnership", "tiny" or "mini".
- `players`: 3 to 6, as the variant allows; 4 by default, and 3 in "tiny".
- `episode`: a whole "match", or one "hand".
- `reward`: "relative", "points" or "win", paid when a hand ends.
- `on_illegal`: "raise" an `IllegalMoveError`, or "penalize" by 1 and play a random legal card.
- `observation`: the card "features", which networks learn best from; "features+history", which
  adds the order of play; "text" for a language model; or by default the "flat" array.
- `info_mask`: False leaves the mask out of the infos, as TorchRL needs.
- `render_mode`: "ansi", "human" or "rgb_array".
- `render_seat`: whose view is rendered: by default the seat to act's; a seat's number; or "all".
- Any option of `Rules`, such as `moon="subtract"`.

An action is a card, `suit * 13 + rank`, or with "text" also a model's reply. An observation is a
dict of `observation` and the int8 `action_mask`. With "features" the first is a dict of `table` and
`cards`, whose columns `FEATURE_NAMES` names, and with "flat" it is a float32 array, laid out as
`OBSERVATION_LAYOUT` says. The options of `reset` are `deal`, `pass_offset`, `scores` and
`hand_number`.
"""

from typing import Any

from .envs.aec import HeartsAECEnv
from .envs.parallel import HeartsParallelEnv

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = HeartsAECEnv  # It checks its own calls, so no wrapper slows it.


def parallel_env(*args: Any, **kwargs: Any) -> HeartsParallelEnv:
    return HeartsParallelEnv(raw_env(*args, **kwargs))
