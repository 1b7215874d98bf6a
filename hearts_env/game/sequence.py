"""The `history` array: the cards that a seat has seen move in this hand, in order."""

from types import MappingProxyType

import numpy as np

from ..core.layout import Ints, Rows
from ..rules.options import MAX_SEATS

PASSED, RECEIVED, LED, FOLLOWED = range(1, 5)
# Each column's number of values. 0 is the padding in all three, so they count from 1.
HISTORY_SIZES = MappingProxyType({"kind": 1 + FOLLOWED, "place": 1 + MAX_SEATS, "card": 1 + 52})
HISTORY_LENGTH = 17 + 17 + 51  # Three players who pass their whole hands.

_CARDS = np.arange(52, dtype=np.int8)
_SLOTS = np.arange(HISTORY_LENGTH)


def histories_of(views: Rows) -> Ints:
    """`[view, event, column]`, with the padding after the events."""
    board, players = views["board"], views["rules"]["players"][:, None]
    offset, seat = board["pass_offset"][:, None], views["seat"][:, None].astype(np.int8)

    # Each view has 52 possible events in each of three stages: passed, received and played.
    happened = np.empty((len(views), 3, 52), bool)
    happened[:, 0] = views["passed"][:, None] >> _CARDS & 1
    happened[:, 1] = views["received"][:, None] >> _CARDS & 1
    happened[:, 2] = board["play_count"][:, None] > _CARDS
    kind, place, card = np.empty((3, *happened.shape), np.int8)
    kind[:, 0], place[:, 0], card[:, 0] = PASSED, offset, _CARDS
    kind[:, 1], place[:, 1], card[:, 1] = RECEIVED, -offset % players, _CARDS
    kind[:, 2] = np.where(_CARDS % players, FOLLOWED, LED)
    place[:, 2], card[:, 2] = (board["play_seats"] - seat) % players, board["play_cards"]

    history = np.zeros((len(views), HISTORY_LENGTH, len(HISTORY_SIZES)), np.int64)
    filled = happened.sum(axis=(1, 2))[:, None] > _SLOTS
    for column, values in enumerate((kind, place + 1, card + 1)):
        history[..., column][filled] = values[happened]
    return history
