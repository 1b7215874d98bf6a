"""Playing a set of hands to their end, and keeping the learner's decisions."""

from dataclasses import dataclass

import numpy as np

from hearts_env.agents.lineup import Lineup
from hearts_env.core.layout import VIEW, Floats, Ints, Rows
from hearts_env.rules.options import MAX_SEATS

from ..kernels.decisions import cards_to_play, draw_cards, next_decisions
from ..networks.base import Predictor
from ..networks.in_torch import Positions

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
    held: Ints  # `[decision, seat]`: the hidden cards, which are labels and never a policy's input.
    cards: Ints
    log_chances: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.cards)

    def positions(self, which: Ints) -> Positions:
        return Positions(self.views.take(which), self.choices[which])

    def hands(self, which: Ints) -> Ints:
        """The sets of cards `[decision, place]`, with places leftwards from the seat to act."""
        places, players = np.arange(MAX_SEATS), self.views["rules"]["players"][which, None]
        seats = (self.seats[which, None] + places) % players
        return np.take_along_axis(self.held[which], seats, axis=1) * (places < players)


def play_hands(network: Predictor, lineup: Lineup) -> Decisions:
    """Play the lineup's dealt tables out, with `network` in the caller's seats."""
    tables, rules = lineup.tables, lineup.tables.rows["rules"]
    # Room for every move. The system backs only the part that gets filled.
    moves = rules["players"].astype(np.int64) * (rules["hand_size"] + rules["pass_count"])
    views, filled = np.empty(moves.sum() + 1, VIEW), 0
    none, held = np.zeros(0, np.int64), tables.rows["hands"]
    steps = [(none, none, none, held[none], none, *[np.zeros(0, np.float32)] * 2)]
    alike = network.alike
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
            steps.append((which, seats, choices, held[which], cards, log_chances, values))
            tables.move(which, cards_to_play(seen, choices, cards, alike))
            filled += len(which)
    return Decisions(views[:filled], *map(np.concatenate, zip(*steps, strict=True)))
