"""All that a worker needs to start or resume a run, read and checked before anything is written."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hearts_env.agents.names import Entrant, names_code, names_path, resolve, split_options
from hearts_env.agents.trained import CheckpointAgent
from hearts_env.core.devices import is_gpu
from hearts_env.errors import InputError
from hearts_env.policy.checkpoint import LATEST, Checkpoint, read_checkpoint

from ..config import Config, Overrides, load_config, stored_config
from ..config.loading import override_keys, override_texts
from ..errors import note
from ..run_folder import CONFIG, METRICS, quoted, read_metrics
from ..selfplay.cluster import Cluster
from ..selfplay.learner import Learner
from .dependencies import Dependencies, source_of
from .resources import hands_held
from .sizing import placed, sized

# What a checkpoint's weights and optimizer state mean depends on these.
_FIXED_KEYS = ("seed", "game", "games", "network", "objective", "init", "grow", "algorithm")
_REHEARSAL_HANDS = 8


@dataclass(frozen=True)
class Job:
    config: Config
    allow: tuple[str, ...]
    needs: Dependencies
    init: Checkpoint | None = None
    latest: Checkpoint | None = None

    def entrant(self, name: str) -> Entrant:
        with self.needs.unpacked() as own_name:
            return replace(resolve(own_name(name), self.allow), name=name)

    def learner(self, cluster: Cluster) -> Learner:
        learner = Learner(self.config, cluster, self.init, self.entrant)
        if self.latest:
            learner.restore(self.latest)
        return learner

    def rehearsed(self, workers: int, local_rank: int = 0) -> Learner:
        """One to throw away. It has compiled the kernels, and met any fault in the user's code."""
        config, learner = self.config, self.learner(Cluster(local_rank=local_rank))
        hands, learner.rehearsing = _REHEARSAL_HANDS, True
        if is_gpu(config.device):  # What it compiles depends on the size of its batches.
            hands = max(hands, hands_held(config, workers) // workers)
        learner.update(hands, max(config.match_after, config.stranger_after))
        learner.restore(learner.checkpoint())
        return learner


class StoredRun:
    """The run that a folder holds, to compare with the one that a config asks for."""

    def __init__(self, folder: Path, allow: Collection[str]) -> None:
        self.folder, self.config, self._allow = folder, stored_config(folder / CONFIG), allow

    def differing_keys(self, asked: Config) -> list[str]:
        """A name means what it did in the run, since what it names may have changed or gone."""
        if asked.init and self.config.init and _could_mean(asked.init, self.config.init):
            asked = _started_from(self._init, asked)
        ours, theirs = asked.to_dict(), self.config.to_dict()
        settled = {key: section[field] for key, (section, field) in _agent_names(theirs).items()}
        for key, (section, field) in _agent_names(ours).items():
            if key in settled and _could_mean(section[field], settled[key]):
                section[field] = settled[key]
        if asked.device == "auto":
            ours["device"] = theirs["device"]
        for key in asked.from_budget:  # The run may have begun on a machine with other cores.
            name = asked.section_with(key)
            ours[name][key], ours["from_budget"] = theirs.get(name, {}).get(key), []
        return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]

    @cached_property
    def _init(self) -> Any:
        job = Job(self.config, tuple(self._allow), Dependencies.read(self.folder))
        return job.entrant(str(self.config.init)).agent


def new_job(config: Config, allow: Collection[str]) -> Job:
    if config.network.class_ and "inputs" not in config.network.model_fields_set:
        note("Unless your class builds on ours, it learns far faster with network.inputs=features.")
    return _job(sized(config), allow, Dependencies(), lambda key: True)


def resumed_job(folder: Path, overrides: Overrides, allow: Collection[str]) -> Job:
    saved, needs = stored_config(folder / CONFIG), Dependencies.read(folder)
    keys = tuple(f"{key}." for key in override_keys(overrides))

    def given(key: str) -> bool:
        return f"{key}.".startswith(keys)

    _require_allowed(saved, allow, overrides)
    with needs.beside_code():
        _require_allowed(saved, allow, overrides)  # There, a name may mean other files.
        config = placed(load_config(saved, overrides))
    before, after = saved.to_dict(), config.to_dict()
    for key in (*_FIXED_KEYS, "from_budget"):
        if before.get(key) != after.get(key):
            raise InputError(
                f"{key} cannot change within a run. "
                f"Start a new one from its weights: init={quoted(folder)}"
            )
    latest = None
    if (folder / LATEST).exists():
        latest = read_checkpoint(folder / LATEST)
        progress = latest.metadata.progress
        if config.budget != saved.budget and config.budget.spent(progress) > 1:
            raise InputError(
                f"the budget is the run's total, and {folder} is already past it, at "
                f"{progress.hands:,} hands and {progress.seconds['total']:.0f} seconds"
            )
    elif (folder / METRICS).exists() and read_metrics(folder):
        raise InputError(f"{folder} has lost its {LATEST}; a new run can start from a kept one")
    return _job(config, allow, needs, given, latest)


