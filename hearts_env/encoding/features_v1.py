"""The trainer's compact encoding of a view: one row for the table, one for each candidate card.

Checkpoints record ENCODING_VERSION. Any change to a value or its place needs a new version.
"""

import numpy as np

from ..cards import QUEEN_OF_SPADES, SPADES
from ..core.bits import (
    QUEEN,
    above,
    below,
    count,
    highest,
    lowest,
    seat_after,
    side_of,
    suit_cards,
    worth,
)
from ..core.knowledge import ANYBODY, cards_out, moon_side
from ..core.layout import (
    MOON_OFF,
    MOON_SUBTRACT,
    NEEDS_DEALT,
    PASSING,
    Floats,
    Ints,
    Row,
    Rows,
)
from ..core.scoring import relative_reward, taken_by_side
from ..rules import MAX_SEATS
from . import kernel
from .holders import guess_holders

ENCODING_VERSION = 1

# The other seats fill three slots: left, right, and the mean of any between them.
_SLOTS = 3
_SUIT_SUMMARY, _SUIT_WIDTH = 28, 34
_SUITS_AT = 0
_SEATS_AT = _SUITS_AT + 4 * _SUIT_WIDTH
_SITUATION_AT = _SEATS_AT + 24
SCORES_AT = _SITUATION_AT + 48
TABLE_WIDTH = SCORES_AT + 16
CARD_WIDTH = _SUIT_SUMMARY + 36
# A second stage must learn these inputs from nothing, at a learning rate that suits the others.
_SCORE_GAIN = 3.0


@kernel
def write_features(
    views: Rows, choices: Ints, with_scores: bool, tables: Floats, cards: Floats
) -> None:
    """Fill zeroed rows: one of `tables` for each view, and one of `cards` for each choice."""
    chances, scratch = np.zeros((MAX_SEATS, 53), np.float32), np.zeros((2, MAX_SEATS), np.int64)
    written = 0
    for i in range(len(views)):
        view, table = views[i], tables[i]
        guess_holders(view, chances, scratch)
        for suit in range(4):
            _write_suit(view, suit, chances, table, _SUITS_AT + suit * _SUIT_WIDTH)
        _write_seats(view, chances, table)
        _write_situation(view, table)
        if with_scores:
            _write_scores(view, table)
        rest = choices[i]
        while rest:
            card = lowest(rest)
            rest &= rest - 1
            summary = _SUITS_AT + card // 13 * _SUIT_WIDTH
            for column in range(_SUIT_SUMMARY):
                cards[written, column] = table[summary + column]
            _write_card(view, card, chances, cards, written)
            written += 1


@kernel
def _slot(rules: Row, place: int) -> tuple[int, float]:
    """The slot of a place from 1 up, and its weight there."""
    if place == 1 or place == rules.players - 1:
        return 0 if place == 1 else 1, 1.0
    return 2, 1 / (rules.players - 3)


@kernel
def _cost(rules: Row, points: int) -> float:
    """Points on a scale where the standard game's queen is 1."""
    return max(-4.0, 2 * points / rules.penalty_total)


@kernel
def _exposure(mine: int, rivals: int, opponents: int) -> float:
    """How far the worst card of a suit stands above what its lower cards can wait out."""
    worst, guards = 0.0, 0
    while mine:
        worst = max(worst, count(rivals & (mine & -mine) - 1) - 0.7 * opponents * guards)
        mine &= mine - 1
        guards += 1
    return worst


@kernel
def _losers(mine: int, rivals: int, opponents: int) -> int:
    """The tricks that a suit would lose if it were led from the top, as in a moon."""
    losers = 0
    while mine and rivals:
        card = highest(mine)
        mine ^= 1 << card
        if rivals >> card:
            losers += 1
            rivals ^= 1 << highest(rivals)
        for _ in range(opponents - 1):
            rivals &= rivals - 1
    return losers


