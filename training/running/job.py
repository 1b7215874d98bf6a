"""All that a worker needs to start or resume a run, read and checked before anything is written."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from hearts_env.agents.names import allowing, resolve
from hearts_env.errors import InputError

from ..config import Config, Overrides, load_config
from ..config.method import NetworkConfig
from ..learning.learner import Learner
from ..policy.agent import CheckpointAgent
from ..policy.checkpoint import Checkpoint, read_checkpoint
from ..runs import CONFIG, LATEST, METRICS, read_metrics
from .cluster import Cluster

# What a checkpoint's weights and optimizer state mean depends on these.
_FIXED_KEYS = ("seed", "game", "games", "network", "objective", "init")


@dataclass(frozen=True)
class Job:
    config: Config
    allow: tuple[str, ...]
    init: Checkpoint | None = None
    latest: Checkpoint | None = None

    def learner(self, cluster: Cluster) -> Learner:
        """Compiled, and ready for its next update."""
        with allowing(self.allow):
            learner = Learner(self.config, cluster)
        if self.latest:
            learner.restore(self.latest)
        elif self.init:
            learner.start_from(self.init)
        learner.warm_up()
        return learner


def new_job(config: Config, allow: Collection[str]) -> Job:
    allowed = allowed_modules(config, allow)
    values, init = config.to_dict(), None
    # A bare name means the newest version, which could change before the run is resumed.
    values["monitor"]["against"] = resolve(config.monitor.against, allowed).name
    for opponent in values["opponents"]["agents"]:
        opponent["name"] = resolve(opponent["name"], allowed).name
    if config.init is not None:
        start = resolve(config.init, allowed)
        if not isinstance(start.agent, CheckpointAgent):
            raise InputError(f"init: {config.init} is no checkpoint, run folder or `pretrained`")
        init = start.agent.checkpoint
        if config.network not in (NetworkConfig(), init.metadata.network):
            raise InputError(f"init: {config.init} has another network; leave out the network keys")
        values |= {"init": start.name, "network": init.metadata.network.model_dump(by_alias=True)}
    return Job(load_config(values), allowed, init)


def resumed_job(folder: Path, overrides: Overrides, allow: Collection[str]) -> Job:
    saved, config = load_config(folder / CONFIG), load_config(folder / CONFIG, overrides)
    before, after = saved.to_dict(), config.to_dict()
    for key in _FIXED_KEYS:
        if before.get(key) != after.get(key):
            raise InputError(
                f"{key} cannot change within a run. Start a new one from its weights: init={folder}"
            )
    if not (folder / LATEST).exists():  # It was stopped before its first checkpoint.
        if (folder / METRICS).exists() and read_metrics(folder):
            raise InputError(f"{folder} has lost its {LATEST}; a new run can start from a kept one")
        return new_job(config, allow)
    latest = read_checkpoint(folder / LATEST)
    if config.budget != saved.budget and latest.metadata.progress.share_of(config.budget) > 1:
        progress = latest.metadata.progress
        raise InputError(
            f"the budget is the run's total, and {folder} is already past it, at "
            f"{progress.hands:,} hands and {progress.seconds['total']:.0f} seconds"
        )
    return Job(config, allowed_modules(config, allow), latest=latest)


def allowed_modules(config: Config, allow: Collection[str]) -> tuple[str, ...]:
    """Whoever trains on a config trusts the network class that it names."""
    own = [config.network.module] if config.network.module else []
    return (*([allow] if isinstance(allow, str) else allow), *own)
