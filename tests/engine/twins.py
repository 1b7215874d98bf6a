"""Positions that one seat cannot tell apart. They are found with the reference alone."""

from dataclasses import replace

from . import reference
from .reference import suit
from .support import Position, numbers

ASIDE = "aside"


def holders(hand, seat):
    """Where each card is that `seat` neither holds nor has seen played: a seat, or ASIDE."""
    seen = hand.held[seat] | {card for _, card in hand.plays}
    if hand.passing:
        seen |= hand.passed[seat]
    where = {card: ASIDE for card in hand.rules.deck if card not in seen}
    for other in hand.seats:
        cards = hand.dealt[other] if hand.passing else hand.held[other]
        where.update(dict.fromkeys(cards - seen, other))
    return where


def rearranged(position, hand, seat, where, rng):
    """`position` with its hidden cards held as `where` says and with hidden passes drawn anew.

    None if `seat` could tell the difference, or if a play would have been illegal.
    """
    seats, offset = hand.seats, hand.pass_offset
    cards = [{card for card in where if where[card] == other} for other in seats]
    if hand.passing:
        cards[seat] = hand.dealt[seat]
        passes = [set(rng.sample(sorted(cards[s]), len(hand.passed[s]))) for s in seats]
        passes[seat], deal = hand.passed[seat], cards
    else:
        cards[seat] = set(hand.held[seat])
        for player, card in hand.plays:
            cards[player].add(card)
        takers = [(giver + offset) % len(seats) for giver in seats]
        if not hand.passed[seat] <= cards[takers[seat]]:
            return None
        passes = [
            hand.passed[giver]
            if seat in (giver, takers[giver])
            else set(rng.sample(sorted(cards[takers[giver]]), len(hand.passed[giver])))
            for giver in seats
        ]
        deal = [cards[s] - passes[(s - offset) % len(seats)] | passes[s] for s in seats]

    twin = reference.Hand(hand.rules, deal, offset)
    moves = [card for chosen in passes for card in sorted(chosen)] + [c for _, c in hand.plays]
    for card in moves:
        if card not in twin.legal():
            return None
        twin.play(card)
    if (twin.plays, twin.turn) != (hand.plays, hand.turn):
        return None
    return replace(position, deal=[sorted(held) for held in deal], moves=moves)


def twin_of(position, seat, rng):
    """Reshuffle all that `seat` cannot see, or as much of it as the plays so far allow."""
    hand = position.in_reference()
    where = holders(hand, seat)
    movable = [card for card in where if card not in hand.passed[seat]]
    best = rearranged(position, hand, seat, where, rng)
    groups = [movable, *([card for card in movable if suit(card) == s] for s in "CDHS")]
    for group in [*groups, *(rng.sample(movable, min(3, len(movable))) for _ in range(3))]:
        places = rng.sample([where[card] for card in group], len(group))
        moved = where | dict(zip(group, places, strict=True))
        if moved != where and (twin := rearranged(position, hand, seat, moved, rng)):
            best, where = twin, moved
            if group is movable:
                break
    return best


def twin_pairs(options, rng, count):
    """Yield `(seat, position, twin)`, half of them for the seat to act."""
    for index in range(count):
        position = Position.at_random(options, rng)
        hand = position.in_reference()
        seat = hand.turn if index % 2 == 0 else rng.choice(hand.seats)
        yield seat, position, twin_of(position, seat, rng)


def differ(position, twin):
    return list(map(numbers, position.deal)) != list(map(numbers, twin.deal))
