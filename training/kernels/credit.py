"""What a finished hand, and each decision in it, was worth."""

import numpy as np

from hearts_env.core.layout import Floats, Ints, Rows
from hearts_env.core.scoring import relative_reward
from hearts_env.rules.options import MAX_SEATS

from . import kernel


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
