"""The `v0` observation: its layout by name, its bounds, and the kernel that writes it."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..core.bits import count, lowest, seat_after
from ..core.jit import constants, scratch
from ..core.knowledge import cards_out, see
from ..core.layout import NEEDS_DEALT, PASSING, PLAYING, VIEW, Floats, Row, Rows, ViewRows
from ..core.stepping import write_mask
from ..rules.options import MAX_CARD_POINTS, MAX_CYCLE, MAX_SEATS
from . import kernel

POINTS_UNIT = 13
SCORE_LIMIT = 2.0
_POINTS_LIMIT = float(np.ceil(MAX_CARD_POINTS / POINTS_UNIT))

# Name, size, lowest and highest value, and meaning. Places count leftwards from the observer.
BLOCKS = (
    ("hand", 52, 0, 1, "The cards held now"),
    ("passed", 52, 0, 1, "The cards that this seat has chosen to pass so far"),
    ("received", 52, 0, 1, "The cards received, once every seat has passed"),
    ("out", 52, 0, 1, "The cards that are neither held nor played"),
    ("trick", 52, 0, 1, "The cards in the current trick"),
    ("played_by", MAX_SEATS * 52, 0, 1, "For each place, the cards that it has played"),
    ("play_order", 52, 0, 1, "Each played card's place in the order of play, from 1, over 52"),
    ("card_points", 52, -_POINTS_LIMIT, _POINTS_LIMIT, "Each card's points, over 13"),
    ("seats", MAX_SEATS, 0, 1, "The places that exist"),
    ("partner", MAX_SEATS, 0, 1, "The partner's place"),
    ("turn", MAX_SEATS, 0, 1, "The place to act"),
    ("trick_leader", MAX_SEATS, 0, 1, "The place that led this trick"),
    ("trick_winner", MAX_SEATS, 0, 1, "The place that is winning it"),
    ("led_suit", 4, 0, 1, "The suit that was led"),
    ("voids", MAX_SEATS * 4, 0, 1, "For each place, the suits that it has failed to follow"),
    ("tricks_taken", MAX_SEATS, 0, 1, "Each place's share of the hand's tricks"),
    ("hand_points", MAX_SEATS, -SCORE_LIMIT, SCORE_LIMIT, "Points in this hand, in moons"),
    ("scores", MAX_SEATS, -SCORE_LIMIT, SCORE_LIMIT, "Totals, over the target or a moon a round"),
    ("pass_offset", MAX_SEATS, 0, 1, "The place that this seat passes to, or 0 with no pass"),
    ("passing", 1, 0, 1, "Whether cards are being passed"),
    ("hearts_broken", 1, 0, 1, "Whether hearts are broken"),
    ("hand_progress", 1, 0, 1, "The share of the cards that are played"),
    ("hand_number", 1, 0, 10, "The hand's number, over 10"),
    ("one_hand", 1, 0, 1, "Whether the episode is a single hand"),
    ("playing_off", 1, 0, 1, "Whether the match is playing off a tie"),
    ("pass_count", 1, 0, 6, "The cards in a pass, over 3"),
    ("pass_cycle", MAX_CYCLE, 0, 1, "The offsets from this hand on, each as (offset + 1) / 6"),
    ("extras_aside", 1, 0, 1, "Whether extras is aside"),
    ("first_trick_safe", 1, 0, 1, "That rule option"),
    ("must_break_hearts", 1, 0, 1, "That rule option"),
    ("queen_breaks_hearts", 1, 0, 1, "That rule option"),
    ("lead_hearts_over_queen", 1, 0, 1, "That rule option"),
    ("opening_lead", 3, 0, 1, "Whether it is lowest_club, any_club or any"),
    ("no_trick_bonus", 1, -_POINTS_LIMIT, _POINTS_LIMIT, "That option, over 13"),
    ("moon", 3, 0, 1, "Whether it is add, subtract or off"),
    ("moon_needs_dealt", 1, 0, 1, "Whether moon_needs is dealt"),
    ("target", 1, 0, 10, "The target, over 100, or 0 if there is none"),
    ("rounds", 1, 0, 10, "The rounds, over 10, or 0 if there is none"),
    ("play_off_ties", 1, 0, 1, "That rule option"),
)
_NAMES, _SIZES, _LOWS, _HIGHS, _ = zip(*BLOCKS, strict=True)
_STARTS = (0, *accumulate(_SIZES))

OBSERVATION_SIZE: int = _STARTS[-1]
OBSERVATION_LAYOUT = {name: slice(_STARTS[i], _STARTS[i + 1]) for i, name in enumerate(_NAMES)}
OBSERVATION_LOW = np.repeat(np.array(_LOWS, np.float32), _SIZES)
OBSERVATION_HIGH = np.repeat(np.array(_HIGHS, np.float32), _SIZES)

_AT = constants(**{name: block.start for name, block in OBSERVATION_LAYOUT.items()})
_blank_views = scratch(VIEW, 1)


@kernel
def _mark(out: Floats, start: int, cards: int) -> None:
    while cards:
        out[start + lowest(cards)] = 1
        cards &= cards - 1


@kernel
def _clip(value: float) -> float:
    return max(-SCORE_LIMIT, min(SCORE_LIMIT, value))


@kernel
def write_observation(view: Row, out: Floats) -> None:
    """Fill `out`, which must be all zeros."""
    rules, board = view.rules, view.board
    back = rules.players - view.seat  # Adding it turns a seat into a place from the observer.
    _mark(out, _AT.hand, view.hand)
    _mark(out, _AT.passed, view.passed)
    _mark(out, _AT.received, view.received)
    _mark(out, _AT.out, cards_out(view))
    _mark(out, _AT.trick, board.trick)
    for position in range(board.play_count):
        card, place = (
            board.play_cards[position],
            seat_after(rules, board.play_seats[position], back),
        )
        out[_AT.played_by + 52 * place + card] = 1
        out[_AT.play_order + card] = (position + 1) * (1 / 52)

    match_points = rules.target or rules.rounds * rules.penalty_total
    for place in range(rules.players):
        seat = seat_after(rules, view.seat, place)
        out[_AT.seats + place] = 1
        _mark(out, _AT.voids + 4 * place, board.voids[seat])
        out[_AT.tricks_taken + place] = count(board.taken[seat]) / (rules.players * rules.hand_size)
        out[_AT.hand_points + place] = _clip(board.hand_points[seat] / rules.penalty_total)
        out[_AT.scores + place] = _clip(board.scores[seat] / match_points)
    if rules.teams:
        out[_AT.partner + rules.sides] = 1
    if board.phase <= PLAYING:
        out[_AT.turn + seat_after(rules, board.turn, back)] = 1
    if board.trick_size:
        leader = board.play_seats[board.play_count - board.trick_size]
        out[_AT.trick_leader + seat_after(rules, leader, back)] = 1
        out[_AT.trick_winner + seat_after(rules, board.best_seat, back)] = 1
        out[_AT.led_suit + board.best_card // 13] = 1
    out[_AT.pass_offset + board.pass_offset] = 1
    out[_AT.passing] = board.phase == PASSING
    out[_AT.hearts_broken] = board.hearts_broken
    out[_AT.hand_progress] = board.play_count / (rules.players * rules.hand_size)
    out[_AT.hand_number] = min(board.hand_number / 10, 10.0)
    out[_AT.one_hand], out[_AT.playing_off] = board.one_hand, board.playing_off
    _write_rules(rules, board, out)


@kernel
def _write_rules(rules: Row, board: Row, out: Floats) -> None:
    for card in range(52):
        out[_AT.card_points + card] = np.float32(rules.points[card]) * np.float32(1 / POINTS_UNIT)
    position = board.cycle_position
    for ahead in range(rules.cycle_length):
        out[_AT.pass_cycle + ahead] = (rules.pass_cycle[position] + 1) * (1 / MAX_SEATS)
        position = position + 1 if position + 1 < rules.cycle_length else 0
    out[_AT.pass_count] = rules.pass_count / 3
    out[_AT.extras_aside] = rules.extras
    out[_AT.first_trick_safe] = rules.first_trick_safe
    out[_AT.must_break_hearts] = rules.must_break_hearts
    out[_AT.queen_breaks_hearts] = rules.queen_breaks_hearts
    out[_AT.lead_hearts_over_queen] = rules.lead_hearts_over_queen
    out[_AT.opening_lead + rules.opening_lead] = 1
    out[_AT.no_trick_bonus] = rules.no_trick_bonus / POINTS_UNIT
    out[_AT.moon + rules.moon] = 1
    out[_AT.moon_needs_dealt] = rules.moon_needs == NEEDS_DEALT
    out[_AT.target] = min(rules.target / 100, 10.0)
    out[_AT.rounds] = min(rules.rounds / 10, 10.0)
    out[_AT.play_off_ties] = rules.play_off_ties


@kernel.rows
def write_observations(i: int, views: ViewRows, out: Floats) -> None:
    row = out[i]
    # Clearing a row just before it is written keeps it in the cache.
    for column in range(OBSERVATION_SIZE):
        row[column] = 0
    write_observation(views[i], row)


@kernel
def observe_seat(tables: Rows, index: int, seat: int, out: Floats, mask: NDArray[np.int8]) -> None:
    """One seat's observation and mask in one call, for the single-game environments."""
    views = _blank_views()
    see(tables[index], seat, views[0])
    write_observation(views[0], out)
    write_mask(views[0].legal, mask)
