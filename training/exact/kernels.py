"""The two loops over tables that the engine's own kernels do not offer."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hearts_env.core.bits import lowest
from hearts_env.core.dealing import start_hand
from hearts_env.core.jit import Compiler
from hearts_env.core.layout import HAND_OVER, Ints, Rows
from hearts_env.core.moves import legal_now, make_move

kernel = Compiler([Path(__file__)])


@kernel
def deal_out(tables: Rows, deals: Ints, cycle_position: int) -> None:
    """Start a single hand at each blank table, with the card sets `deals[table, seat]`."""
    for i in range(len(tables)):
        table = tables[i]
        board = table.board
        board.one_hand, board.cycle_position, board.shooter = True, cycle_position, -1
        for seat in range(table.rules.players):
            table.dealt[seat] = deals[i, seat]
        start_hand(table)


@kernel
def play_last_trick(tables: Rows, margins: NDArray[np.float64]) -> None:
    """Finish each hand, and set `margins[table, seat]`: the others' mean points minus its own."""
    for i in range(len(tables)):
        table, total = tables[i], 0
        players, points = table.rules.players, table.board.last_points
        while table.board.phase < HAND_OVER:
            make_move(table, lowest(legal_now(table)))
        for seat in range(players):
            total += points[seat]
        for seat in range(players):
            margins[i, seat] = (total - points[seat]) / (players - 1) - points[seat]
