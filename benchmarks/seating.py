"""How much duplicate seating narrows an interval: python -m benchmarks.seating [AGENT...]

Each agent meets the next.
"""

import sys
from itertools import pairwise

import numpy as np

from hearts_env import Batch, load_agent
from training import evaluate

from .common import print_table

DEALS = 2000


def plain_margins(agent: str, opponent: str, seatings: tuple[str, ...], hands: int) -> np.ndarray:
    """The same seatings in turn, but with fresh cards for every hand."""
    batch = Batch("hearts", hands, seed=0, episode="hand", purpose="evaluation")
    ours = np.resize([[seat == "A" for seat in seating] for seating in seatings], (hands, 4))
    players, dice = (load_agent(opponent), load_agent(agent)), np.random.default_rng(0)
    while not batch.done.all():
        cards, views, turn = np.zeros(hands, np.int64), batch.views(), batch.turn
        for side, player in enumerate(players):
            tables = np.flatnonzero(~batch.done & (ours[np.arange(hands), turn] == side))
            if len(tables):
                waiting = views[tables]
                cards[tables] = player.act_batch(waiting, dice.integers(2**63, size=len(tables)))
        batch.step(cards)
    return (batch.scores * np.where(ours, -0.5, 0.5)).sum(axis=1)


def row(agent: str, opponent: str) -> list[str]:
    result = evaluate(agent, opponent, rules="hearts", deals=DEALS)
    duplicate = result.high - result.margin
    plain = 1.96 * plain_margins(agent, opponent, result.seatings, result.hands).std(ddof=1)
    plain /= result.hands**0.5
    figures = [f"± {plain:.3f}", f"± {duplicate:.3f}", f"{(plain / duplicate) ** 2:.1f}×"]
    return [f"`{agent}`, `{opponent}`", f"{result.hands:,}", *figures]


if __name__ == "__main__":
    pairs = pairwise(sys.argv[1:] or ["pretrained", "heuristic", "random"])
    header = ["Agents", "Hands", "Fresh cards", "Duplicate", "Hands saved"]
    print_table(header, (row(*pair) for pair in pairs))
