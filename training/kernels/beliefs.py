"""From a guess at the hidden cards to chances that fit a view, and to deals drawn from them.

Arrays are `[place, card]`. Places count leftwards from the viewer, and 0 is the cards set aside.
"""

import numpy as np

from hearts_env.core.bits import count, lowest, seat_after
from hearts_env.core.chance import draw, draw_below
from hearts_env.core.knowledge import cards_played_by
from hearts_env.core.layout import Floats, Ints, Row, Rows
from hearts_env.core.sampling import possible_cards, rebuild, sample_table, share_out
from hearts_env.rules.options import MAX_SEATS

from . import kernel

_FITTING_ROUNDS = 200
_SWAPS_PER_CARD = 4


@kernel
def fit_chances(view: Row, chances: Floats, rounds: int) -> None:
    """Scale weights until each card has one holder, and each place as many cards as it holds."""
    rules, players = view.rules, view.rules.players
    for _ in range(rounds):
        for place in range(players):
            room = count(rules.deck) - players * rules.hand_size
            if place:
                seat = seat_after(rules, view.seat, place)
                room = rules.hand_size - count(cards_played_by(view.board, seat))
            total = np.float32(1e-9)
            for card in range(52):
                total += chances[place, card]
            scale = np.float32(room) / total
            for card in range(52):
                chances[place, card] *= scale
        for card in range(52):
            total = np.float32(1e-9)
            for place in range(players):
                total += chances[place, card]
            scale = np.float32(1) / total
            for place in range(players):
                chances[place, card] *= scale


@kernel
def holder_chances(views: Rows, guesses: Floats) -> Floats:
    """For each view, the chances that follow from the logits of a guess and from the rules."""
    chances = np.zeros((len(views), MAX_SEATS, 52), np.float32)
    for i in range(len(views)):
        view, possible = views[i], possible_cards(views[i])
        for place in range(view.rules.players):
            cards = possible[seat_after(view.rules, view.seat, place)]
            while cards:
                logit = max(-8.0, min(8.0, guesses[i, place, lowest(cards)]))
                chances[i, place, lowest(cards)] = np.exp(logit)
                cards &= cards - 1
        fit_chances(view, chances[i], _FITTING_ROUNDS)
    return chances


@kernel
def draw_deals(views: Rows, guesses: Floats, keys: Ints, numbers: Ints, tables: Rows) -> None:
    """Fill `tables[view, deal]` with games that fit each view, as likely as the guess has them."""
    held = np.zeros(MAX_SEATS, np.int64)
    for i in range(len(views)):
        view, possible, guessed = views[i], possible_cards(views[i]), guesses[i].any()
        for deal in range(len(numbers)):
            key, table = draw(keys[i], numbers[deal]), tables[i, deal]
            share_out(view, possible, draw(key, 0), held)
            if guessed:
                _swap_towards(view, possible, guesses[i], draw(key, 4), held)
            if not rebuild(view, held, key, table):
                sample_table(view, possible, key, table)
            table.board.one_hand = True


@kernel
def _swap_towards(view: Row, possible: Ints, guess: Floats, key: int, held: Ints) -> None:
    """Metropolis steps, after which a deal's log-probability is the sum of its cards' logits."""
    players = view.rules.players
    cards, seats, total = np.empty(52, np.int64), np.empty(52, np.int64), 0
    for seat in range(players):
        rest = held[seat]
        while rest:
            cards[total], seats[total] = lowest(rest), seat
            rest &= rest - 1
            total += 1
    for swap in range(_SWAPS_PER_CARD * total):
        first, second = swap % total, draw_below(key, 2 * swap, total)
        card, other, seat, other_seat = cards[first], cards[second], seats[first], seats[second]
        if seat != other_seat and possible[seat] >> other & possible[other_seat] >> card & 1:
            here = guess[seat_after(view.rules, seat, players - view.seat)]
            there = guess[seat_after(view.rules, other_seat, players - view.seat)]
            gain = here[other] + there[card] - here[card] - there[other]
            if draw_below(key, 2 * swap + 1, 1 << 20) < np.exp(gain) * (1 << 20):
                seats[first], seats[second] = other_seat, seat
                held[seat] ^= 1 << card | 1 << other
                held[other_seat] ^= 1 << card | 1 << other
