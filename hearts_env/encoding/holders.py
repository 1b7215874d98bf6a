"""A quick guess, from a seat's view, at who holds each unseen card."""

import numpy as np

from ..core.bits import above, below, count, seat_after, suit_cards
from ..core.jit import add_in_any_order
from ..core.knowledge import cards_out
from ..core.layout import PASSING, Floats, Ints, Row
from ..rules.options import MAX_SEATS
from . import kernel

_DOUBTED = np.float32(0.35)  # The weight of a card that a seat's play speaks against.
_FITTING_ROUNDS = 2
_TOTALS, _ROW = MAX_SEATS, 64  # A row to add in, and a length that suits vector instructions.


@kernel
def blank_holders() -> tuple[Floats, Ints]:
    """The `chances` and the `scratch` of `guess_holders`."""
    return np.zeros((_TOTALS + 1, _ROW), np.float32), np.zeros((2, MAX_SEATS), np.int64)


@kernel
def guess_holders(view: Row, chances: Floats, scratch: Ints) -> None:
    """Set `chances[place, card]` for the cards that are out.

    Places count leftwards from the viewer; place 0 stands for the cards set aside.
    """
    doubted, room = scratch[0], scratch[1]
    _read_plays(view, doubted)
    for place in range(view.rules.players):
        cards = doubted[place]
        for card in range(_ROW):
            chances[place, card] = _DOUBTED if cards >> card & 1 else np.float32(1)
    count_room(view, room)
    fit_holders(view, chances, room, 1 if view.board.phase == PASSING else _FITTING_ROUNDS)


@kernel
def fit_holders(view: Row, chances: Floats, room: Ints, rounds: int) -> None:
    """Turn weights into chances that fit the voids and the pass, and are 0 for cards not out.

    Whole rows take less time than their live cards would, since they need no branches.
    """
    rules, board, out = view.rules, view.board, cards_out(view)
    players, first = rules.players, 0 if room[0] else 1
    sent = view.passed & out
    for place in range(first, players):
        possible = out & ~sent
        if place:
            voids = board.voids[seat_after(rules, view.seat, place)]
            for suit in range(4):
                possible &= ~(suit_cards(suit) * (voids >> suit & 1))
        if place == board.pass_offset:
            possible |= sent
        for card in range(_ROW):
            chances[place, card] *= np.float32(np.int32(possible >> card & 1))

    # Scale rows to the cards that each place holds, and columns to 1, in turn.
    for _ in range(rounds):
        for card in range(_ROW):
            chances[_TOTALS, card] = 1e-9
        for place in range(first, players):
            total = np.float32(1e-6)
            for card in range(chances.shape[1]):  # A constant length would be unrolled instead.
                total = add_in_any_order(total, chances[place, card])
            scale = np.float32(room[place]) / total
            for card in range(_ROW):
                chances[place, card] *= scale
                chances[_TOTALS, card] += chances[place, card]
        for card in range(_ROW):
            chances[_TOTALS, card] = np.float32(1) / chances[_TOTALS, card]
        for place in range(first, players):
            for card in range(_ROW):
                chances[place, card] *= chances[_TOTALS, card]


@kernel
def count_room(view: Row, room: Ints) -> None:
    """Set the number of cards that each place holds."""
    rules, board = view.rules, view.board
    tricks = board.play_count // rules.players
    for place in range(1, rules.players):
        room[place] = rules.hand_size - tricks
    for position in range(tricks * rules.players, board.play_count):
        room[seat_after(rules, board.play_seats[position], rules.players - view.seat)] -= 1
    room[0] = count(rules.deck) - rules.players * rules.hand_size


@kernel
def _read_plays(view: Row, doubted: Ints) -> None:
    """Note the cards that each place would likely have played if it had them."""
    rules, board = view.rules, view.board
    for place in range(rules.players):
        doubted[place] = 0
    best = in_trick = 0
    for position in range(board.play_count):
        card: Row = np.int64(board.play_cards[position])
        place = seat_after(rules, board.play_seats[position], rules.players - view.seat)
        if in_trick == 0:
            best = card
        elif card // 13 != best // 13:
            doubted[place] |= above(card)  # Discards are high.
        elif card < best:
            doubted[place] |= above(card) & below(best)  # Ducks are as high as can be.
        else:
            doubted[place] |= above(card)
            best = card
        in_trick = in_trick + 1 if in_trick + 1 < rules.players else 0
    doubted[0] = 0
