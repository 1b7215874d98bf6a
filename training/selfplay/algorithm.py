"""What an algorithm is written against. docs/algorithms.md describes it for users."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from torch import Tensor

from ..config import algorithm
from .buffer import Buffer
from .decisions import Decisions
from .model import Model
from .thinning import draw_kept, keep_chances

if TYPE_CHECKING:
    from .learner import Learner

# For each decision of a minibatch: its loss, and any figures to log the means of.
Loss = Callable[[Decisions], tuple[Tensor, dict[str, Tensor]]]


class Algorithm:
    """A subclass has its `Settings` and `learn`, and may replace `begin` and `explore`.

    The attributes that it sets are saved with the run, and are the same on every worker.
    """

    class Settings(algorithm.Settings):
        """The keys that all algorithms share."""

    def __init__(self, learner: "Learner") -> None:
        self._learner = learner
        self.begin()

    def begin(self) -> None:
        """Make whatever is kept between updates: copies of the network, buffers or numbers."""

    def explore(self, turns: Decisions) -> tuple[Any, dict[str, Any]]:
        """The logits `[n, 52]` that cards are drawn from, and columns to keep for `learn`."""
        logits, values = self.network.predict(turns)
        return logits, {"values": values}

    def learn(self, decisions: Decisions) -> None:
        """Learn from this worker's share of an update. All workers must `step` equally often."""
        raise NotImplementedError(f"{type(self).__name__} needs a method learn(decisions)")

    @property
    def settings(self) -> Any:
        return self._learner.settings

    @property
    def network(self) -> Model:
        """The agent: this network is what a checkpoint plays."""
        return self._learner.model

    @property
    def random(self) -> np.random.Generator:
        """It follows from the seed, the update and the worker."""
        return self._learner.random

    @property
    def updates(self) -> int:
        """How many came before this one."""
        return self._learner.progress.updates

    def schedule(self, start: float, end: float) -> float:
        """A value that goes from `start` to `end` in a straight line over the budget."""
        return start + (end - start) * self._learner.done

    def buffer(self, capacity: int, reservoir: bool = False) -> Buffer:
        return Buffer(capacity, reservoir, self._learner.cluster)

    def minibatches(
        self, decisions: Decisions, share: float = 1.0, worth: Any = None
    ) -> Iterator[Decisions]:
        """As many as the settings' `epochs` and `minibatches` say, whatever their size.

        Each epoch keeps a `share` of the decisions, by chances that grow with their `worth`. The
        rarely kept get larger `weights`, so that `step` stays unbiased.
        """
        chances = keep_chances(np.ones(len(decisions), "f4") if worth is None else worth, share)
        weighted = decisions.add(weights=share / chances)
        for _ in range(self.settings.epochs):
            for rows in np.array_split(draw_kept(chances, self.random), self.settings.minibatches):
                yield weighted[rows]

    def step(
        self, loss: Loss, batch: Decisions, network: Model | None = None, pace: float = 1.0
    ) -> None:
        """One step of the optimizer on all workers' mean loss, at `pace` times the usual rate.

        `loss` gets the batch with tensors for columns, in slices if it is large.
        """
        self._learner.step(loss, batch, network or self.network, pace)

    def log(self, **figures: float) -> None:
        """Add figures to this update's metrics, as means over the calls and the workers."""
        for name, value in figures.items():
            self._learner.figures.add(name, float(value))
