"""Compare four-player hands with OpenSpiel, move for move, under all 256 settings of its flags.

python -m tests.engine.openspiel_check 200000
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
import pyspiel

from hearts_env import Batch, Rules

FLAGS = (
    "pass_cards",
    "no_pts_on_first_trick",
    "can_lead_any_club",
    "jd_bonus",
    "avoid_all_tricks_bonus",
    "must_break_hearts",
    "qs_breaks_hearts",
    "can_lead_hearts_instead_of_qs",
)
SETTINGS = [dict(zip(FLAGS, on, strict=True)) for on in product((False, True), repeat=len(FLAGS))]
THEIR_CARD = [card % 13 * 4 + card // 13 for card in range(52)]
THEIR_BITS = 1 << np.array(THEIR_CARD, np.int64)
BITS = [1 << action for action in range(52)]
TABLES_AT_ONCE = 16 * len(SETTINGS)


def our_rules(flags):
    return Rules(
        pass_count=3 if flags["pass_cards"] else 0,
        first_trick_safe=flags["no_pts_on_first_trick"],
        opening_lead="any_club" if flags["can_lead_any_club"] else "lowest_club",
        card_points={"JD": -10} if flags["jd_bonus"] else {},
        no_trick_bonus=-5 if flags["avoid_all_tricks_bonus"] else 0,
        must_break_hearts=flags["must_break_hearts"],
        queen_breaks_hearts=flags["qs_breaks_hearts"],
        lead_hearts_over_queen=flags["can_lead_hearts_instead_of_qs"],
    )


def play_ours(batch, rng):
    """Finish every table; return each one's list of (seat, legal set, card), in their numbering.

    A third of the tables play at random. At a third, seat 0 plays high and the rest low, for moons.
    At the last third, all cling to their penalty cards, for leaders who hold nothing else.
    """
    style, cards = np.arange(len(batch))[:, None] % 3, np.arange(52)
    clinging = -2.0 * (style == 2) * ((cards // 13 == 2) | (cards == 49))
    steps = []
    while not batch.done.all():
        masks, turn = batch.masks(), batch.turn
        height = (style == 1) * np.where(turn[:, None] == 0, 1, -1) * (cards % 13)
        liking = rng.random(masks.shape) + height + clinging
        chosen = np.where(masks, liking, -np.inf).argmax(axis=1)
        steps.append((turn, masks @ THEIR_BITS, np.take(THEIR_CARD, chosen)))
        batch.step(chosen)
    return np.array(steps).transpose(2, 0, 1)


def follow_in_theirs(game, hand, steps):
    """Return how many moves agreed; AssertionError at the first difference."""
    state = game.new_initial_state()
    state.apply_action(hand.pass_offset)
    for one_each in zip(*hand.deal, strict=True):
        for card in one_each:
            state.apply_action(THEIR_CARD[card])
    moves = [step for step in steps if step[0] >= 0]
    for seat, legal, card in moves:
        theirs = state.current_player(), sum(map(BITS.__getitem__, state.legal_actions()))
        assert theirs == (seat, legal), f"{game}: the turn or legal cards differ at\n{state}"
        state.apply_action(card)
    assert state.is_terminal()
    points = tuple(26 - paid for paid in state.returns())
    assert points == hand.points, f"{game}: we score {hand.points}, they score {points}\n{state}"
    return len(moves)


def compare(hands, seed=0, pairs=None):
    """Play `hands` hands, spread evenly over pairs of our rules and their flags."""
    pairs = pairs or [(our_rules(flags), flags) for flags in SETTINGS]
    ours = [rules for rules, _ in pairs]
    theirs = [pyspiel.load_game("hearts", flags) for _, flags in pairs]
    rng, totals = np.random.default_rng(seed), Counter()
    while totals["hands"] < hands:
        size = min(TABLES_AT_ONCE, hands - totals["hands"])
        batch = Batch(ours, size, int(rng.integers(2**62)), episode="hand")
        for table, steps in enumerate(play_ours(batch, rng)):
            (hand,) = batch.record(table).hands
            totals["moves"] += follow_in_theirs(theirs[table % len(pairs)], hand, steps.tolist())
            totals["moons"] += bool(hand.shooters)
        totals["hands"] += size
    return totals


if __name__ == "__main__":
    found = compare(int(sys.argv[1]), seed=1)
    print("No difference in", ", ".join(f"{count:,} {name}" for name, count in found.items()))
