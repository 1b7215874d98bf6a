"""The spaces, which are the same for every game and seat."""

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete

from ..encoding.observation import OBSERVATION_HIGH, OBSERVATION_LOW, OBSERVATION_SIZE
from ..rules import MAX_SEATS

_ALL_SEATS_CARDS = MAX_SEATS * 52
STATE_SIZE = OBSERVATION_SIZE + 2 * _ALL_SEATS_CARDS


def card_space() -> Discrete:
    return Discrete(52)


def flat_space() -> Box:
    return Box(OBSERVATION_LOW, OBSERVATION_HIGH, dtype=np.float32)


def masked_space() -> Dict:
    return Dict({"observation": flat_space(), "action_mask": Box(0, 1, (52,), np.int8)})


def state_space() -> Box:
    """Seat 0's observation, then every seat's hand, then every seat's passed cards."""
    padding = (0, STATE_SIZE - OBSERVATION_SIZE)
    low, high = (
        np.pad(OBSERVATION_LOW, padding),
        np.pad(OBSERVATION_HIGH, padding, constant_values=1),
    )
    return Box(low, high, dtype=np.float32)
