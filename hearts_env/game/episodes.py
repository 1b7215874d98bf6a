"""Which game each of many tables is dealt next."""

from collections.abc import Sequence

import numpy as np

from ..core.layout import Ints
from ..core.stepping import draws
from .start import Dealer


class Episodes:
    """Each table goes through the episodes of one seed, as `Dealer` numbers them."""

    def __init__(self, tables: int, purpose: str = "training") -> None:
        self._purpose = purpose
        self._streams = np.zeros((2, tables), np.int64)  # Of the deals, and of the agents' draws.
        self._next, self._seeded = np.zeros(tables, np.int64), np.zeros(tables, bool)

    def reseed(self, which: Ints, seed: int | Sequence[int | None] | None) -> None:
        """Take the `seed` of a reset. A list has one for every table, as if each stood alone.

        With no seed, a table goes on with the last that it got. If it never got one, it draws its
        deals now, so that the copies of an environment do not all play the same games.
        """
        if isinstance(seed, Sequence) and not isinstance(seed, str):
            for table in which.tolist():
                if seed[table] is not None:
                    self._begin(np.array([table]), seed[table], numbers=np.zeros(1, np.int64))
            seed = None
        which = which[~self._seeded[which]] if seed is None else which
        if len(which) or seed is not None:
            self._begin(which, seed, numbers=which)

    def _begin(self, which: Ints, seed: int | None, numbers: Ints) -> None:
        for streams, root in zip(self._streams, Dealer(seed, self._purpose).roots, strict=True):
            streams[which] = draws(np.full(len(which), root), numbers)
        self._next[which], self._seeded[which] = 0, seed is not None

    def next_keys(self, which: Ints) -> tuple[Ints, Ints]:
        """The deal keys and the agent keys of these tables' next games."""
        episodes = self._next[which]
        self._next[which] += 1
        return draws(self._streams[0, which], episodes), draws(self._streams[1, which], episodes)
