"""`stranger-v0` is a crowd of players for training: each seat has a new style in every hand.

docs/strong.md gives the reasons. Its play is frozen, since a shipped agent's recipe names it.
"""

from pathlib import Path

from .. import policy
from ..core.bits import side_of
from ..core.chance import draw_fraction
from ..core.jit import Compiler
from ..core.knowledge import moon_side
from ..core.layout import Floats, Ints, ViewRows
from ..game.views import Views, rows_of
from ..policy.choosing import draw_cards
from ..policy.others import add_style
from .trained import CandidateAgent, pretrained_v0

kernel = Compiler([*policy.SOURCES, Path(__file__)])
_WEIGHTS, _MOST_BONUS = (0.1, 0.6), 3.0
_ALERT_WEIGHT = 1.0


class StrangerAgent(CandidateAgent):
    """Blends the network with the heuristic, but heeds the network once a moon is near."""

    def __init__(self) -> None:
        super().__init__()
        self.basis = pretrained_v0()
        self.network = self.basis.network

    def _decide(self, views: Views, choices: Ints, seeds: Ints) -> Ints:
        logits, _ = self.network.predict(rows_of(views), choices)
        add_styles(rows_of(views), choices, logits)
        return draw_cards(logits, choices, seeds)


@kernel.rows
def add_styles(i: int, views: ViewRows, choices: Ints, logits: Floats) -> None:
    """A style follows from the dealt hand, which never changes, and which no other seat sees."""
    view, (least, most) = views[i], _WEIGHTS
    weight = least * (most / least) ** draw_fraction(view.dealt, -1)
    shooter = moon_side(view.rules, view.board)
    if shooter >= 0 and shooter != side_of(view.rules, view.seat):
        taken = view.board.hand_points[shooter]
        if taken >= draw_fraction(view.dealt, -3) * 0.5 * view.rules.penalty_total:
            weight = _ALERT_WEIGHT
    add_style(view, choices[i], weight, _MOST_BONUS * draw_fraction(view.dealt, -2), logits[i])
