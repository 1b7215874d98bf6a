"""An extra reward of your own, in the bundled trainer.

hearts train quick shaping=examples/shaping.py:fear_the_queen
"""

import numpy as np

from hearts_env import parse_card
from training import FinishedHands

QUEEN = parse_card("QS")


def fear_the_queen(hands: FinishedHands) -> np.ndarray:
    """A reward `[hand, move]`: -0.5 for the card that wins the trick with the queen of spades."""
    players, shape = hands.rules.players, hands.plays.shape
    has_queen = (hands.plays == QUEEN).reshape(shape[0], -1, players).any(axis=2)
    in_her_trick = np.zeros(hands.cards.shape, bool)
    in_her_trick[:, -shape[1] :] = has_queen.repeat(players, axis=1)
    return -0.5 * (in_her_trick & (hands.seats == hands.trick_winners))
