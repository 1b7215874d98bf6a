"""What the tables of an update do. Each kernel has a row for a table, or for a turn at one."""

from pathlib import Path

from hearts_env import policy
from hearts_env.core.bits import QUEEN, count, lowest, side_of
from hearts_env.core.chance import draw
from hearts_env.core.dealing import DEFAULT_POSITION, start_game
from hearts_env.core.heuristic import heuristic_card
from hearts_env.core.jit import Compiler, scratch
from hearts_env.core.knowledge import see
from hearts_env.core.layout import CALLER, GAME_OVER, VIEW, Floats, Ints, Row, TableRows, ViewRows
from hearts_env.core.moves import make_move
from hearts_env.core.scoring import taken_by_side
from hearts_env.core.stepping import move_seed
from hearts_env.policy.choosing import best_card, candidates_of, card_to_play, draw_candidate
from hearts_env.policy.matches import set_midmatch_scores
from hearts_env.policy.values import hand_value, write_match_values
from hearts_env.rules.options import MAX_SEATS

kernel = Compiler([*policy.SOURCES, Path(__file__)], lean=True)

NOBODY = CALLER - 1  # Whom a finished table waits for.
ON_HOST = -1  # In `alikes`: a player that makes even its forced moves itself.
_SIMULATIONS = 128
_blank_views, _by_seat = scratch(VIEW, 1), scratch("f4", MAX_SEATS)


@kernel.rows
def deal(
    i: int,
    tables: TableRows,
    first: int,
    deal_root: int,
    agent_root: int,
    match_games: Ints,
    results: Ints,
) -> None:
    """The run's hand `first + i`. It begins in mid-match unless `match_games[i]` is -1."""
    table = tables[i]
    table.deal_key = draw(draw(deal_root, first + i), 0)
    table.agent_key = draw(draw(agent_root, first + i), 0)
    start_game(table, True, 0, DEFAULT_POSITION)
    if match_games[i] >= 0:
        set_midmatch_scores(table, results[match_games[i]])


@kernel
def _next_player(table: Row, players: Ints, alikes: Ints) -> int:
    """Play forced moves, and return who is then to choose. `alikes` begins with the CALLER's."""
    view = _blank_views()[0]
    while table.board.phase != GAME_OVER:
        player = players[table.board.turn]
        alike = alikes[player - CALLER]
        if alike == ON_HOST:
            return player
        see(table, table.board.turn, view)
        choices = candidates_of(view, alike)
        if count(choices) > 1:
            return player
        make_move(table, card_to_play(view, choices, lowest(choices), alike))
    return NOBODY


@kernel.rows
def advance(i: int, tables: TableRows, players: Ints, alikes: Ints, waiting: Ints) -> None:
    waiting[i] = _next_player(tables[i], players[i], alikes)


@kernel.rows
def look(
    i: int,
    which: Ints,
    first: int,
    tables: TableRows,
    idle: TableRows,
    coins: Floats,
    alike: int,
    views: ViewRows,
    choices: Ints,
    numbers: Ints,
    seats: Ints,
    coin: Floats,
) -> None:
    """Fill row `first + i`. Where `which` is -1, it is of `idle[0]`, which is no real hand."""
    table, row = tables[which[i]] if which[i] >= 0 else idle[0], first + i
    see(table, table.board.turn, views[row])
    choices[row] = candidates_of(views[row], alike)
    numbers[row], seats[row] = which[i], table.board.turn
    coin[row] = coins[which[i], table.board.turn]


@kernel.rows
def move(
    i: int,
    which: Ints,
    first: int,
    logits: Floats,
    sample: bool,
    tables: TableRows,
    players: Ints,
    alikes: Ints,
    waiting: Ints,
    views: ViewRows,
    choices: Ints,
    cards: Ints,
    log_chances: Floats,
    held: Ints,
    passed: Ints,
) -> None:
    """Choose by the logits, note the choice and the hidden cards, and play on to the next one."""
    index = which[i]
    if index < 0:
        return
    table, row, alike = tables[index], first + i, alikes[waiting[index] - CALLER]
    if sample:
        cards[row], log_chances[row] = draw_candidate(logits[i], choices[row], move_seed(table))
    else:
        cards[row] = best_card(logits[i], choices[row])
    for seat in range(MAX_SEATS):
        held[row, seat], passed[row, seat] = table.hands[seat], table.passed[seat]
    make_move(table, card_to_play(views[row], choices[row], cards[row], alike))
    waiting[index] = _next_player(table, players[index], alikes)


@kernel.rows
def mark_heuristic_card(i: int, views: ViewRows, logits: Floats) -> None:
    logits[i, heuristic_card(views[i])] = 1


@kernel.rows
def settle(
    i: int, tables: TableRows, match_games: Ints, results: Ints, match_points: float, paid: Floats
) -> None:
    """Fill the zeroed `paid[i, seat]` with the hand's reward, and then its outcomes.

    The reward is the margin in points. In mid-match it is the change in the chance to win, and the
    margin still counts with the weight `match_points`.
    """
    table, changes = tables[i], _by_seat()
    midmatch = table.board.hand_number > 0
    if midmatch:
        write_match_values(table, results[match_games[i]], _SIMULATIONS, changes)
    for seat in range(table.rules.players):
        points = hand_value(table, seat)
        paid[i, seat, 0] = changes[seat] + match_points * points if midmatch else points
        _write_outcomes(table.rules, table.board, seat, paid[i, seat])


@kernel
def _write_outcomes(rules: Row, board: Row, seat: int, paid: Floats) -> None:
    """The parts of a result that a network foresees, each scaled roughly by how much it matters.

    They are its side's moon, another's, and otherwise its taking Q♠ and its share of the other
    penalties.
    """
    side, others = side_of(rules, seat), rules.penalty_cards & ~QUEEN
    taken = taken_by_side(rules, board, side)
    if board.shooter == side:
        paid[1] = 3.0
    elif board.shooter >= 0:
        paid[2] = 1.5
    else:
        paid[3] = 1.5 * (taken & rules.penalty_cards & QUEEN != 0)
        paid[4] = 3.25 * count(taken & others) / max(count(others), 1)
