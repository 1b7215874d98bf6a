"""Sharing the unseen cards among their holders, with exactly the right chances.

A deal's weight is the product of `weights[holder, card]` over its cards, and weights with no rows
make all deals equal. The cards are given out one by one. A *state* is how many each holder has got
so far, and its *ways* are the summed weight of all that can follow.
"""

from math import factorial

import numpy as np

from .bits import count, lowest, nth_card
from .chance import draw, draw_fraction
from .deducing import allowed_cards, room_of, unseen_cards
from .jit import kernel
from .layout import Doubles, Ints, Row

_FACTORIALS = np.array([float(factorial(n)) for n in range(53)])


@kernel
def share_out(view: Row, weights: Doubles, keys: Ints) -> Ints:
    """`[deal, holder]`: for each key, a deal that fits the view, drawn by its weight."""
    players, total = view.rules.players, 0.0
    held, room = np.empty((len(keys), players), np.int64), np.empty(players, np.int64)
    for clubs_aside in range(room_of(view, view.seat) + 1):
        bound, odds, start, steps, ways = _count_ways(view, clubs_aside, weights)
        total += ways[0]
        for deal in range(len(keys)):
            key = draw(keys[deal], 0)
            # Replacing a deal this often leaves each case with its share of the final total.
            if draw_fraction(key, 52 + clubs_aside) * total < ways[0]:
                for holder in range(players):
                    held[deal, holder], room[holder] = 0, start[holder]
                _give_bound_cards(bound, odds, steps, ways, key, room, held[deal])
                _give_free_cards(unseen_cards(view) & ~bound, key, room, held[deal])
    if not total:
        raise ValueError("no deal fits this view")
    return held


@kernel
def _count_ways(
    view: Row, clubs_aside: int, weights: Doubles
) -> tuple[int, Doubles, Ints, Ints, Doubles]:
    """Returns the bound cards, their `odds[nth, holder]`, the room, the steps and the ways.

    A card for a holder adds its step to the state's number. *Free* cards, which are equally welcome
    everywhere, go last and need no states: a formula counts their ways.
    """
    players, unseen = view.rules.players, unseen_cards(view)
    allowed, bound = allowed_cards(view, clubs_aside), unseen if len(weights) else 0
    room, most = np.empty(players, np.int64), np.empty(players, np.int64)
    got, steps = np.empty(players, np.int64), np.empty(players, np.int64)
    for holder in range(players):
        room[holder] = room_of(view, holder)
        bound |= unseen & ~allowed[holder] if room[holder] else 0
    odds, states, given = np.empty((count(bound), players)), 1, 0
    for holder in range(players):
        got[holder] = most[holder] = min(room[holder], count(allowed[holder] & bound))
        steps[holder], states, given = states, states * (most[holder] + 1), given + most[holder]
        cards = bound
        for nth in range(len(odds)):
            card, cards = lowest(cards), cards & cards - 1
            weight = weights[holder, card] if len(weights) else 1.0
            odds[nth, holder] = weight * (allowed[holder] >> card & 1)

    ways = np.empty(states)
    for state in range(states - 1, -1, -1):
        total = 0.0
        if given == len(odds):
            total = _FACTORIALS[count(unseen & ~bound)]
            for holder in range(players):
                total /= _FACTORIALS[room[holder] - got[holder]]
        elif given < len(odds):
            for holder in range(players):
                if got[holder] < most[holder]:
                    total += odds[given, holder] * ways[state + steps[holder]]
        ways[state] = total
        for holder in range(players):  # Count down, with a digit for each holder.
            if got[holder]:
                got[holder], given = got[holder] - 1, given - 1
                break
            got[holder], given = most[holder], given + most[holder]
    return bound, odds, room, steps, ways


@kernel
def _give_bound_cards(
    cards: int, odds: Doubles, steps: Ints, ways: Doubles, key: int, room: Ints, held: Ints
) -> None:
    state = 0
    for nth in range(len(odds)):
        card, cards = lowest(cards), cards & cards - 1
        ticket, chosen = draw_fraction(key, card) * ways[state], 0
        for holder in range(len(room)):
            if room[holder] and odds[nth, holder]:
                share = odds[nth, holder] * ways[state + steps[holder]]
                # The last holder with a share takes what rounding leaves.
                chosen = holder if share and ticket >= 0 else chosen
                ticket -= share
        held[chosen] |= 1 << card
        room[chosen] -= 1
        state += steps[chosen]


@kernel
def _give_free_cards(cards: int, key: int, room: Ints, held: Ints) -> None:
    while cards:
        ticket, chosen = draw_fraction(key, lowest(cards)) * count(cards), 0
        while ticket >= room[chosen]:
            ticket, chosen = ticket - room[chosen], chosen + 1
        held[chosen] |= cards & -cards
        room[chosen] -= 1
        cards &= cards - 1


@kernel
def holding_chances(view: Row, weights: Doubles) -> Doubles:
    """`[holder, card]`: how often `share_out` puts each card where. `weights` must have rows."""
    players, total = view.rules.players, 0.0
    found = np.zeros((players, 52))
    for clubs_aside in range(room_of(view, view.seat) + 1):
        cards, odds, room, steps, ways = _count_ways(view, clubs_aside, weights)
        total += ways[0]
        reached, got = np.zeros(len(ways)), np.empty(players, np.int64)
        reached[0] = 1
        for state in range(len(ways)):
            if not reached[state] or not ways[state]:
                continue
            rest, given = state, 0
            for holder in range(players - 1, -1, -1):
                got[holder], rest = divmod(rest, steps[holder])
                given += got[holder]
            for holder in range(players):
                if got[holder] < room[holder] and odds[given, holder]:
                    weight, after = reached[state] * odds[given, holder], state + steps[holder]
                    reached[after] += weight
                    found[holder, nth_card(cards, given)] += weight * ways[after]
    for holder in range(players):
        for card in range(52):
            found[holder, card] /= total
    return found
