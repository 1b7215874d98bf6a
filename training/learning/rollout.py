"""Playing a set of hands to their end, and keeping the learner's decisions."""

from dataclasses import dataclass

import numpy as np

from hearts_env.agents.lineup import Lineup
from hearts_env.core.layout import VIEW, Floats, Ints

from ..kernels.decisions import draw_cards, next_decisions
from ..networks.inputs import Inputs
from ..networks.network import Network, predict


@dataclass(frozen=True)
class Decisions:
    """The learner's choices, each table's in playing order. Forced moves are left out."""

    inputs: Inputs
    tables: Ints
    seats: Ints
    cards: Ints
    log_chances: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.cards)


def play_hands(network: Network, lineup: Lineup) -> Decisions | None:
    """Play the lineup's dealt tables out, with `network` in the caller's seats.

    None in the rare case that it never had a choice.
    """
    tables, views = lineup.tables, np.empty(len(lineup.tables), VIEW)
    inputs, steps = [], []
    network.eval()
    lineup.begin(tables.everyone)
    while True:
        lineup.play()
        which, seats, choices, seeds = next_decisions(
            tables.rows, lineup.seating, network.merges_alike, views
        )
        if len(which):
            seen, logits, values = predict(network, views[: len(which)], choices)
            cards, log_chances = draw_cards(logits, choices, seeds)
            tables.move(which, cards)
            inputs.append(seen)
            steps.append((which, seats, cards, log_chances, values))
        elif tables.over.all():
            break
    if not steps:
        return None
    return Decisions(Inputs.join(inputs), *map(np.concatenate, zip(*steps, strict=True)))
