"""What an algorithm is written against. docs/algorithms.md describes it for users."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from hearts_env import Rules

from ..config import algorithm
from ..decisions import Decisions
from ..replay import ROUND
from ..tensors import send
from .buffer import Buffer
from .losses import Loss
from .model import Model

if TYPE_CHECKING:
    from .learner import Learner

_FITTING_ROUNDS = 4
_STEADY_ROWS = 4 * ROUND  # So that the quarter from which a guess learns is round too.


class Algorithm:
    """A subclass has its `Settings` and `learn`, and may replace `begin`, `opponents`, `explore`.

    The attributes that it sets are saved with the run, and are the same on every worker.
    """

    class Settings(algorithm.Settings):
        """The keys that all algorithms share."""

    # Whether its result is the network's mixed policy, and not only the likeliest card.
    mixes: ClassVar[bool] = True

    def __init__(self, learner: "Learner") -> None:
        self._learner = learner
        self.begin()

    def begin(self) -> None:
        """Make whatever is kept between updates: copies of the network, buffers or numbers."""

    def opponents(self) -> Mapping[Any, float] | None:
        """Networks, agents or names for this update's other seats, each with its weight."""
        return None

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        """The logits `[n, 52]` that cards are drawn from, and columns to keep for `learn`."""
        logits, values, forecasts = self.network.judge(turns)
        kept = {"forecasts": forecasts} if self.network.exact.forecasts else {}
        return logits, {"values": values, **kept}

    def learn(self, decisions: Decisions) -> None:
        """Learn from this worker's share of an update. All workers must `step` equally often."""
        raise NotImplementedError(f"{type(self).__name__} needs a method learn(decisions)")

    @property
    def settings(self) -> Any:
        return self._learner.settings

    @property
    def rules(self) -> tuple[Rules, ...]:
        """The run's games."""
        return self._learner.games.rules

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

    def new_network(self) -> Model:
        """One of the run's shape, with fresh weights that are the same on every worker."""
        return self._learner.new_model()

    def buffer(self, capacity: int, reservoir: bool = False) -> Buffer:
        return Buffer(capacity, reservoir, self._learner.cluster, self.rules)

    def measure(self, player: Any, against: Any, deals: int = 1000) -> float:
        """The margin in points a hand of one side's `player`, with `against` in all other seats.

        All calls of one update share their deals. Every worker must call it equally often.
        """
        return self._learner.measure(player, against, deals)

    def minibatches(
        self, decisions: Decisions, share: float = 1.0, worth: Any = None
    ) -> Iterator[Decisions]:
        """As many as the settings' `epochs` and `minibatches` say, whatever their size.

        Each epoch keeps a `share` of the decisions, by chances that grow with their `worth`. The
        rarely kept get larger `weights`, so that `step` stays unbiased.
        """
        size, device = len(decisions), decisions.views.device
        kept, chances = math.ceil(share * size), torch.ones(size, device=device)
        if thinned := kept < size:
            chances = keep_chances(chances if worth is None else send(worth, device), share)
            # A GPU replays the launches of a size that it has met.
            step = _STEADY_ROWS * self.settings.minibatches
            if device.type != "cpu" and kept >= 4 * step:
                kept = step * round(kept / step)
        weighted, marks = (
            decisions.add(weights=chances.mean() / chances),
            chances.double().cumsum(0),
        )
        for _ in range(self.settings.epochs):
            rows = send(self.random.permutation(kept), device)
            if thinned:  # Evenly spaced draws, whose number the host knows without waiting.
                spots = (rows.double() + self.random.random()) * (marks[-1] / kept)
                rows = torch.searchsorted(marks, spots).clamp(max=size - 1)
            for part in rows.tensor_split(self.settings.minibatches):
                yield weighted[part]

    def step(
        self,
        loss: Loss,
        batch: Decisions,
        network: Model | nn.Module | None = None,
        pace: float = 1.0,
    ) -> None:
        """One step of the optimizer on all workers' mean loss, at `pace` times the usual rate.

        `network` may be any torch module. For a `Model`, `loss` gets a large batch in slices.
        """
        self._learner.step(loss, batch, self.network if network is None else network, pace)

    def log(self, **figures: Tensor | float) -> None:
        """Add figures to this update's metrics, as means over the calls and the workers."""
        for name, value in figures.items():
            number = value.detach().clone() if isinstance(value, Tensor) else float(value)
            self._learner.figures.add(name, number)


def keep_chances(worth: Tensor, share: float) -> Tensor:
    """Each decision's chance of being kept: at most 1, and about `share` on average."""
    chances = worth * (share / worth.mean())
    for _ in range(_FITTING_ROUNDS):  # What a chance has above 1 is shared out among the others.
        chances = chances * (share / chances.clamp(max=1).mean())
    return chances.clamp(max=1)
