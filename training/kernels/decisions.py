"""Finding the learner's decisions, drawing its cards, and crediting them."""

import numpy as np
from numpy.typing import NDArray

from hearts_env.core.bits import count, lowest
from hearts_env.core.chance import draw, draw_card
from hearts_env.core.knowledge import distinct_cards, see
from hearts_env.core.layout import CALLER, GAME_OVER, Floats, Ints, Row, Rows
from hearts_env.core.moves import make_move
from hearts_env.core.scoring import relative_reward
from hearts_env.core.stepping import move_seed
from hearts_env.rules.options import MAX_SEATS

from . import kernel

# How a network treats cards that would play alike: as separate candidates, or as one, of which it
# plays the lowest, or any. The lowest tells the other seats that it lacks the card below.
ALIKE_SEPARATE, ALIKE_LOWEST, ALIKE_ANY = range(3)


@kernel
def candidates_of(view: Row, alike: int) -> int:
    return view.legal if alike == ALIKE_SEPARATE else distinct_cards(view)


@kernel
def candidates(views: Rows, alike: int) -> Ints:
    choices = np.empty(len(views), np.int64)
    for i in range(len(views)):
        choices[i] = candidates_of(views[i], alike)
    return choices


@kernel
def _card_to_play(view: Row, choices: int, candidate: int, alike: int) -> int:
    if alike != ALIKE_ANY:
        return candidate
    # Only this seat knows its dealt hand, so the draw repeats, and yet shows the others nothing.
    return draw_card(view.dealt, view.board.play_count, alike_cards(view.legal, choices, candidate))


@kernel
def cards_to_play(views: Rows, choices: Ints, chosen: Ints, alike: int) -> Ints:
    cards = np.empty(len(chosen), np.int64)
    for i in range(len(chosen)):
        cards[i] = _card_to_play(views[i], choices[i], chosen[i], alike)
    return cards


@kernel
def next_decisions(tables: Rows, live: Ints, seating: Ints, alike: int, views: Rows) -> Ints:
    """At the `live` tables, play the caller's forced moves, and stop at its real choices.

    Fills `views`, and returns four rows: the tables, seats, candidate cards and seeds.
    """
    found, waiting = np.empty((4, len(live)), np.int64), 0
    for index in live:
        table, view = tables[index], views[waiting]
        while table.board.phase != GAME_OVER and seating[index, table.board.turn] == CALLER:
            see(table, table.board.turn, view)
            choices = candidates_of(view, alike)
            if count(choices) > 1:
                found[0, waiting], found[1, waiting] = index, view.seat
                found[2, waiting], found[3, waiting] = choices, move_seed(table)
                waiting += 1
                break
            make_move(table, _card_to_play(view, choices, lowest(choices), alike))
    return found[:, :waiting].copy()


@kernel
def total_cards(choices: Ints) -> int:
    total = 0
    for cards in choices:
        total += count(cards)
    return total


@kernel
def card_places(choices: Ints, rows: int) -> Ints:
    """For each card row: its decision, and its place in the flat `[decision, 52]` logits.

    Rows past the real ones are padding, and point just past the logits.
    """
    places, row = np.empty((2, rows), np.int64), 0
    places[0], places[1] = 0, 52 * len(choices)
    for i in range(len(choices)):
        cards = choices[i]
        while cards:
            places[0, row], places[1, row] = i, 52 * i + lowest(cards)
            cards &= cards - 1
            row += 1
    return places


@kernel
def sum_rows(rows: Floats, which: Ints, starts: Ints) -> Floats:
    """For each start, the sum of the rows that `which` lists from there to the next start."""
    sums = np.zeros((len(starts) - 1, rows.shape[1]), np.float32)
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            row = which[at]
            for column in range(rows.shape[1]):
                sums[i, column] += rows[row, column]
    return sums


@kernel
def best_cards(logits: Floats, choices: Ints) -> Ints:
    """Each row's candidate with the highest logit: a legal card, whatever the logits are."""
    best = np.empty(len(choices), np.int64)
    for i in range(len(choices)):
        best[i], cards = lowest(choices[i]), choices[i]
        while cards:
            if logits[i, lowest(cards)] > logits[i, best[i]]:
                best[i] = lowest(cards)
            cards &= cards - 1
    return best


@kernel
def alike_cards(legal: int, choices: int, card: int) -> int:
    """The legal cards that the candidate `card` stands for: itself, and those up to the next."""
    higher = choices & -(2 << card)
    return legal & -(1 << card) & (higher & -higher) - 1


@kernel
def card_chances(views: Rows, choices: Ints, logits: Floats) -> NDArray[np.float64]:
    """The softmax over each row's candidates, each shared among the cards that it stands for."""
    chances, best = np.zeros((len(views), 52)), best_cards(logits, choices)
    for i in range(len(views)):
        share, total = 0.0, 0.0
        for card in range(52):
            if choices[i] >> card & 1:
                weight = np.exp(np.float64(logits[i, card]) - logits[i, best[i]])
                share = weight / count(alike_cards(views[i].legal, choices[i], card))
                total += weight
            if views[i].legal >> card & 1:
                chances[i, card] = share
        for card in range(52):
            chances[i, card] /= total
    return chances


@kernel
def draw_cards(logits: Floats, choices: Ints, seeds: Ints) -> tuple[Ints, Floats]:
    """A card from each row's softmax over its choices, and that card's log-probability."""
    drawn, log_chances = np.empty(len(choices), np.int64), np.empty(len(choices), np.float32)
    weights = np.zeros(52)
    for i in range(len(choices)):
        top, cards = -np.inf, choices[i]
        while cards:
            top = max(top, logits[i, lowest(cards)])
            cards &= cards - 1
        total, cards = 0.0, choices[i]
        while cards:
            weights[lowest(cards)] = np.exp(logits[i, lowest(cards)] - top)
            total += weights[lowest(cards)]
            cards &= cards - 1
        ticket, cards = total * (draw(seeds[i], 0) & (1 << 52) - 1) / (1 << 52), choices[i]
        # The last card takes what is left, so that even a NaN gives a legal move.
        while cards & cards - 1 and ticket >= weights[lowest(cards)]:
            ticket -= weights[lowest(cards)]
            cards &= cards - 1
        drawn[i] = lowest(cards)
        log_chances[i] = logits[i, drawn[i]] - top - np.log(total)
    return drawn, log_chances


@kernel
def point_rewards(tables: Rows) -> Floats:
    """The relative reward `[table, seat]` of each finished hand."""
    rewards = np.zeros((len(tables), MAX_SEATS), np.float32)
    for index in range(len(tables)):
        table = tables[index]
        for seat in range(table.rules.players):
            rewards[index, seat] = relative_reward(table.rules, table.board.last_points, seat)
    return rewards


@kernel
def lambda_returns(
    tables: Ints, seats: Ints, values: Floats, extra: Floats, rewards: Floats, lam: float
) -> Floats:
    """Undiscounted λ-returns along each seat's own decisions, which are given in playing order.

    `rewards[table, seat]` is paid at the hand's end, and `extra` right after each decision.
    """
    ahead, returns = rewards.copy(), np.empty(len(values), np.float32)
    for i in range(len(values) - 1, -1, -1):
        returns[i] = extra[i] + ahead[tables[i], seats[i]]
        ahead[tables[i], seats[i]] = lam * returns[i] + (1 - lam) * values[i]
    return returns
