"""A quick guess, from a seat's view, at who holds each unseen card."""

import numpy as np

from ..core.bits import above, below, lowest, seat_after, suit_cards
from ..core.knowledge import cards_out
from ..core.layout import PASSING, Floats, Ints, Row
from . import kernel

_DOUBTED = np.float32(0.35)  # The weight of a card that a seat's play speaks against.
_FITTING_ROUNDS = 2


@kernel
def guess_holders(view: Row, chances: Floats, scratch: Ints) -> None:
    """Set `chances[place, card]` for the cards that are out.

    Places count leftwards from the viewer; place 0 stands for the cards set aside.
    """
    rules, board, out = view.rules, view.board, cards_out(view)
    players = rules.players
    doubted, room = scratch[0], scratch[1]
    _read_plays(view, doubted, room)
    sent = view.passed & out
    for place in range(players):
        possible = out & ~sent
        if place:
            voids = board.voids[seat_after(rules, view.seat, place)]
            for suit in range(4):
                possible &= ~(suit_cards(suit) * (voids >> suit & 1))
        if place == board.pass_offset:
            possible |= sent
        cards = out
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            weight = _DOUBTED if doubted[place] >> card & 1 else np.float32(1)
            chances[place, card] = weight * np.float32(possible >> card & 1)

    # Scale rows to the cards that each place holds, and columns to 1, in turn.
    first = 0 if room[0] else 1
    for _ in range(1 if board.phase == PASSING else _FITTING_ROUNDS):
        for place in range(first, players):
            total, cards = np.float32(1e-6), out
            while cards:
                total += chances[place, lowest(cards)]
                cards &= cards - 1
            chances[place, 52] = np.float32(room[place]) / total
        cards = out
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            total = np.float32(1e-9)
            for place in range(first, players):
                total += chances[place, card] * chances[place, 52]
            share = np.float32(1) / total
            for place in range(first, players):
                chances[place, card] *= chances[place, 52] * share


@kernel
def _read_plays(view: Row, doubted: Ints, room: Ints) -> None:
    """Count each place's cards, and note those it would likely have played if it had them."""
    rules, board = view.rules, view.board
    for place in range(rules.players):
        doubted[place], room[place] = 0, rules.hand_size
    best = in_trick = 0
    for position in range(board.play_count):
        card: Row = np.int64(board.play_cards[position])
        place = seat_after(rules, board.play_seats[position], rules.players - view.seat)
        room[place] -= 1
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
    doubted[0], room[0] = 0, 52 % rules.players * rules.extras
