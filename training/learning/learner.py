"""One worker's learner: play a share of the hands, then learn from all workers' together."""

import copy
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from hearts_env.agents.imports import import_reference
from hearts_env.errors import InputError
from hearts_env.start import Dealer
from hearts_env.tables import Tables

from ..config import Config
from ..config.schema import GameConfig
from ..errors import TrainingError
from ..networks.network import CardScorer, build_network
from ..policy.checkpoint import Checkpoint, Metadata, Progress, prefixed
from .hardware import choose_device, choose_precision, keep_freed_memory
from .league import League
from .objective import HandObjective, MatchObjective
from .optimizer import Soap
from .ppo import DIAGNOSTICS, Targets, explained_variance, ppo_loss
from .rollout import Decisions, play_hands
from .shaping import extra_rewards
from .thinning import draw_kept

if TYPE_CHECKING:
    from ..running.cluster import Cluster

PHASES = ("play", "learn", "sync", "monitor", "save")
_WARM_UP_STEPS = 10


class Learner:
    """Every random draw follows from the seed, the update and the rank, so none is saved."""

    def __init__(self, config: Config, cluster: "Cluster", allow: Collection[str]) -> None:
        self.config, self._cluster, self._games = config, cluster, config.rules
        self.progress = Progress(seconds=dict.fromkeys(("total", *PHASES), 0.0))
        self._device = choose_device(config.device, cluster.local_rank)
        keep_freed_memory()
        for_match = config.objective == "match"
        torch.manual_seed(config.seed)
        self.network = build_network(config.network, for_match).to(self._device)
        # Plays and computes gradients, in low precision if that is faster. `network` stays exact.
        self.working = self.network
        if choose_precision(config, self._device) == torch.bfloat16:
            self.working = copy.deepcopy(self.network).bfloat16()
        self._weights = [weight for weight in self.working.parameters() if weight.requires_grad]
        if not self._weights:
            raise InputError(f"network.class {config.network.class_} has no weights to train")
        self._optimizer = Soap(
            self.network, config.ppo.weight_decay, config.ppo.optimizer == "soap"
        )
        self._league = League(config.opponents, self.working, allow)
        self._objective = (
            MatchObjective(self._games, config.match_share) if for_match else HandObjective()
        )
        self._shaping = import_reference(config.shaping) if config.shaping else None
        if config.shaping and not callable(self._shaping):
            raise InputError(f"shaping: {config.shaping} is not a function")
        self._dealer = Dealer(config.seed, "training")
        self._game_chances = np.array(config.game_weights) / sum(config.game_weights)
        self._league.remember(self.working, 0)

    def start_from(self, checkpoint: Checkpoint) -> None:
        """Take another run's weights, and nothing else of it."""
        checkpoint.load_into(self.network)
        if checkpoint.metadata.objective == "hand" and isinstance(self.network, CardScorer):
            self.network.forget_scores()
        self._refresh_working()
        self._league.load_state({})
        self._league.remember(self.working, 0)

    def restore(self, checkpoint: Checkpoint) -> None:
        checkpoint.load_into(self.network)
        self._refresh_working()
        if not self._optimizer.load_state(checkpoint.group("optimizer")):
            raise InputError(f"{checkpoint.source} has no optimizer state that fits this config")
        self._league.load_state(checkpoint.group("snapshots"))
        if not checkpoint.group("snapshots"):
            self._league.remember(self.working, 0)
        self.progress = checkpoint.metadata.progress.model_copy(deep=True)

    def checkpoint(self) -> Checkpoint:
        config = self.config
        metadata = Metadata(
            network=config.network,
            games=[GameConfig.model_validate(rules.to_dict()) for rules in self._games],
            objective=config.objective,
            seed=config.seed,
            progress=self.progress,
        )
        tensors = prefixed("network", self.network.state_dict())
        tensors |= prefixed("optimizer", self._optimizer.state())
        return Checkpoint(metadata, tensors | prefixed("snapshots", self._league.state()))

    @contextmanager
    def timing(self, phase: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.progress.seconds[phase] += time.perf_counter() - began

    def warm_up(self) -> None:
        """Compile, and try the user's code, without learning anything."""
        _, decisions, _ = self._play(range(8), np.random.default_rng(0))
        if decisions:
            with torch.no_grad():
                self.working(decisions.inputs.take(np.arange(1)))

    def update(self, hands: int, done: float) -> dict[str, float]:
        """Learn from `hands` more hands in all, `done` of the way through the budget."""
        ppo, progress, cluster = self.config.ppo, self.progress, self._cluster
        random = np.random.default_rng([self.config.seed, progress.updates, cluster.rank])
        torch.default_generator.manual_seed(int(random.integers(2**63)))
        with self.timing("play"):
            tables, decisions, targets = self._play(cluster.share(hands), random)

        learning_rate = ppo.learning_rate * (1 - done)
        entropy_weight = ppo.entropy + (ppo.final_entropy - ppo.entropy) * done
        count, diagnostics = len(decisions or ()), np.zeros(len(DIAGNOSTICS))
        self.working.train()
        for _ in range(ppo.epochs):
            kept = draw_kept(targets.keep_chances.numpy(), random) if targets else np.arange(0)
            # Workers differ in their decisions, but must agree on the number of exchanges.
            for chosen in np.array_split(kept, ppo.minibatches):
                with self.timing("learn"):
                    gradient, found = self._gradient(decisions, targets, chosen, entropy_weight)
                    diagnostics += found * len(chosen) / (ppo.epochs * ppo.decision_share)
                self._step(gradient, learning_rate)

        explained = 0.0
        if decisions and targets:
            explained = explained_variance(decisions.values, targets.returns.numpy())
        moons = (tables.rows["board"]["shooter"] >= 0).sum()
        with self.timing("sync"):
            sums = torch.tensor(
                [count, moons, explained * count, *diagnostics], dtype=torch.float64
            )
            count, moons, explained, *means = cluster.add_up(sums).tolist()
            # Unlike processors round differently, and would otherwise drift apart.
            cluster.copy_from_leader(self.network.state_dict().values())
        self._refresh_working()
        progress.updates += 1
        progress.hands += hands
        progress.decisions += int(count)
        self._league.remember(self.working, progress.updates)
        averaged = zip((*DIAGNOSTICS, "explained_variance"), (*means, explained), strict=True)
        return {name: total / max(count, 1) for name, total in averaged} | {
            "moon_rate": moons / hands,
            "learning_rate": learning_rate,
        }

    def _play(
        self, share: range, random: np.random.Generator
    ) -> tuple[Tables, Decisions | None, Targets | None]:
        games = random.choice(len(self._games), len(share), p=self._game_chances)
        tables = Tables(self._games, games.astype(np.int64), one_hand=True)
        numbers = self.progress.hands + np.arange(share.start, share.stop)
        tables.start(tables.everyone, self._dealer.keys(numbers, np.zeros_like(numbers)))
        self._objective.set_scores(tables, random)
        decisions = play_hands(self.working, self._league.seat(tables, random))
        if decisions is None:
            return tables, None, None
        extra = np.zeros(len(decisions), np.float32)
        if self._shaping:
            extra = extra_rewards(self._shaping, tables, decisions)
        rewards = self._objective.rewards(tables)
        return tables, decisions, Targets.of(decisions, rewards, extra, self.config.ppo)

    def _gradient(
        self,
        decisions: Decisions | None,
        targets: Targets | None,
        chosen: np.ndarray,
        entropy_weight: float,
    ) -> tuple[Tensor, np.ndarray]:
        """One minibatch's gradient as a flat vector, and its diagnostics."""
        if decisions is None or targets is None or not len(chosen):
            size = sum(weight.numel() for weight in self._weights)
            return torch.zeros(size, device=self._device), np.zeros(len(DIAGNOSTICS))
        logits, values = self.working(decisions.inputs.take(chosen))
        loss, diagnostics = ppo_loss(
            logits, values, targets.take(chosen, self._device), self.config.ppo, entropy_weight
        )
        parts = torch.autograd.grad(loss, self._weights, allow_unused=True, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts]).float(), diagnostics.cpu().numpy()

    def _step(self, gradient: Tensor, learning_rate: float) -> None:
        with self.timing("sync"):
            gradient = self._cluster.add_up(gradient)
        with self.timing("learn"):
            norm = float(gradient.norm()) / self._cluster.size
            if not np.isfinite(norm):
                raise TrainingError(f"the loss turned NaN in update {self.progress.updates + 1}")
            gradient /= self._cluster.size * max(1.0, norm / self.config.ppo.max_grad_norm)
            warmth = min(1.0, (self._optimizer.steps + 1) / _WARM_UP_STEPS)
            self._optimizer.step(gradient, learning_rate * warmth)
            self._refresh_working()

    @torch.no_grad()
    def _refresh_working(self) -> None:
        if self.working is not self.network:
            for low, exact in zip(self._weights, self.network.parameters(), strict=True):
                low.copy_(exact)
