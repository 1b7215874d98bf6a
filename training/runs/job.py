"""All that a worker needs to start or resume a run, read and checked before anything is written."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from hearts_env.agents.names import (
    Entrant,
    allowing,
    names_code,
    names_path,
    resolve,
)
from hearts_env.errors import InputError

from ..config import Config, Overrides, load_config
from ..config.comparing import agent_names, network_clash
from ..config.loading import override_keys
from ..errors import note
from ..policy.agent import CheckpointAgent
from ..policy.checkpoint import Checkpoint, read_checkpoint
from ..run_folder import CONFIG, LATEST, METRICS, quoted, read_metrics
from ..selfplay.learner import Learner
from .cluster import Cluster
from .dependencies import Needs

# What a checkpoint's weights and optimizer state mean depends on these.
_FIXED_KEYS = ("seed", "game", "games", "network", "objective", "init", "grow")


@dataclass(frozen=True)
class Job:
    config: Config
    allow: tuple[str, ...]
    needs: Needs
    init: Checkpoint | None = None
    latest: Checkpoint | None = None

    def entrant(self, name: str) -> Entrant:
        with self.needs.unpacked() as own_name:
            return replace(resolve(own_name(name), self.allow), name=name)

    def learner(self, cluster: Cluster) -> Learner:
        """Compiled, and ready for its next update."""
        with allowing(self.allow), self.needs.unpacked() as own_name:
            values = self.config.to_dict()
            for opponent in values["opponents"]["agents"]:
                opponent["name"] = own_name(opponent["name"])
            learner = Learner(Config.model_validate(values), cluster)
        if self.latest:
            learner.restore(self.latest)
        elif self.init:
            learner.start_from(self.init)
        learner.warm_up()
        return learner


def new_job(config: Config, allow: Collection[str]) -> Job:
    _note_idle_keys(config)
    return _job(config, allow, Needs(), given=[""])


def resumed_job(folder: Path, overrides: Overrides, allow: Collection[str]) -> Job:
    saved, config = load_config(folder / CONFIG), load_config(folder / CONFIG, overrides)
    before, after = saved.to_dict(), config.to_dict()
    for key in _FIXED_KEYS:
        if before.get(key) != after.get(key):
            raise InputError(
                f"{key} cannot change within a run. "
                f"Start a new one from its weights: init={quoted(folder)}"
            )
    latest = None
    if (folder / LATEST).exists():
        latest = read_checkpoint(folder / LATEST)
        progress = latest.metadata.progress
        if config.budget != saved.budget and progress.share_of(config.budget) > 1:
            raise InputError(
                f"the budget is the run's total, and {folder} is already past it, at "
                f"{progress.hands:,} hands and {progress.seconds['total']:.0f} seconds"
            )
    elif (folder / METRICS).exists() and read_metrics(folder):
        raise InputError(f"{folder} has lost its {LATEST}; a new run can start from a kept one")
    given = [f"{key}." for key in override_keys(overrides)]
    return _job(config, allow, Needs.read(folder), given, latest)


def _job(
    config: Config,
    allow: Collection[str],
    needs: Needs,
    given: list[str],
    latest: Checkpoint | None = None,
) -> Job:
    """A name whose key starts as one of `given` means what it does now; others, what they did."""

    def is_given(key: str) -> bool:
        return f"{key}.".startswith(tuple(given))

    values = config.to_dict()
    job = Job(config, config.allowing(allow), needs, latest=latest)
    agents = {key: at for key, at in agent_names(values).items() if not (latest and key == "init")}
    if "init" in agents and names_code(values["init"]):
        raise InputError(f"init: {config.init} is no checkpoint, run folder or `pretrained`")
    with allowing(job.allow):
        for key, (section, field) in agents.items():
            section[field] = _settled(section[field], needs, is_given(key))
    if needs.elsewhere():
        note(f"The run's own code is looked for from {needs.working_folder}, where it began.")
    with needs.beside_code():
        if "init" in agents:
            init = _init(job, values["init"])
            job, network = replace(job, init=init), config.network_from(init.metadata.network)
            values["network"] = network.model_dump(by_alias=True)
        code = {"shaping": config.shaping, "network.class": values["network"]["class"]}
        for key, (section, field) in agents.items():
            copy = needs.checkpoints.get(section[field])
            code[key] = copy.network_class if copy else section[field]
        for key in sorted(code, key=is_given, reverse=True):  # Two keys may name one file.
            if code[key] and names_code(code[key]):
                needs.pin(code[key], is_given(key))
    return replace(job, config=load_config(values))


def _settled(name: str, needs: Needs, given_now: bool) -> str:
    """A name that will always mean the same: with its version, or with a copy in the run."""
    if name in needs.checkpoints and not (given_now and names_path(name)):
        return name
    if not given_now:  # Only the first release stored bare names, and these meant other things.
        name = re.sub(r"^pretrained(?=,|$)", "pretrained-v0", name, flags=re.I)
        name = re.sub(r"^expert(?=,|$)", r"./\g<0>", name, flags=re.I)
    if names_path(name):
        if not given_now:
            note(f"The run has no copy of {name}, so it takes one of its weights as they are now.")
        return needs.hold(name)
    return name if names_code(name) else resolve(name).name


def _init(job: Job, name: str) -> Checkpoint:
    agent = job.entrant(name).agent
    if not isinstance(agent, CheckpointAgent):
        raise InputError(f"init: {job.config.init} is no checkpoint, run folder or `pretrained`")
    theirs = job.config.network_from(agent.checkpoint.metadata.network)
    if key := network_clash(job.config.network, theirs):
        raise InputError(
            f"init: {name} has another network, whose {key.rstrip('_')} is "
            f"{getattr(theirs, key)}. Leave out the network keys, or clear them with network={{}}"
        )
    return agent.checkpoint


def _note_idle_keys(config: Config) -> None:
    usual, pool, saving = Config(), config.opponents, config.checkpoint
    for key in ("match_share", "match_points"):
        if config.objective == "hand" and getattr(config, key) != getattr(usual, key):
            note(f"{key} has no effect without objective=match.")
    for key in ("snapshot_every", "keep_snapshots"):
        if not pool.snapshots and getattr(pool, key) != getattr(usual.opponents, key):
            note(f"opponents.{key} has no effect while opponents.snapshots is 0.")
    sizes = config.network.model_fields_set & {"width", "depth", "card_width"}
    if config.network.class_ and 0 < len(sizes) < 3:  # A stored config has all three.
        note(f"network.{min(sizes)} has no effect on your class, which gets only network.args.")
    if saving.every_hands and (config.budget.hands or 0) > saving.every_hands * saving.keep:
        note(
            f"Only {saving.keep} of the checkpoints will be kept, unless you raise checkpoint.keep."
        )
