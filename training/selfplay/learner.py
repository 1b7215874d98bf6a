"""One worker's learner: play a share of the hands, then learn from all workers' together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from hearts_env.core.layout import Ints

from ..config import Config
from ..config.schema import GameConfig
from ..errors import TrainingError
from ..networks.in_torch import as_arrays, as_tensors
from ..policy.checkpoint import Checkpoint, Metadata, Progress, prefixed
from .hardware import keep_freed_memory
from .hooks import own_losses
from .model import Model
from .ppo import DIAGNOSTICS, Targets, explained_variance, ppo_loss
from .rollout import Decisions
from .self_play import SelfPlay
from .thinning import draw_kept

if TYPE_CHECKING:
    from ..runs.cluster import Cluster

PHASES = ("play", "learn", "sync", "monitor", "save")
_SLICE = 8192  # The most decisions whose activations are held at once.


class Learner:
    """Every random draw follows from the seed, the update and the rank, so none is saved."""

    def __init__(self, config: Config, cluster: "Cluster") -> None:
        keep_freed_memory()
        self.config, self._cluster = config, cluster
        self.progress = Progress(seconds=dict.fromkeys(("total", *PHASES), 0.0))
        self.model = Model(config, cluster)
        self._games = SelfPlay(config, self.model.working)
        self._diagnostics = np.zeros(len(DIAGNOSTICS))
        self._guess_costs: list[float] = []

    def update(self, hands: int, done: float) -> dict[str, float]:
        """Learn from `hands` more hands in all, `done` of the way through the budget."""
        ppo, progress, cluster, model = self.config.ppo, self.progress, self._cluster, self.model
        random = np.random.default_rng([self.config.seed, progress.updates, cluster.rank])
        model.seed(int(random.integers(2**63)))
        learning_rate = ppo.learning_rate * (1 - done)
        entropy_weight = ppo.entropy + (ppo.final_entropy - ppo.entropy) * done

        with progress.timing("play"):
            numbers = progress.hands + np.array(cluster.share(hands), np.int64)
            decisions, targets, moons = self._games.play(numbers, random)

        self._diagnostics, self._guess_costs = np.zeros(len(DIAGNOSTICS)), []
        for _ in range(ppo.epochs):
            kept = draw_kept(targets.keep_chances.numpy(), random)
            # Workers differ in their decisions, but must agree on the number of exchanges.
            for chosen in np.array_split(kept, ppo.minibatches):
                with progress.timing("learn"):
                    losses = self._losses(decisions, targets, chosen, random, entropy_weight)
                    gradient = model.gradient(losses)
                with progress.timing("sync"):
                    gradient = cluster.add_up(gradient)
                with progress.timing("learn"):
                    if not model.step(gradient, learning_rate):
                        raise TrainingError(f"the loss turned NaN in update {progress.updates + 1}")

        with progress.timing("sync"):
            count = len(decisions)
            explained = count and explained_variance(decisions.values, targets.returns.numpy())
            sums = torch.tensor(
                [count, moons, *self._diagnostics, explained * count], dtype=torch.double
            )
            count, moons, *totals = cluster.add_up(sums).tolist()
            model.follow_leader()
        progress.updates += 1
        progress.hands += hands
        progress.decisions += int(count)
        self._games.league.remember(progress.updates)
        averaged = zip((*DIAGNOSTICS, "explained_variance"), totals, strict=True)
        metrics = {name: total / max(count, 1) for name, total in averaged}
        metrics |= {"moon_rate": moons / hands, "learning_rate": learning_rate}
        if self._guess_costs:  # This worker's share tells enough.
            metrics["guess_loss"] = float(np.mean(self._guess_costs))
        return metrics

    def _losses(
        self,
        decisions: Decisions,
        targets: Targets,
        chosen: Ints,
        random: np.random.Generator,
        entropy_weight: float = 0.0,
    ) -> Iterator[Tensor]:
        """One minibatch's loss, in slices that add up to it. Notes its diagnostics as it goes."""
        ppo, network = self.config.ppo, self.model.working.train()
        for start in range(0, len(chosen), _SLICE):
            part = chosen[start : start + _SLICE]
            if ppo.trains != "guess":
                logits, values, shared = network(decisions.positions(part))
                wanted = targets.take(part, self.model.device)
                loss, found = ppo_loss(logits, values, wanted, ppo, entropy_weight)
                loss = loss + own_losses(network, shared, decisions, part, wanted, ppo)
                scaled = found.cpu().numpy() * len(part) / (ppo.epochs * ppo.decision_share)
                self._diagnostics += scaled
                yield loss * (len(part) / len(chosen))
            if ppo.trains != "policy" and network.guesses:
                # Which decisions are kept depends on the hidden cards, so the guess draws its own.
                part = random.integers(len(decisions), size=len(part))
                loss, cost = network.guess_loss(decisions.views.take(part), decisions.hands(part))
                self._guess_costs.append(cost)
                yield loss * (len(part) / len(chosen))

    def warm_up(self) -> None:
        """Compile, and try the user's code, without learning anything."""
        numbers, random = self.progress.hands + np.arange(8), np.random.default_rng(0)
        decisions, targets, _ = self._games.play(numbers, random)
        # A user's network may change its buffers as it learns, as batch normalisation does.
        before = as_arrays(self.model.working.state_dict())
        self.model.gradient(self._losses(decisions, targets, np.arange(len(decisions)), random))
        self.model.working.load(before)

    def start_from(self, checkpoint: Checkpoint) -> None:
        """Take another run's weights, and nothing else of it."""
        self.model.load(checkpoint, resuming=False)
        self._games.league.load_state({})

    def restore(self, checkpoint: Checkpoint) -> None:
        self.model.load(checkpoint, resuming=True)
        self._games.league.load_state(as_tensors(checkpoint.group("snapshots")))
        self.progress = checkpoint.metadata.progress.model_copy(deep=True)

    def checkpoint(self) -> Checkpoint:
        config = self.config
        metadata = Metadata(
            encoding=self.model.exact.encoding,
            network=config.network,
            games=[GameConfig.model_validate(rules.to_dict()) for rules in config.rules],
            objective=config.objective,
            seed=config.seed,
            progress=self.progress,
        )
        snapshots = prefixed("snapshots", self._games.league.state())
        return Checkpoint(metadata, as_arrays(self.model.state() | snapshots))