@kernel
def _write_suit(view: Row, suit: int, chances: Floats, row: Floats, at: int) -> None:
    rules, board = view.rules, view.board
    mine, rivals = view.hand & suit_cards(suit), cards_out(view) & suit_cards(suit)
    row[at], row[at + 1], row[at + 2] = count(mine) / 3, mine == 0, count(mine) == 1
    row[at + 3], row[at + 4] = count(rivals) / 6, rivals == 0
    row[at + 5] = board.trick_size > 0 and board.best_card // 13 == suit
    rest = mine
    for k in range(min(count(mine), 3)):
        row[at + 6 + k] = np.sqrt(np.float32(count(rivals & below(lowest(rest))))) / 2
        rest &= rest - 1
    rest = mine
    for k in range(min(count(mine), 2)):
        row[at + 9 + k] = 1 / (1 + count(rivals & above(highest(rest))))
        rest ^= 1 << highest(rest)
    row[at + 11] = count(mine >> highest(rivals) if rivals else mine) / 2
    row[at + 12] = _exposure(mine, rivals, rules.players - 1) / 4
    row[at + 13] = _losers(mine, rivals, rules.players - 1) / 2
    row[at + 14] = _cost(rules, worth(rules, mine))
    row[at + 15] = count(view.passed & rivals) / 2

    for place in range(1, rules.players if rivals else 0):
        slot, weight = _slot(rules, place)
        length, void, rest = np.float32(0), np.float32(1), rivals
        while rest:
            length += chances[place, lowest(rest)]
            void *= np.float32(1) - chances[place, lowest(rest)]
            rest &= rest - 1
        column = at + 16 + 4 * slot
        row[column] += weight * length / 2
        row[column + 1] += weight * void
        row[column + 2] += weight * chances[place, lowest(rivals)]
        row[column + 3] += weight * chances[place, highest(rivals)]

    # Who holds the three lowest and the three highest live cards: +1 this seat, -1 another.
    rest = top = mine | rivals
    for k in range(min(count(rest), 3)):
        row[at + _SUIT_SUMMARY + k] = 0.5 if mine & rest & -rest else -0.5
        row[at + _SUIT_SUMMARY + 3 + k] = 0.5 if mine >> highest(top) & 1 else -0.5
        rest &= rest - 1
        top ^= 1 << highest(top)


@kernel
def _write_seats(view: Row, chances: Floats, row: Floats) -> None:
    rules, board = view.rules, view.board
    playing, moon = board.phase != PASSING, moon_side(rules, board)
    for place in range(rules.players):
        seat = seat_after(rules, view.seat, place)
        slot, weight = _slot(rules, place) if place else (_SLOTS, 1.0)
        at, side = _SEATS_AT + 6 * slot, side_of(rules, seat)
        row[at] += weight * _cost(rules, board.hand_points[seat])
        row[at + 1] += weight * (taken_by_side(rules, board, side) & rules.penalty_cards != 0)
        row[at + 2] += moon == side
        if place:
            row[at + 3] += weight * (playing and place < rules.players - board.trick_size)
            row[at + 4] += board.trick_size > 0 and board.best_seat == seat
            row[at + 5] += chances[place, QUEEN_OF_SPADES] if cards_out(view) & QUEEN else 0
    at, bonus = _SEATS_AT + 6 * _SLOTS, _cost(rules, rules.no_trick_bonus)
    row[at + 3] = bonus * (taken_by_side(rules, board, side_of(rules, view.seat)) == 0)
    row[at + 4] = 3 * relative_reward(rules, board.hand_points, view.seat)
    row[at + 5] = view.hand & QUEEN != 0


