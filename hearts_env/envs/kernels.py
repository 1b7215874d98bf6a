"""Kernels that do in one call what an environment's step would otherwise do in many."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .. import encoding
from ..core.chance import draw_below, draw_card
from ..core.heuristic import heuristic_card
from ..core.jit import Compiler
from ..core.knowledge import see
from ..core.layout import CALLER, GAME_OVER, HAND_OVER, VIEW, Floats, Ints, Row, Rows
from ..core.moves import legal_now, make_move
from ..core.stepping import move_seed, write_mask
from ..encoding.observation import OBSERVATION_SIZE, write_observation

kernel = Compiler([*encoding.SOURCES, Path(__file__)])

_EVERY_CARD = (1 << 52) - 1
_SEAT_DRAW = -100  # A counter of the agents' stream that no move and no agent's seed uses.


@kernel
def _write_totals(table: Row, hand_points: Ints, scores: Ints) -> None:
    for seat in range(table.rules.players):
        hand_points[seat], scores[seat] = table.board.hand_points[seat], table.board.scores[seat]


@kernel
def write_info(
    tables: Rows, seat: int, mask: NDArray[np.int8], hand_points: Ints, scores: Ints
) -> None:
    """One seat's info at the first table."""
    table = tables[0]
    write_mask(legal_now(table) if seat == table.board.turn else 0, mask)
    _write_totals(table, hand_points, scores)


@kernel
def draw_seats(agent_keys: Ints, players: int) -> Ints:
    seats = np.empty(len(agent_keys), np.int64)
    for i in range(len(agent_keys)):
        seats[i] = draw_below(agent_keys[i], _SEAT_DRAW, players)
    return seats


@kernel
def play_simple_agents(tables: Rows, seating: Ints, is_random: NDArray[np.bool_]) -> Ints:
    """What `Lineup` does, when every entrant is `random` or else `heuristic`, in one call.

    It stops at the caller's turn or the hand's end, and returns the tables whose hand it ended.
    """
    ended, found, views = np.empty(len(tables), np.int64), 0, np.empty(1, VIEW)
    for index in range(len(tables)):
        table = tables[index]
        board = table.board
        while board.phase < HAND_OVER and seating[index, board.turn] != CALLER:
            see(table, board.turn, views[0])
            if is_random[seating[index, board.turn]]:
                make_move(table, draw_card(move_seed(table), 0, views[0].legal))
            else:
                make_move(table, heuristic_card(views[0]))
            if board.phase >= HAND_OVER:
                ended[found] = index
                found += 1
    return ended[:found]


@kernel
def write_results(
    tables: Rows,
    seats: Ints,
    owed: Floats,
    observations: Floats,
    masks: NDArray[np.int8],
    hand_points: Ints,
    scores: Ints,
    rewards: NDArray[np.float64],
    terminated: NDArray[np.bool_],
    truncated: NDArray[np.bool_],
) -> None:
    """What the learner at each table gets from a step. Its reward is taken out of `owed`.

    `observations` has no rows if the flat observation is not wanted.
    """
    views = np.empty(1, VIEW)
    for index in range(len(tables)):
        table, seat = tables[index], seats[index]
        see(table, seat, views[0])
        if len(observations):
            observation = observations[index]
            for column in range(OBSERVATION_SIZE):
                observation[column] = 0
            write_observation(views[0], observation)
        over = table.board.phase == GAME_OVER
        write_mask(_EVERY_CARD if over else views[0].legal, masks[index])
        _write_totals(table, hand_points[index], scores[index])
        rewards[index], owed[index, seat] = owed[index, seat], 0
        truncated[index] = table.board.truncated
        terminated[index] = over and not table.board.truncated