def _job(
    config: Config,
    allow: Collection[str],
    needs: Dependencies,
    is_given: Callable[[str], bool],
    latest: Checkpoint | None = None,
) -> Job:
    """A name whose key `is_given` means what it does now; others, what they did."""
    job = Job(config, config.allowing(allow), needs, latest=latest)
    if config.init and not latest:  # It comes first, because it may bring the game.
        if names_code(config.init):
            raise InputError(f"init: {config.init} is no checkpoint, run folder or `pretrained`")
        name = _settled(config.init, job, is_given("init"))
        with needs.beside_code():
            start = job.entrant(name).agent
        config = _started_from(start, config.model_copy(update={"init": name}))
        job = replace(job, config=config, init=start.checkpoint)
    values = config.to_dict()
    agents = {key: at for key, at in _agent_names(values).items() if key != "init"}
    for key, (section, field) in agents.items():
        section[field] = _settled(section[field], job, is_given(key))
    if needs.elsewhere():
        note(f"The run's own code is looked for from {needs.working_folder}, where it began.")
    with needs.beside_code():
        code = dict[str, Any](config.own_code)
        for key, (section, field) in agents.items():
            copy = needs.checkpoints.get(section[field])
            code[key] = copy.network_class if copy else section[field]
        for key in sorted(code, key=is_given, reverse=True):  # Two keys may name one file.
            if code[key] and names_code(code[key]):
                needs.pin(code[key], is_given(key))
    if config.workers == "auto" and "__main__" in map(source_of, filter(None, code.values())):
        values["workers"] = 1  # Another process cannot import the user's script.
    return replace(job, config=load_config(values))


def _settled(name: str, job: Job, given_now: bool) -> str:
    """A name that will always mean the same: with its version, or with a copy in the run."""
    if name in job.needs.checkpoints and not (given_now and names_path(name)):
        return name
    if names_path(name):
        if not given_now:
            note(f"The run has no copy of {name}, so it takes one of its weights as they are now.")
        return job.needs.hold(name, job.allow)
    return name if names_code(name) else resolve(name).name


def _started_from(init: Any, config: Config) -> Config:
    """A run goes on with the network, the objective and the game of its `init`, unless told."""
    if not isinstance(init, CheckpointAgent):
        raise InputError(f"init: {config.init} is no checkpoint, run folder or `pretrained`")
    metadata = init.checkpoint.metadata
    kept: dict[str, Any] = {"network": config.network_from(metadata.network)}
    for key in sorted(config.network.model_fields_set):
        if (theirs := getattr(kept["network"], key)) != getattr(config.network, key):
            raise InputError(
                f"init: {config.init} has another network, whose {key.rstrip('_')} is {theirs}. "
                "Leave out the network keys, or clear them with network={}"
            )
    if "objective" not in config.model_fields_set:
        kept["objective"] = init.objective
    if config.game and "variant" not in (given := config.game.model_extra or {}):
        changes = {f"game.{key}": value for key, value in given.items()}
        kept["game"] = load_config({"game": metadata.games[0].model_dump()}, changes).game
    return config.model_copy(update=kept)


def _agent_names(values: dict[str, Any]) -> dict[str, tuple[dict[str, Any], str]]:
    """Where a config names agents: by dotted key, the section and the key within it."""
    places = {"monitor.against": (values["monitor"], "against")}
    for number, opponent in enumerate(values["opponents"]["agents"]):
        places[f"opponents.agents.{number}.name"] = opponent, "name"
    return places | ({} if values["init"] is None else {"init": (values, "init")})


def _could_mean(given: str, stored: str) -> bool:
    (name, options), (full, stored_options) = split_options(given), split_options(stored)
    built_in = re.fullmatch(rf"{re.escape(name.lower())}(-v\d+)?", full) and not names_path(stored)
    return options == stored_options and bool(name == full or built_in)


def _require_allowed(config: Config, allow: Collection[str], overrides: Overrides) -> None:
    """A run folder may be a stranger's, so the code that only it names needs the user's word."""
    typed = {text.partition("=")[2].strip() for text in override_texts(overrides)}
    names = [name for name in config.own_code.values() if name not in typed]
    missing = sorted(set(map(source_of, names)) - {*([allow] if isinstance(allow, str) else allow)})
    if missing:
        flags = " ".join(f"--allow {quoted(source)}" for source in missing)
        raise InputError(
            f"this run names {', '.join(names)}, and going on with it runs that code. "
            f"If you trust it, pass {flags}"
        )
