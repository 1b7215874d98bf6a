"""Finding the learner's decisions, drawing its cards, and crediting them."""

import numpy as np

from hearts_env.core.bits import count, lowest
from hearts_env.core.chance import draw
from hearts_env.core.knowledge import distinct_cards, see
from hearts_env.core.layout import CALLER, GAME_OVER, Floats, Ints, Rows
from hearts_env.core.moves import make_move
from hearts_env.core.scoring import relative_reward
from hearts_env.core.stepping import move_seed
from hearts_env.rules import MAX_SEATS

from . import kernel


@kernel
def next_decisions(tables: Rows, seating: Ints, merge_alike: bool, views: Rows) -> Ints:
    """Play the learner's forced moves, and stop at its real choices.

    Fills `views`, and returns four rows: the tables, seats, candidate cards and seeds.
    """
    found, waiting = np.empty((4, len(tables)), np.int64), 0
    for index in range(len(tables)):
        table, view = tables[index], views[waiting]
        while table.board.phase != GAME_OVER and seating[index, table.board.turn] == CALLER:
            see(table, table.board.turn, view)
            choices = distinct_cards(view) if merge_alike else view.legal
            if count(choices) > 1:
                found[0, waiting], found[1, waiting] = index, view.seat
                found[2, waiting], found[3, waiting] = choices, move_seed(table)
                waiting += 1
                break
            make_move(table, lowest(choices))
    return found[:, :waiting].copy()


@kernel
def distinct_choices(views: Rows) -> Ints:
    choices = np.empty(len(views), np.int64)
    for i in range(len(views)):
        choices[i] = distinct_cards(views[i])
    return choices


@kernel
def first_rows(choices: Ints) -> Ints:
    """Where each decision's card rows begin, and last of all their total."""
    starts = np.zeros(len(choices) + 1, np.int64)
    for i in range(len(choices)):
        starts[i + 1] = starts[i] + count(choices[i])
    return starts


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
def chosen_rows(starts: Ints, decisions: Ints, rows: int) -> Ints:
    """The card rows of these decisions, padded with row 0."""
    chosen, row = np.zeros(rows, np.int64), 0
    for decision in decisions:
        for source in range(starts[decision], starts[decision + 1]):
            chosen[row] = source
            row += 1
    return chosen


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
