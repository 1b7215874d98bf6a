"""One worker's learner: it plays a share of the hands, and lets the algorithm learn from them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from pydantic import ValidationError
from torch import nn

from hearts_env.agents.generators import seed_generators, seeded
from hearts_env.agents.imports import import_reference
from hearts_env.agents.names import resolve
from hearts_env.errors import InputError
from hearts_env.policy.checkpoint import Checkpoint, Metadata, Progress, prefixed
from hearts_env.policy.sections import GameConfig

from ..config import Config
from ..config.algorithm import algorithm_class
from ..decisions import Decisions
from ..errors import TrainingError
from ..evaluation import evaluate
from ..networks.factory import build_network
from ..networks.network import Network
from ..tensors import as_arrays, as_tensors, send
from .algorithm import Algorithm
from .cluster import Cluster
from .device import choose_device, keep_freed_memory
from .figures import Figures
from .league import FindAgent, League
from .losses import Loss, OwnModule
from .model import Model
from .rollout import Games, Hands
from .shaping import extra_rewards
from .state import State

# `play` is the sum of the two after it.
PHASES = ("play", "environment", "network", "learn", "sync", "monitor", "save")
_SHARE, _GRADIENT = " decisions", " gradient"  # Figures that are read here, and never logged.


class Learner:
    """Every random draw follows from the seed, the update and the rank, so none is saved."""

    def __init__(
        self,
        config: Config,
        cluster: Cluster,
        init: Checkpoint | None = None,
        find: FindAgent = resolve,
    ) -> None:
        keep_freed_memory()
        self.config, self.cluster = config, cluster
        self.progress = Progress(seconds=dict.fromkeys(("total", *PHASES), 0.0))
        self.random, self.done, self.figures = np.random.default_rng(config.seed), 0.0, Figures()
        self.rehearsing = False  # Then it takes no steps, the first of which are slow.
        self._new_seeds = np.random.default_rng([config.seed, 2**32])
        self._decisions: Any = None  # Of the update under way.
        self._runs_own_code = bool(config.own_code)
        kind = algorithm_class(config.algorithm)
        try:
            self.settings = kind.Settings.model_validate(config.settings, strict=False)
        except ValidationError as error:
            key, reason = error.errors()[0]["loc"][:1], error.errors()[0]["msg"]
            raise InputError(f"{'.'.join((config.section, *map(str, key)))}: {reason}") from None
        self._shaping = import_reference(config.shaping) if config.shaping else None
        if config.shaping and not callable(self._shaping):
            raise InputError(f"shaping: {config.shaping} is not a function")
        device = choose_device(config.device, cluster.local_rank)
        cluster.connect(device)
        self.games = Games(config, device)
        self.model = Model(self._first_network(init).to(device), config, self.settings, cluster)
        self._league = League(config.opponents, self.model, find)
        with seeded(config.seed):
            self.algorithm: Algorithm = kind(self)
        self._state = State(self.algorithm)

    def _first_network(self, init: Checkpoint | None) -> Network:
        config = self.config
        network = build_network(config.network, config.objective == "match", config.seed)
        if self.settings.trains == "guess" and not network.guesses:
            raise InputError(f"{config.section}.trains=guess needs a network of kind play-reader")
        if init:
            with init.fitting() as weights:
                network.start_from(weights)
            if init.metadata.objective == "hand":
                network.forget_scores()
        return network

    def update(self, count: int, done: float) -> dict[str, float]:
        """Learn from `count` more hands in all, `done` of the way through the budget."""
        config, progress, cluster = self.config, self.progress, self.cluster
        algorithm, alike = self.algorithm, self.model.exact.alike
        self.random = np.random.default_rng([config.seed, progress.updates, cluster.rank])
        self._new_seeds = np.random.default_rng([config.seed, 2**32 + 1, progress.updates])
        self.done, self.figures, seed = done, Figures(), int(self.random.integers(2**63))
        if self._runs_own_code:  # It may draw, as dropout does.
            seed_generators(seed)

        with self._timing("play"):
            own = cluster.share(count)
            numbers = range(progress.hands + own.start, progress.hands + own.stop)
            hands = Hands(self.games, numbers, done, self.random)
            tables = hands.sides, hands.with_strangers
            seating = self._league.seat(*tables, algorithm.opponents(), self.random)
            decisions = hands.play(algorithm.explore, alike, seating)  # The host waits for these.
            decisions, moons = hands.rewarded(decisions)
            if self._shaping:
                extra = extra_rewards(self._shaping, hands.on_host(), decisions, alike)
                decisions = decisions.add(
                    rewards=decisions.rewards + send(extra, self.games.device)
                )
            self.figures.add("moon_rate", moons, len(numbers))
            self.figures.add(_SHARE, len(decisions))

        with self._timing("learn"):
            self._decisions = self.model.with_targets(decisions)
            algorithm.learn(self._decisions)
            self._decisions = None
            metrics = self.figures.means(cluster)  # And for these.
            self._state.follow_leader(cluster)
        if not math.isfinite(metrics.pop(_GRADIENT, 0)):
            raise TrainingError(f"the loss turned NaN in update {progress.updates + 1}")

        progress.updates += 1
        progress.hands += count
        progress.decisions += round(metrics.pop(_SHARE) * cluster.size)
        progress.seconds["network"] += hands.thinking.seconds()
        progress.seconds["environment"] = progress.seconds["play"] - progress.seconds["network"]
        self._league.remember(progress.updates)
        return metrics | {"learning_rate": self._rate}

    def step(self, loss: Loss, batch: Decisions, network: Model | nn.Module, pace: float) -> None:
        model = network if isinstance(network, Model) else OwnModule(network, self.settings)
        if isinstance(model, Model):
            gradient = model.gradient(loss, batch, self._decisions, self.random, self.figures)
        else:
            gradient = model.gradient(loss, batch, self.figures)
        gradient = self.cluster.add_up(gradient).div_(self.cluster.size)
        if not self.rehearsing:
            self.figures.add(_GRADIENT, model.descend(gradient, self._rate * pace))

    @property
    def _rate(self) -> float:
        return self.settings.learning_rate * (1 - self.done)

    @contextmanager
    def _timing(self, phase: str) -> Iterator[None]:
        """The time in exchanges counts as `sync`."""
        before = self.cluster.seconds
        with self.progress.timing(phase):
            yield
        waited = self.cluster.seconds - before
        self.progress.seconds[phase] -= waited
        self.progress.seconds["sync"] += waited

    def new_model(self) -> Model:
        seed = int(self._new_seeds.integers(2**63))
        sees_scores = self.model.exact.sees_scores
        return self.model.beside(build_network(self.config.network, sees_scores, seed))

    def measure(self, player: Any, against: Any, deals: int) -> float:
        """Over the run's games by their weights, on deals that evaluation never uses."""
        cluster, margin = self.cluster, 0.0
        words = [self.config.seed, 2**32 + 2, self.progress.updates, cluster.rank]
        seed = int(np.random.default_rng(words).integers(2**63))
        entrants = self._league.entrant(player), self._league.entrant(against)
        for rules, chance in zip(self.games.rules, self.games.chances, strict=True):
            own = max(2, math.ceil(chance * deals / cluster.size))
            found = evaluate(
                *entrants, rules=rules, deals=own, seats=1, seed=seed, purpose="training"
            )
            margin += chance * found.margin
        return float(np.mean(cluster.gather(margin)))

    @property
    def policy(self) -> Literal["mixed", "greedy"]:
        """What the algorithm makes of its network."""
        return "mixed" if self.algorithm.mixes else "greedy"

    def unite(self) -> None:
        """All workers call this before the leader takes a `checkpoint`."""
        if self.cluster.size > 1:
            for model in self._state.models():
                model.unite()

    def restore(self, checkpoint: Checkpoint) -> None:
        with checkpoint.fitting():
            self.model.load_state(checkpoint.tensors)
            self._state.restore(checkpoint.group("state"))
        self._league.load_state(as_tensors(checkpoint.group("snapshots")))
        self.progress = checkpoint.metadata.progress.model_copy(deep=True)
        self.progress.seconds = dict.fromkeys(("total", *PHASES), 0.0) | self.progress.seconds

    def checkpoint(self) -> Checkpoint:
        config = self.config
        metadata = Metadata(
            encoding=self.model.exact.encoding,
            network=config.network,
            algorithm=config.algorithm,
            policy=self.policy,
            games=[GameConfig.model_validate(rules.to_dict()) for rules in config.rules],
            objective=config.objective,
            seed=config.seed,
            progress=self.progress,
        )
        snapshots = as_arrays(prefixed("snapshots", self._league.state()))
        state = prefixed("state", self._state.arrays())
        return Checkpoint(metadata, self.model.state() | snapshots | state)
