"""How often agents miss a move that any player would make: python -m benchmarks.plain AGENT...

In each position, the seat is last to play to a trick in the first half of a hand.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hearts_env import Batch, Rules, SeatView, Views, load_agent
from hearts_env.cards import QUEEN_OF_SPADES

from .common import GAMES, print_table

Position = tuple[SeatView, set[int]]  # A view, and its right cards.


def plain_moves(view: SeatView) -> Iterator[tuple[str, set[int]]]:
    rules, cards = view.rules, [card for _, card in view.trick]
    led = cards[0] // 13
    best, leader = max((card, seat) for seat, card in view.trick if card // 13 == led)
    if (leader - view.seat) % rules.sides == 0:  # A partner is winning.
        return
    winners = {card for card in view.legal if card // 13 == led and card > best}
    ducks, points = set(view.legal) - winners, [rules.points[card] for card in cards]
    if min(points) < 0 and max(points) <= 0:
        yield "Win a clean trick that holds J♦", winners
    # Until two sides have taken points, a moon can be a reason for any card.
    if sum(taken > 0 for taken in view.hand_points[: rules.sides]) < 2 or min(points) < 0:
        return
    if QUEEN_OF_SPADES in cards:
        yield "Duck a trick that holds Q♠", ducks
    elif QUEEN_OF_SPADES in winners:
        yield "Do not win a trick with Q♠", set(view.legal) - {QUEEN_OF_SPADES}
    elif QUEEN_OF_SPADES in ducks and led == QUEEN_OF_SPADES // 13:
        yield "Drop Q♠ under a higher spade", {QUEEN_OF_SPADES}


def positions(games: Sequence[Rules], hands: int, seed: int) -> dict[str, list[Position]]:
    """By kind, from `hands` hands of each game, in which one card in three is drawn at random."""
    found, random = defaultdict(list), np.random.default_rng(seed)
    for rules in games:
        batch = Batch(rules, hands, seed, episode="hand", purpose="evaluation")
        while len((views := batch.views())[0].plays) < rules.players * (rules.hand_size // 2):
            for view in views:
                if len(view.trick) == rules.players - 1:
                    for kind, right in plain_moves(view):
                        if right and right != set(view.legal):
                            found[kind].append((view, right))
            careless = random.random(hands) < 1 / 3
            batch.step(np.where(careless, batch.act("random"), batch.act("heuristic")))
    return found


def misses(act_batch: Callable[..., np.ndarray], plain: list[Position]) -> int:
    cards = act_batch(Views.of(*(view for view, _ in plain)), np.arange(len(plain))).tolist()
    return sum(card not in right for card, (_, right) in zip(cards, plain, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", metavar="AGENT")
    parser.add_argument("--hands", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    agents = [load_agent(name) for name in args.agents]
    rows = (
        [kind, f"{len(plain):,}", *(misses(agent.act_batch, plain) for agent in agents)]
        for kind, plain in sorted(positions(GAMES, args.hands, args.seed).items())
    )
    print_table(["Plain move", "Positions", *(f"Missed by `{name}`" for name in args.agents)], rows)
