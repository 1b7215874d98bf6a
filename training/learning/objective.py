"""What a training hand is worth to each seat: its points, or its effect on winning the match."""

from collections.abc import Sequence

import numpy as np

from hearts_env import Rules
from hearts_env.core.layout import Floats, Ints
from hearts_env.start import Dealer
from hearts_env.tables import Tables

from ..kernels.decisions import point_rewards
from ..kernels.matches import heuristic_results, set_midmatch_scores, win_chance_changes
from ..policy.checkpoint import POINTS_SCALE

WIN_CHANCE_SCALE = 5.0  # Brings a typical hand's reward to about ±1.

_POOL_HANDS = 4096
_SIMULATIONS = 128


class HandObjective:
    """Each hand starts at 0 points, and pays the other sides' mean points minus one's own."""

    def set_scores(self, tables: Tables, random: np.random.Generator) -> None:
        pass

    def rewards(self, tables: Tables) -> Floats:
        return point_rewards(tables.rows) * np.float32(POINTS_SCALE)


class MatchObjective(HandObjective):
    """A `share` of the hands start in mid-match, and pay the change in the chance of winning."""

    def __init__(self, games: Sequence[Rules], share: float) -> None:
        self._share, self._results = share, [_typical_results(rules) for rules in games]

    def set_scores(self, tables: Tables, random: np.random.Generator) -> None:
        midmatch = random.random(len(tables)) < self._share
        for game, results in enumerate(self._results):
            which = np.flatnonzero(midmatch & (tables.game_index == game))
            set_midmatch_scores(tables.rows, which, results)

    def rewards(self, tables: Tables) -> Floats:
        rewards, midmatch = super().rewards(tables), tables.rows["board"]["hand_number"] > 0
        for game, (rules, results) in enumerate(zip(tables.games, self._results, strict=True)):
            which = np.flatnonzero(midmatch & (tables.game_index == game))
            changes = win_chance_changes(tables.rows, which, results, _SIMULATIONS)
            rewards[which] = changes * WIN_CHANCE_SCALE * rules.players / rules.sides
        return rewards


def _typical_results(rules: Rules) -> Ints:
    tables = Tables([rules], np.zeros(_POOL_HANDS, np.int64), one_hand=True)
    tables.start(tables.everyone, Dealer(0).keys(tables.everyone, tables.game_index))
    return heuristic_results(tables.rows)
