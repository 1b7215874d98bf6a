"""A setting's margin over the reference, at each number of hands that all its runs passed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..evaluation import Evaluation
from ..evaluation.intervals import Estimate, Values, estimate
from .groups import Group, Run


@dataclass(frozen=True, eq=False)
class Curve:
    """One run's checkpoints against the reference."""

    run: Run
    seed: int | None
    hands: list[int]
    margins: Values  # [checkpoint, deal]

    def at(self, hands: int) -> Values:
        """Each deal's margin, on a straight line between the nearest two checkpoints."""
        return (
            np.array([np.interp(hands, self.hands, row) for row in np.eye(len(self.hands))])
            @ self.margins
        )


@dataclass(frozen=True, eq=False)
class Strength:
    group: Group
    curves: Sequence[Curve]  # Of the runs that have a checkpoint.
    final: Evaluation  # Their last checkpoints against the reference.

    @property
    def hands(self) -> float:
        return float(np.mean([curve.hands[-1] for curve in self.curves]))

    @cached_property
    def band(self) -> Mapping[int, Estimate]:
        """The mean over seeds, with its interval over seeds and deals, by hands trained."""
        first = max(curve.hands[0] for curve in self.curves)
        last = min(curve.hands[-1] for curve in self.curves)
        points = {hands for curve in self.curves for hands in curve.hands if first <= hands <= last}
        return {hands: self._estimate(hands) for hands in sorted(points)}

    @property
    def is_interpolated(self) -> bool:
        return any(hands not in curve.hands for hands in self.band for curve in self.curves)

    def _estimate(self, hands: int) -> Estimate:
        by_seed: dict[int | None, list[Values]] = {}
        for curve in self.curves:
            by_seed.setdefault(curve.seed, []).append(curve.at(hands))
        table = np.array([np.mean(runs, axis=0) for runs in by_seed.values()])
        return estimate(table.mean(axis=0), table.mean(axis=1))
