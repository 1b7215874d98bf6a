"""Whole tables drawn to fit all that one seat knows. They are built from its view alone."""

import numpy as np

from ..rules.options import MAX_SEATS
from .bits import ALL_CLUBS, count, lowest, seat_after
from .chance import draw, draw_below, draw_card, draw_cards
from .dealing import start_hand
from .jit import kernel
from .knowledge import cards_held, cards_out, cards_played_by
from .layout import PASSING, PLAYING, TABLE, Ints, Row, Rows
from .moves import legal_cards, legal_now, make_move, show_play

_MAX_TRIES = 100_000


@kernel
def possible_cards(view: Row) -> Ints:
    """For each holder, the unseen cards that it may still have.

    Holders are the seats, but the viewer's own entry stands for the cards set aside.
    """
    rules, board = view.rules, view.board
    possible = np.zeros(MAX_SEATS, np.int64)
    unseen = cards_out(view) & ~(view.passed if board.phase == PASSING else 0)
    for holder in range(rules.players):
        possible[holder] = unseen
    if board.phase == PASSING:
        return possible

    if count(rules.deck) == rules.players * rules.hand_size:
        possible[view.seat] = 0
    _give(possible, view.passed, seat_after(rules, view.seat, board.pass_offset))
    _rule_out_by_plays(view, possible)
    # The first leader was holding the lowest club that is not set aside.
    leader = board.play_seats[0] if board.play_count else board.turn
    known = cards_played_by(board, leader) | (view.hand if leader == view.seat else 0)
    clubs = rules.deck & ALL_CLUBS
    while clubs and not clubs & -clubs & known:
        club = clubs & -clubs
        clubs ^= club
        for holder in range(rules.players):
            if holder != leader and holder != view.seat:
                possible[holder] &= ~club
        if leader != view.seat and possible[leader] & club:
            break
    return possible


@kernel
def _give(possible: Ints, cards: int, owner: int) -> None:
    for holder in range(MAX_SEATS):
        if holder != owner:
            possible[holder] &= ~cards


@kernel
def _rule_out_by_plays(view: Row, possible: Ints) -> None:
    """A seat cannot hold a card that would have made one of its plays illegal."""
    rules, board = view.rules, view.board
    replay = np.zeros(1, TABLE)
    past = replay[0].board
    past.phase, past.turn = PLAYING, board.play_seats[0]
    for position in range(board.play_count):
        seat, card = board.play_seats[position], board.play_cards[position]
        if seat != view.seat:
            held, suspects = cards_played_by(board, seat) & ~past.played, possible[seat]
            while suspects:
                suspect = suspects & -suspects
                suspects ^= suspect
                if not legal_cards(rules, past, held | suspect) >> card & 1:
                    possible[seat] ^= suspect
        show_play(rules, past, np.int64(card))  # type: ignore[arg-type]


@kernel
def sample_table(view: Row, possible: Ints, key: int, table: Row) -> None:
    """Fill `table` with a game that gives the seat exactly this view."""
    held = np.zeros(MAX_SEATS, np.int64)
    for attempt in range(_MAX_TRIES):
        attempt_key = draw(key, attempt)
        share_out(view, possible, draw(attempt_key, 0), held)
        # `possible` weighs cards one at a time, so a rare mix of them can still break a rule.
        if rebuild(view, held, attempt_key, table):
            return
    raise ValueError("no deal fits this view")


@kernel
def rebuild(view: Row, held: Ints, key: int, table: Row) -> bool:
    """Fill `table` from the unseen cards in `held`, which it overwrites; False if they misfit."""
    table.rules, table.board = view.rules, view.board
    table.deal_key, table.agent_key = draw(key, 1), draw(key, 2)
    if view.board.phase == PASSING:
        _rebuild_passing(view, held, draw(key, 3), table)
        return True
    fits = _rebuild_play(view, held, draw(key, 3), table)
    table.board = view.board
    return fits


