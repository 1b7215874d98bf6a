"""Learning from only the decisions that have most to teach, without bias.

A decision's gradient grows with its advantage, and with how unlikely its card was. A trained
policy is nearly sure of half of its cards, so a small share carries almost all of the gradient.
"""

import numpy as np

from hearts_env.core.layout import Floats, Ints

# The value and the entropy learn from sure cards and from small advantages too.
_SURE_CARD_WORTH, _LEAST_WORTH = 0.2, 0.02
_FITTING_ROUNDS = 8


def keep_chances(advantages: Floats, log_chances: Floats, share: float) -> Floats:
    """Each decision's chance of being kept: above 0, at most 1, and about `share` on average."""
    if share == 1:
        return np.ones_like(advantages)
    worth = np.abs(advantages) * (1 - np.exp(log_chances) + _SURE_CARD_WORTH) + _LEAST_WORTH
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
