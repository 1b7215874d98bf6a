"""Whole tables drawn to fit all that one seat knows. They are built from its view alone."""

import numpy as np

from .bits import seat_after
from .chance import draw, draw_subset
from .deducing import allowed_cards, room_of
from .jit import copy_row, kernel
from .knowledge import cards_held, cards_played_by
from .layout import PASSING, Ints, Row, Rows
from .sharing import share_out


def possible_cards(view: Row) -> Ints:
    """For each of `deducing`'s holders, the unseen cards that no rule keeps from it."""
    cases = range(room_of(view, view["seat"]) + 1)
    return np.bitwise_or.reduce([allowed_cards(view, clubs_aside) for clubs_aside in cases])


@kernel
def sample_into(views: Rows, key: int, tables: Rows) -> None:
    """An equal share of the tables for each view in turn. Equal views get equal deals."""
    keys, evenly = np.empty(len(tables) // len(views), np.int64), np.empty((0, 52))
    for deal in range(len(keys)):
        keys[deal] = draw(key, deal)
    for i in range(len(views)):
        held = share_out(views[i], evenly, keys)
        for deal in range(len(keys)):
            rebuild(views[i], held[deal], keys[deal], tables[i * len(keys) + deal])


@kernel
def rebuild(view: Row, held: Ints, key: int, table: Row) -> None:
    """Fill `table` from one of `share_out`'s deals, with random passes where they are hidden."""
    rules, board = view.rules, view.board
    copy_row(table.rules, rules)
    copy_row(table.board, board)
    table.deal_key, table.agent_key, pass_key = draw(key, 1), draw(key, 2), draw(key, 3)
    for seat in range(rules.players):
        table.hands[seat] = table.dealt[seat] = held[seat]
        table.passed[seat] = 0
    if board.phase == PASSING:
        for seat in range(rules.players):
            chosen = rules.hand_size - cards_held(rules, board, seat)
            table.passed[seat] = draw_subset(draw(pass_key, seat), held[seat], chosen)
            table.hands[seat] ^= table.passed[seat]
    else:
        for seat in range(rules.players):
            table.dealt[seat] |= cards_played_by(board, seat)
        if board.pass_offset:
            _undo_pass(view, pass_key, table)
    seat = view.seat
    table.hands[seat], table.dealt[seat], table.passed[seat] = view.hand, view.dealt, view.passed


@kernel
def _undo_pass(view: Row, key: int, table: Row) -> None:
    """Turn `table.dealt` from the hands after the pass into those before it."""
    rules = view.rules
    for giver in range(rules.players):
        taker = seat_after(rules, giver, view.board.pass_offset)
        if giver == view.seat:
            cards = view.passed
        elif taker == view.seat:
            cards = view.received
        else:
            cards = draw_subset(draw(key, giver), table.dealt[taker], rules.pass_count)
        table.passed[giver] = cards
        table.dealt[taker] &= ~cards
    for seat in range(rules.players):
        table.dealt[seat] |= table.passed[seat]
