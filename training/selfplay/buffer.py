"""Decisions that are kept from one update to the next."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .decisions import Decisions, joined

if TYPE_CHECKING:
    from ..runs.cluster import Cluster


class Buffer:
    """The newest decisions of all workers, or as a `reservoir` an even sample of all so far.

    Every worker holds the same, so that the leader's checkpoint resumes them all.
    """

    def __init__(self, capacity: int, reservoir: bool, cluster: "Cluster") -> None:
        self._capacity, self._reservoir, self._cluster = capacity, reservoir, cluster
        self.columns: dict[str, Any] = {}
        self.seen = 0

    def __len__(self) -> int:
        return len(self.columns.get("views", ()))

    def add(self, decisions: Decisions) -> None:
        """Every worker must call this equally often."""
        new = joined(self._cluster.gather(decisions))
        # A reservoir that was full stays as large, lest later decisions count for more.
        room = max(0, self._capacity - len(self)) * (len(self) == self.seen)
        if room:
            held = [Decisions(**self.columns)] if self.columns else []
            self.columns = vars(joined([*held, new[:room]]))
        numbers = self.seen + np.arange(len(new))[room:]
        if self._reservoir:
            slots = np.random.default_rng(self.seen).integers(numbers + 1)
        else:
            slots = numbers % max(len(self), 1)
        kept = slots < len(self)
        for name, column in self.columns.items():
            column[slots[kept]] = getattr(new, name)[room:][kept]
        self.seen += len(new)

    def draw(self, count: int, random: np.random.Generator) -> Decisions:
        """With replacement. It gives none while it is empty."""
        rows = random.integers(len(self), size=count) if len(self) else np.zeros(0, np.int64)
        return Decisions(**self.columns)[rows]
