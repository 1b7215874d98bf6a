"""The one place where a table becomes a seat's view, and plain deductions from a view."""

from .bits import below, count, highest, lowest, seat_after
from .jit import copy_row, kernel
from .layout import MOON_OFF, PASSING, Row
from .moves import legal_now
from .scoring import taken_by_side

NOBODY, ANYBODY = -1, -2


@kernel
def see(table: Row, seat: int, view: Row) -> None:
    """Copy what `seat` knows into `view`. Agents and encoders read nothing else."""
    rules, board = table.rules, table.board
    copy_row(view.rules, rules)
    copy_row(view.board, board)
    view.seat = seat
    view.hand, view.dealt, view.passed = table.hands[seat], table.dealt[seat], table.passed[seat]
    giver = seat_after(rules, seat, rules.players - board.pass_offset)
    view.received = 0 if board.phase == PASSING else table.passed[giver]
    view.legal = legal_now(table) if seat == board.turn else 0


@kernel
def cards_out(view: Row) -> int:
    """The unplayed cards that the seat does not hold: in other hands, or set aside."""
    return view.rules.deck & ~view.hand & ~view.board.played


@kernel
def cards_played_by(board: Row, seat: int) -> int:
    cards = 0
    for position in range(board.play_count):
        if board.play_seats[position] == seat:
            cards |= 1 << board.play_cards[position]
    return cards


@kernel
def cards_held(rules: Row, board: Row, seat: int) -> int:
    """How many cards the seat holds. A card that it has chosen to pass has left its hand."""
    if board.phase == PASSING:
        passed = board.cards_passed - seat * rules.pass_count
        return rules.hand_size - min(max(passed, 0), rules.pass_count)
    return rules.hand_size - count(cards_played_by(board, seat))


@kernel
def moon_side(rules: Row, board: Row) -> int:
    """The one side that may still shoot the moon, or NOBODY, or ANYBODY."""
    if rules.moon == MOON_OFF:
        return NOBODY
    found = ANYBODY
    for side in range(rules.sides):
        if taken_by_side(rules, board, side) & rules.penalty_cards:
            if found != ANYBODY:
                return NOBODY
            found = side
    return found


@kernel
def distinct_cards(view: Row) -> int:
    """The legal cards, keeping only the lowest of each run that would play alike.

    Two cards play alike when they are worth the same and no live card ranks between them.
    """
    rules, board = view.rules, view.board
    if board.phase == PASSING:
        return view.legal
    live = rules.deck & ~board.played | board.trick
    distinct = cards = view.legal
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if live & below(card):
            neighbour = highest(live & below(card))
            if view.legal >> neighbour & 1 and rules.points[neighbour] == rules.points[card]:
                distinct ^= 1 << card
    return distinct