@kernel
def _write_situation(view: Row, row: Floats) -> None:
    rules, board, out, at = view.rules, view.board, cards_out(view), _SITUATION_AT
    passing, held = board.phase == PASSING, count(view.hand)
    if passing:
        row[at + min(rules.pass_count - count(view.passed), 3) - 1] = 1
    if board.pass_offset:
        row[at + 3 + _slot(rules, board.pass_offset)[0]] = 1
    row[at + 6] = not passing and board.trick_size == 0
    row[at + 7] = board.trick_size == rules.players - 1
    row[at + 8] = not passing and board.play_count < rules.players
    row[at + 9], row[at + 10] = 2 * held / rules.hand_size - 1, 2 / max(held, 1)
    row[at + 11] = board.hearts_broken or not rules.must_break_hearts
    row[at + 12] = _cost(rules, board.trick_points)
    row[at + 13] = count(board.trick & rules.penalty_cards) / 2
    if board.trick_size:
        row[at + 14] = count(out & above(board.best_card)) / 4
        row[at + 15] = count(out & below(board.best_card)) / 4
        row[at + 16] = view.hand & below(board.best_card) != 0

    row[at + 17], row[at + 18] = out & QUEEN != 0, view.passed & out & QUEEN != 0
    row[at + 19] = view.received & view.hand & QUEEN != 0
    if (view.hand | out) & QUEEN:
        guards = count(view.hand & below(QUEEN_OF_SPADES))
        row[at + 20] = count(view.hand & above(QUEEN_OF_SPADES))
        row[at + 21], row[at + 22] = count(out & above(QUEEN_OF_SPADES)) / 2, guards / 3
        row[at + 23] = (view.hand >> QUEEN_OF_SPADES != 0) * 2 / (1 + guards)
    row[at + 24] = _cost(rules, worth(rules, out & rules.penalty_cards)) / 2
    row[at + 25] = _cost(rules, worth(rules, out & rules.bonus_cards))
    row[at + 26] = _cost(rules, worth(rules, view.hand & rules.bonus_cards))

    moon, side = moon_side(rules, board), side_of(rules, view.seat)
    gone = count(board.played & rules.penalty_cards) / count(rules.penalty_cards)
    row[at + 27] = moon == ANYBODY
    row[at + 28], row[at + 29] = 2 * gone * (moon == side), 2 * gone * (0 <= moon != side)
    if moon in (ANYBODY, side):
        losers = 0.0
        for suit in range(4):
            losers += 2 * row[_SUITS_AT + suit * _SUIT_WIDTH + 13]
        row[at + 30] = 2 / (1 + losers)
    if board.pass_offset and not passing:
        # What a seat passes hints at its plan: low cards suggest a moon.
        cards = view.received
        while cards:
            row[at + 31] += (lowest(cards) % 13 - 8) / (4 * rules.pass_count)
            row[at + 32 + lowest(cards) // 13] += 1.5 / rules.pass_count
            cards &= cards - 1

    if rules.teams:
        row[at + 36] = 1
        row[at + 37] = board.trick_size > 0 and side_of(rules, board.best_seat) == side
        row[at + 38] = not passing and rules.sides < rules.players - board.trick_size
    row[at + 39], row[at + 40] = rules.players == 3, max(rules.players - 4, 0) / 2
    row[at + 41] = count(rules.deck) > rules.players * rules.hand_size and (
        rules.moon_needs != NEEDS_DEALT
    )
    row[at + 42], row[at + 43] = not rules.first_trick_safe, rules.queen_breaks_hearts
    row[at + 44], row[at + 45] = rules.moon == MOON_OFF, rules.moon == MOON_SUBTRACT
    row[at + 46] = 1 - _cost(rules, rules.points[QUEEN_OF_SPADES])
    row[at + 47] = rules.pass_count == 0


@kernel
def _write_scores(view: Row, row: Floats) -> None:
    """All zeros in a match's first hand, which is played for points like a single hand."""
    rules, board, at = view.rules, view.board, SCORES_AT
    mine, moon = board.scores[view.seat], rules.penalty_total
    best, worst, ahead_of_me = 1 << 40, mine, 0
    for seat in range(rules.players):
        worst = max(worst, board.scores[seat])
        if side_of(rules, seat) != side_of(rules, view.seat):
            best = min(best, board.scores[seat])
            ahead_of_me += board.scores[seat] < mine
    if board.hand_number == 0 and best == worst == mine:
        return
    if rules.target:
        hands_left = max(rules.target - worst, 0) / moon * rules.sides / 1.5
    else:
        hands_left = max(rules.rounds - board.hand_number - 1, 0)
    spread = moon * np.sqrt(1 + hands_left) / 2
    row[at], row[at + 1], row[at + 2] = 1, min(hands_left / 6, 2.0), 2 / (1 + hands_left)
    row[at + 3], row[at + 4] = np.tanh((best - mine) / spread), np.tanh(3 * (best - mine) / moon)
    row[at + 5] = ahead_of_me / (rules.sides - 1)
    for place in range(rules.players):
        score = board.scores[seat_after(rules, view.seat, place)]
        slot, weight = _slot(rules, place) if place else (_SLOTS, 1.0)
        if rules.target:
            row[at + 6 + slot] += weight * max(0.0, min(2.0, 2 - (rules.target - score) / moon))
        if place:
            row[at + 10 + slot] += weight * np.tanh((score - mine) / spread)
            row[at + 13 + slot] += weight * np.exp(-abs(score - best) / spread)
    row[at:] *= _SCORE_GAIN


@kernel
def _write_card(view: Row, card: int, chances: Floats, rows: Floats, row: int) -> None:
    rules, board, suit, at = view.rules, view.board, card // 13, _SUIT_SUMMARY
    out, playing = cards_out(view), board.phase != PASSING
    mine, rivals = view.hand & suit_cards(suit), out & suit_cards(suit)
    higher, lower = rivals & above(card), rivals & below(card)
    follows = board.trick_size > 0 and board.best_card // 13 == suit
    on_top = playing and (board.trick_size == 0 or (follows and card > board.best_card))

    rows[row, at + suit] = 1
    rows[row, at + 4] = card % 13 / 6 - 1
    rows[row, at + 5] = _cost(rules, rules.points[card])
    rows[row, at + 6] = rules.points[card] > 0
    if suit == SPADES and (view.hand | out) & QUEEN:
        rows[row, at + 7] = card > QUEEN_OF_SPADES and out & QUEEN != 0
        rows[row, at + 8] = card < QUEEN_OF_SPADES and out & QUEEN != 0
        rows[row, at + 9] = card != QUEEN_OF_SPADES and view.hand & QUEEN != 0
    rows[row, at + 10], rows[row, at + 11] = count(higher) / 4, count(lower) / 4
    rows[row, at + 12], rows[row, at + 13] = 1 / (1 + count(higher)), 1 / (1 + count(lower))
    rows[row, at + 14] = count(mine & below(card)) / 2
    rows[row, at + 15] = count(mine & above(card)) / 2
    rest, opponents = mine ^ 1 << card, rules.players - 1
    rows[row, at + 16] = 2 * rows[row, 12] - _exposure(rest, rivals, opponents) / 2
    rows[row, at + 17] = _losers(rest, rivals, opponents) - 2 * rows[row, 13]
    rows[row, at + 18] = view.received >> card & 1
    rows[row, at + 19] = count(view.passed & lower) - count(view.passed & higher)
    rows[row, at + 20] = _cost(rules, worth(rules, lower & rules.bonus_cards))
    rows[row, at + 21], rows[row, at + 22] = not playing, playing and board.trick_size == 0
    rows[row, at + 23] = board.trick_size > 0 and not follows
    rows[row, at + 24] = on_top
    if follows and not on_top:
        # The highest card that still ducks.
        beneath_best = mine & below(board.best_card)
        rows[row, at + 25] = not beneath_best or not rivals & above(card) & (
            (1 << highest(beneath_best)) - 1
        )
    moon = moon_side(rules, board)
    rows[row, at + 26] = moon in (ANYBODY, side_of(rules, view.seat))
    rows[row, at + 27] = 2 * count(view.hand) / rules.hand_size - 1
    if not on_top:
        return

    unforced = unbeatable = np.float32(1)
    discards = queen_falls = np.float32(0)
    for place in range(1, rules.players - board.trick_size):
        none_higher, none_lower = (
            _holds_none(chances, place, higher),
            _holds_none(chances, place, lower),
        )
        void = none_higher * none_lower
        unforced *= 1 - none_lower + void
        unbeatable *= none_higher
        discards += void
        if out & QUEEN:
            can_drop = card > QUEEN_OF_SPADES if suit == SPADES else void
            queen_falls += chances[place, QUEEN_OF_SPADES] * can_drop
    if board.play_count < rules.players and rules.first_trick_safe:
        discards = queen_falls = np.float32(0)
    rows[row, at + 28], rows[row, at + 29] = unforced, unbeatable
    rows[row, at + 30], rows[row, at + 31] = discards, unforced * discards
    rows[row, at + 32] = 2 * unforced * queen_falls
    rows[row, at + 33] = 2 * unforced * _cost(rules, board.trick_points + rules.points[card])
    rows[row, at + 34] = unforced * ((board.trick | 1 << card) & rules.penalty_cards != 0)
    rows[row, at + 35] = board.trick_size == rules.players - 1


@kernel
def _holds_none(chances: Floats, place: int, cards: int) -> np.float32:
    chance = np.float32(1)
    while cards:
        chance *= np.float32(1) - chances[place, lowest(cards)]
        cards &= cards - 1
    return chance
