"""The built-in agents' kernels: a card for each of many views."""

import numpy as np

from .bits import count, lowest
from .chance import draw, draw_card
from .heuristic import heuristic_card
from .jit import copy_row, kernel
from .knowledge import distinct_cards, see
from .layout import HAND_OVER, TABLE, VIEW, Ints, Row, Rows
from .moves import make_move
from .sampling import rebuild
from .scoring import relative_reward
from .sharing import share_out

# In moons. Play-outs are noisy, so the heuristic's card stands unless another is clearly better.
_HEURISTIC_HEAD_START = 0.5


@kernel
def random_cards(views: Rows, seeds: Ints) -> Ints:
    cards = np.empty(len(views), np.int64)
    for i in range(len(views)):
        cards[i] = draw_card(seeds[i], 0, views[i].legal)
    return cards


@kernel
def heuristic_cards(views: Rows) -> Ints:
    cards = np.empty(len(views), np.int64)
    for i in range(len(views)):
        cards[i] = heuristic_card(views[i])
    return cards


@kernel
def finish_hand(table: Row, scratch_view: Row) -> None:
    """Let the heuristic play out the hand, each seat from its own view."""
    while table.board.phase < HAND_OVER:
        see(table, table.board.turn, scratch_view)
        make_move(table, heuristic_card(scratch_view))


@kernel
def search_cards(views: Rows, seeds: Ints, effort: int) -> Ints:
    """`search-v0`: try each card on `effort` sampled deals, played out by the heuristic."""
    cards = np.empty(len(views), np.int64)
    for i in range(len(views)):
        cards[i] = _search_card(views[i], seeds[i], effort)
    return cards


@kernel
def _search_card(view: Row, seed: int, effort: int) -> int:
    candidates = distinct_cards(view)
    if count(candidates) == 1:
        return lowest(candidates)
    favourite = heuristic_card(view)
    candidates |= 1 << favourite
    tables, scratch = np.zeros(2, TABLE), np.zeros(1, VIEW)
    keys, totals = np.empty(effort, np.int64), np.zeros(52)
    for sample in range(effort):
        keys[sample] = draw(seed, sample)
    held = share_out(view, np.empty((0, 52)), keys)
    totals[favourite] = _HEURISTIC_HEAD_START
    for sample in range(effort):
        rebuild(view, held[sample], keys[sample], tables[0])
        cards = candidates
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            copy_row(tables[1], tables[0])
            make_move(tables[1], card)
            finish_hand(tables[1], scratch[0])
            totals[card] += relative_reward(view.rules, tables[1].board.last_points, view.seat)
    choice = favourite
    for card in range(52):
        if candidates >> card & 1 and totals[card] > totals[choice]:
            choice = card
    return choice