@kernel
def share_out(view: Row, possible: Ints, key: int, held: Ints) -> None:
    """Give each unseen card to a holder, never leaving the rest without room (Hall's condition)."""
    rules, players = view.rules, view.rules.players
    room = np.zeros(MAX_SEATS, np.int64)
    unseen = 0
    for holder in range(players):
        room[holder] = rules.hand_size - count(cards_played_by(view.board, holder))
        unseen |= possible[holder]
        held[holder] = 0
    room[view.seat] = count(rules.deck) - players * rules.hand_size

    # For each group of holders: their room, less the cards that can go to nobody else.
    slack = np.zeros(1 << players, np.int64)
    for group in range(1 << players):
        confined = unseen
        for holder in range(players):
            if group >> holder & 1:
                slack[group] += room[holder]
            else:
                confined &= ~possible[holder]
        slack[group] -= count(confined)

    # Cards with the fewest homes go first, which keeps the draw close to uniform.
    for homes_allowed in range(1, players + 1):
        cards = 0
        rest = unseen
        while rest:
            if count(_homes(possible, lowest(rest))) == homes_allowed:
                cards |= rest & -rest
            rest &= rest - 1
        while cards:
            card = draw_card(key, 64 * homes_allowed + count(cards), cards)
            cards ^= 1 << card
            holder = _choose_holder(_homes(possible, card), room, slack, draw(key, card))
            held[holder] |= 1 << card


@kernel
def _homes(possible: Ints, card: int) -> int:
    homes = 0
    for holder in range(MAX_SEATS):
        homes |= (possible[holder] >> card & 1) << holder
    return homes


@kernel
def _choose_holder(homes: int, room: Ints, slack: Ints, key: int) -> int:
    """Draw one of a card's homes in proportion to its room, and book the card in."""
    choices = homes
    for group in range(len(slack)):
        if slack[group] == 0 and homes & ~group:
            choices &= ~group
    total = 0
    for holder in range(MAX_SEATS):
        total += room[holder] * (choices >> holder & 1)
    ticket, chosen = draw_below(key, 0, total), 0
    for chosen in range(MAX_SEATS):
        ticket -= room[chosen] * (choices >> chosen & 1)
        if ticket < 0:
            break
    room[chosen] -= 1
    for group in range(len(slack)):
        if group >> chosen & 1 and homes & ~group:
            slack[group] -= 1
    return chosen


@kernel
def _rebuild_passing(view: Row, held: Ints, key: int, table: Row) -> None:
    rules = view.rules
    for seat in range(rules.players):
        chosen = rules.hand_size - cards_held(rules, view.board, seat)
        dealt, passed = held[seat], draw_cards(draw(key, seat), held[seat], chosen)
        if seat == view.seat:
            dealt, passed = view.dealt, view.passed
        table.dealt[seat], table.passed[seat], table.hands[seat] = dealt, passed, dealt ^ passed


@kernel
def _rebuild_play(view: Row, held: Ints, key: int, table: Row) -> bool:
    """Work back to a deal and passes, and replay them; False if any move breaks a rule."""
    rules, board = view.rules, view.board
    pass_count = rules.pass_count if board.pass_offset else 0
    passes = np.zeros(MAX_SEATS, np.int64)
    held[view.seat] = view.hand
    for giver in range(rules.players):
        taker = seat_after(rules, giver, board.pass_offset)
        held[taker] |= cards_played_by(board, taker)
        passes[giver] = draw_cards(draw(key, giver), held[taker], pass_count)
        if giver == view.seat:
            passes[giver] = view.passed
        if taker == view.seat:
            passes[giver] = view.received
        table.dealt[taker] = held[taker] & ~passes[giver]
    for seat in range(rules.players):
        table.dealt[seat] |= passes[seat]

    start_hand(table)
    while table.board.phase == PASSING:
        seat = table.board.turn
        make_move(table, lowest(passes[seat] & table.hands[seat]))
    for position in range(board.play_count):
        card = np.int64(board.play_cards[position])
        if table.board.turn != board.play_seats[position] or not legal_now(table) >> card & 1:
            return False
        make_move(table, card)  # type: ignore[arg-type]
    return table.board.turn == board.turn


@kernel
def sample_into(views: Rows, key: int, tables: Rows) -> None:
    """An equal share of the tables for each view in turn. Equal views get equal deals."""
    share = len(tables) // len(views)
    for i in range(len(views)):
        possible = possible_cards(views[i])
        for deal in range(share):
            deal_key = draw(key, -deal) if deal else key  # `sample_table` counts upwards.
            sample_table(views[i], possible, deal_key, tables[i * share + deal])
