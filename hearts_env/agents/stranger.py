"""`stranger-v0` is a crowd of players for training: each seat has a new style in every hand.

docs/strong.md gives the reasons. Its play is frozen, since a shipped agent's recipe names it.
"""

from pathlib import Path

import numpy as np

from ..core.bits import side_of
from ..core.chance import draw_fraction
from ..core.jit import Compiler
from ..core.knowledge import moon_side
from ..core.layout import Doubles, Ints, Rows
from ..game.views import Views, rows_of
from ..policy.others import Others
from .trained import CandidateAgent, pretrained_v0

kernel = Compiler([Path(__file__)])
_WEIGHTS, _MOST_BONUS = (0.1, 0.6), 3.0
_ALERT_WEIGHT = 1.0


class StrangerAgent(CandidateAgent):
    """Blends the network with the heuristic, but heeds the network once a moon is near."""

    def __init__(self) -> None:
        super().__init__()
        self.network = pretrained_v0().network
        self._others = Others(self.network, styles=((_WEIGHTS[1], _MOST_BONUS),))

    def _decide(self, views: Views, choices: Ints, seeds: Ints) -> Ints:
        return self._others.play(rows_of(views), choices, _styles(rows_of(views)), seeds)


@kernel
def _styles(views: Rows) -> Doubles:
    """They follow from the dealt hand, which never changes, and which no other seat sees."""
    styles = np.empty((len(views), 2))
    for i in range(len(views)):
        view, (least, most) = views[i], _WEIGHTS
        styles[i, 0] = least * (most / least) ** draw_fraction(view.dealt, -1)
        styles[i, 1] = _MOST_BONUS * draw_fraction(view.dealt, -2)
        shooter = moon_side(view.rules, view.board)
        if shooter >= 0 and shooter != side_of(view.rules, view.seat):
            taken = view.board.hand_points[shooter]
            if taken >= draw_fraction(view.dealt, -3) * 0.5 * view.rules.penalty_total:
                styles[i, 0] = _ALERT_WEIGHT
    return styles
