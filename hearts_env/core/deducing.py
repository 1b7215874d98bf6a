"""Where the rules allow each unseen card to be, given all that one seat knows.

Holders are the seats, but the viewer's own entry stands for the cards set aside.
"""

import numpy as np

from ..rules.options import MAX_SEATS
from .bits import ALL_CLUBS, count, nth_card, seat_after
from .jit import kernel
from .knowledge import cards_out, cards_played_by
from .layout import PASSING, PLAYING, TABLE, Ints, Row
from .moves import legal_cards, show_play


@kernel
def unseen_cards(view: Row) -> int:
    return cards_out(view) & ~(view.passed if view.board.phase == PASSING else 0)


@kernel
def room_of(view: Row, holder: int) -> int:
    """How many of the unseen cards are with the holder."""
    rules = view.rules
    if holder == view.seat:
        return count(rules.deck) - rules.players * rules.hand_size
    return rules.hand_size - count(cards_played_by(view.board, holder))


@kernel
def allowed_cards(view: Row, clubs_aside: int) -> Ints:
    """Each holder's possible cards, if so many of the lowest clubs lie aside, and not the next.

    That fixes the first leader's club, and then the rules speak only of single cards: every deal
    that keeps to these sets fits the view. They are empty if the view rules this case out.
    """
    rules, board, unseen = view.rules, view.board, unseen_cards(view)
    allowed = np.zeros(MAX_SEATS, np.int64)
    if board.phase == PASSING:
        for holder in range(rules.players):
            allowed[holder] = 0 if clubs_aside else unseen
        return allowed

    leader = board.play_seats[0] if board.play_count else board.turn
    club = 1 << nth_card(rules.deck & ALL_CLUBS, clubs_aside)
    lower = rules.deck & ALL_CLUBS & club - 1
    leaders = cards_played_by(board, leader) | (view.hand if leader == view.seat else unseen)
    if lower & ~unseen or not club & leaders:
        return allowed
    taker = seat_after(rules, view.seat, board.pass_offset)
    for holder in range(rules.players):
        others = (holder != taker) * view.passed | (holder != leader) * club
        others |= (holder != view.seat) * lower
        allowed[holder] = unseen & ~others
    if not room_of(view, view.seat):
        allowed[view.seat] = 0
    _rule_out_by_plays(view, club, allowed)
    return allowed


@kernel
def _rule_out_by_plays(view: Row, leaders_club: int, allowed: Ints) -> None:
    """A seat cannot hold a card that would have made one of its plays illegal."""
    rules, board = view.rules, view.board
    replay = np.zeros(1, TABLE)
    past = replay[0].board
    past.phase, past.turn = PLAYING, board.play_seats[0]
    for position in range(board.play_count):
        seat, card = board.play_seats[position], board.play_cards[position]
        if seat != view.seat:
            held = cards_played_by(board, seat) & ~past.played | (position == 0) * leaders_club
            suspects = allowed[seat]
            while suspects:
                suspect = suspects & -suspects
                suspects ^= suspect
                if not legal_cards(rules, past, held | suspect) >> card & 1:
                    allowed[seat] ^= suspect
        show_play(rules, past, card)
