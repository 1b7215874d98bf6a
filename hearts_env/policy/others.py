"""How a look-ahead expects the other seats to play. docs/lookahead.md gives the reasons."""

from dataclasses import dataclass

import numpy as np

from ..core.bits import count, highest, lowest
from ..core.heuristic import heuristic_card
from ..core.layout import Doubles, Floats, Ints, Row, Rows
from . import kernel
from .choosing import alike_cards, draw_cards
from .networks.base import Predictor


@dataclass(frozen=True)
class Others:
    """A style is a weight for the network's logits, and a bonus for the heuristic's card.

    By default there is one, and so the other seats are copies of the network.
    """

    network: Predictor
    styles: tuple[tuple[float, float], ...] = ((1.0, 0.0),)
    firmness: float = 1.0  # A factor on both parts of a style, in play-outs.
    tricks: int = 2  # The latest tricks, whose plays are evidence about the hidden cards.
    slips: float = 0.2  # The share of those plays that may have been random ones.
    overlap: float = 0.0  # The share of the guess that this evidence would count a second time.

    def chances(self, views: Rows, choices: Ints, cards: Ints) -> Doubles:
        """`[view, style]`: how likely each style is to play the view's card."""
        logits = self.network.predict(views, choices)[0]
        return _style_chances(views, choices, logits, np.array(self.styles), cards)

    def play(self, views: Rows, choices: Ints, styles: Doubles, seeds: Ints) -> Ints:
        """A candidate for each view, in that view's style."""
        logits = self.network.predict(views, choices)[0]
        _in_styles(views, choices, np.float32(self.firmness) * styles.astype(np.float32), logits)
        return draw_cards(logits, choices, seeds)


def strangers(network: Predictor) -> Others:
    """A strong player, a middling one, and one that mostly goes by rules of thumb."""
    styles = (0.55, 0.0), (0.2, 0.6), (0.1, 1.9)
    return Others(network, styles, firmness=1.3, tricks=52, slips=0.05, overlap=0.4)


@kernel
def _by_rule(view: Row, choices: int) -> int:
    """The candidate that stands for the heuristic's card: the highest that is not above it."""
    return highest(choices & (2 << heuristic_card(view)) - 1)


@kernel
def add_style(view: Row, choices: int, weight: float, bonus: float, logits: Floats) -> None:
    for card in range(52):
        logits[card] *= np.float32(weight)
    if bonus:
        logits[_by_rule(view, choices)] += np.float32(bonus)


@kernel
def _in_styles(views: Rows, choices: Ints, styles: Floats, logits: Floats) -> None:
    for i in range(len(views)):
        add_style(views[i], choices[i], styles[i, 0], styles[i, 1], logits[i])


@kernel
def _style_chances(
    views: Rows, choices: Ints, logits: Floats, styles: Doubles, cards: Ints
) -> Doubles:
    """`[view, style]`: the chance of the view's card, shared with those that play alike."""
    chances, liking = np.zeros((len(views), len(styles))), np.empty(52)
    for i in range(len(views)):
        by_rule = _by_rule(views[i], choices[i])
        for style in range(len(styles)):
            left, played, sharers = choices[i], 0, 1
            for place in range(count(choices[i])):
                card = lowest(left)
                liking[place] = styles[style, 0] * logits[i, card]
                liking[place] += styles[style, 1] * (card == by_rule)
                alike = alike_cards(views[i].legal, choices[i], card)
                if alike >> cards[i] & 1:
                    played, sharers = place, count(alike)
                left &= left - 1
            total = 0.0
            for place in range(count(choices[i])):
                total += np.exp(liking[place] - liking[played])
            chances[i, style] = 1 / (total * sharers)
    return chances
