"""Playing a set of hands to their end, and keeping the learner's decisions."""

from dataclasses import dataclass

import numpy as np

from hearts_env.agents.lineup import Lineup
from hearts_env.core.layout import VIEW, Floats, Ints, Rows

from ..kernels.decisions import cards_to_play, draw_cards, next_decisions
from ..networks.in_torch import Network, Positions

_SLICE = 4096  # The most views that the network takes at once.


@dataclass(frozen=True)
class Decisions:
    """The learner's choices, each table's in playing order. Forced moves are left out.

    Views are a tenth of the size of the network's inputs, which each minibatch works out again.
    """

    views: Rows
    tables: Ints
    seats: Ints
    choices: Ints
    cards: Ints
    log_chances: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.cards)

    def positions(self, which: Ints) -> Positions:
        return Positions(self.views.take(which), self.choices[which])


def play_hands(network: Network, lineup: Lineup) -> Decisions:
    """Play the lineup's dealt tables out, with `network` in the caller's seats."""
    tables, rules = lineup.tables, lineup.tables.rows["rules"]
    # Room for every move. The system backs only the part that gets filled.
    moves = rules["players"].astype(np.int64) * (rules["hand_size"] + rules["pass_count"])
    views, filled = np.empty(moves.sum() + 1, VIEW), 0
    steps = [(*[np.zeros(0, np.int64)] * 4, *[np.zeros(0, np.float32)] * 2)]
    alike = network.eval().alike
    lineup.begin(tables.everyone)
    while not tables.over.all():
        lineup.play()
        waiting = next_decisions(
            tables.rows, tables.everyone, lineup.seating, alike, views[filled:]
        )
        for start in range(0, waiting.shape[1], _SLICE):
            which, seats, choices, seeds = waiting[:, start : start + _SLICE]
            seen = views[filled : filled + len(which)]
            logits, values = network.predict(seen, choices)
            cards, log_chances = draw_cards(logits, choices, seeds)
            tables.move(which, cards_to_play(seen, choices, cards, alike))
            steps.append((which, seats, choices, cards, log_chances, values))
            filled += len(which)
    return Decisions(views[:filled], *map(np.concatenate, zip(*steps, strict=True)))
