"""Keeping only the decisions that have most to teach."""

import numpy as np

from hearts_env.core.layout import Floats, Ints

_FITTING_ROUNDS = 8


def keep_chances(worth: Floats, share: float) -> Floats:
    """Each decision's chance of being kept: at most 1, and about `share` on average."""
    if share == 1 or not len(worth):
        return np.ones(len(worth), np.float32)
    chances = worth * (share / worth.mean())
    for _ in range(_FITTING_ROUNDS):
        # What a chance has above 1 is shared out among the others.
        open_ = chances < 1
        if open_.any():
            chances[open_] *= (share * len(chances) - (~open_).sum()) / chances[open_].sum()
    return np.minimum(chances, 1).astype(np.float32)


def draw_kept(chances: Floats, random: np.random.Generator) -> Ints:
    """The decisions of one epoch, shuffled."""
    order = random.permutation(len(chances))
    # A NaN is kept, so that the loss reports it. Dropped, it would stop all learning in silence.
    return order[~(random.random(len(order)) >= chances[order])]
