"""Replaying a guessed deal, to see how well it explains what the other seats have played."""

import numpy as np
from numpy.typing import NDArray

from hearts_env.core.bits import count, lowest
from hearts_env.core.dealing import start_hand
from hearts_env.core.knowledge import see
from hearts_env.core.layout import PASSING, Ints, Rows
from hearts_env.core.moves import make_move

from . import kernel
from .decisions import candidates_of


@kernel
def take_back(tables: Rows, tricks: int) -> None:
    """Take back as many plays as make so many tricks, but no passes."""
    for table in tables:
        if table.board.phase == PASSING:
            continue
        passed, cards = table.passed.copy(), table.board.play_cards.copy()
        kept = max(0, table.board.play_count - tricks * table.rules.players)
        start_hand(table)
        while table.board.phase == PASSING:
            make_move(table, lowest(passed[table.board.turn] & table.hands[table.board.turn]))
        for card in cards[:kept]:
            make_move(table, np.int64(card))  # type: ignore[arg-type]


@kernel
def next_plays(
    replays: Rows, tables: Rows, viewers: Ints, alike: int, views: Rows, fits: NDArray[np.float64]
) -> Ints:
    """Replay each table up to and including the next real choice of a seat other than its viewer.

    Fills `views` with what those seats saw, and returns four rows: the tables, the candidates, the
    cards played, and how many were legal. Each play adds to `fits` its log-probability by chance.
    """
    found, waiting = np.empty((4, len(tables)), np.int64), 0
    for index in range(len(tables)):
        replay, board, view = replays[index], tables[index].board, views[waiting]
        while replay.board.play_count < board.play_count:
            card = np.int64(board.play_cards[replay.board.play_count])
            see(replay, replay.board.turn, view)
            make_move(replay, card)  # type: ignore[arg-type]
            if view.seat != viewers[index]:
                fits[index] -= np.log(count(view.legal))
                choices = candidates_of(view, alike)
                if count(choices) > 1:
                    found[0, waiting], found[1, waiting] = index, choices
                    found[2, waiting], found[3, waiting] = card, count(view.legal)
                    waiting += 1
                    break
    return found[:, :waiting].copy()
