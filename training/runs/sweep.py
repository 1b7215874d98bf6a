"""Training many runs side by side, each in a process of its own."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from hearts_env.agents.generators import seed_generators
from hearts_env.agents.processes.launcher import start, when_released
from hearts_env.errors import AgentError, InputError
from hearts_env.policy.checkpoint import Progress, read_checkpoint

from .. import run_folder
from ..config import Config, load_config
from ..errors import Interrupted, TrainingError
from ..selfplay.device import gpu_count
from .dependencies import Dependencies
from .job import StoredRun
from .logs import ProgressDisplay, time_left
from .resources import copies_that_fit, most_workers
from .signals import catching_stops
from .sizing import placed
from .trainer import train

OUTDATED = "outdated"
_SECONDS_BETWEEN_LOOKS = 0.2
_TAIL_BYTES = 1 << 14


@dataclass(eq=False)
class Trial:
    """One run of a sweep."""

    config: Config
    folder: Path
    done: float = 0.0  # The share of its budget.
    failure: str = ""
    outdated_by: str = ""  # What has changed since the run in `folder` began.
    gpu: int = 0  # The one that its first worker takes, if it has a choice.

    @property
    def cores(self) -> int:
        return int(self.config.workers)


def plan_trials(configs: Mapping[str, Config], out: Path, allow: Collection[str]) -> list[Trial]:
    """A run that `out` already holds is known by its config, so a sweep may grow new axes."""
    if out.is_file() or (out / run_folder.CONFIG).exists():
        raise InputError(f"{out} is a file or a single run: choose another --out for the sweep")
    folders = (path.parent for path in sorted(out.glob(f"*/{run_folder.CONFIG}")))
    trusted = {name for config in configs.values() for name in config.allowing(allow)}
    stored = {folder: StoredRun(folder, trusted) for folder in folders}
    renamed = [folder for folder in stored if folder.name not in configs]
    trials = []
    for name, config in configs.items():
        trial = Trial(_for_a_sweep(config), out / name)
        if trial.folder not in stored:
            same = (path for path in renamed if not stored[path].differing_keys(trial.config))
            trial.folder = next(same, trial.folder)
        elif keys := stored[trial.folder].differing_keys(trial.config):
            raise InputError(
                f"{trial.folder} holds a run with another {keys[0]}: choose another --out"
            )
        with suppress(InputError):  # Its trainer will say what is wrong.
            changed = Dependencies.read(trial.folder).changed(config.allowing(allow))
            trial.outdated_by = " and ".join(changed)
            progress = read_checkpoint(trial.folder / run_folder.LATEST).metadata.progress
            trial.done = 0.0 if changed else min(1.0, config.budget.spent(progress))
        trials.append(trial)
    return trials


def _for_a_sweep(config: Config) -> Config:
    """Runs share the cores best with one each, and the report's curves need checkpoints."""
    budget, saving = config.budget, config.checkpoint
    changes: dict[str, Any] = {"workers": 1} if config.workers == "auto" else {}
    if saving.keep and not saving.every_hands:
        if budget.hands:
            changes["checkpoint.every_hands"] = math.ceil(budget.hands / saving.limit)
        elif budget.seconds and budget.seconds / saving.limit < saving.every_seconds:
            changes["checkpoint.every_seconds"] = budget.seconds / saving.limit
    return placed(load_config(config, changes))


def auto_cores(trials: Sequence[Trial]) -> int:
    """As many as the cores, the GPUs and the memory allow, for the most demanding run."""
    limits = (
        min(most_workers(trial.config), trial.cores * copies_that_fit(trial.config, trial.cores))
        for trial in trials
    )
    return max(1, min(limits))


def run_trials(trials: Sequence[Trial], cores: int, allow: Collection[str]) -> None:
    """Train those that are unfinished. One that fails gets a `failure`, and the rest go on."""
    waiting = [trial for trial in trials if trial.done < 1]
    active: dict[Trial, subprocess.Popen[bytes]] = {}
    began, done_before = time.monotonic(), sum(trial.done for trial in trials) / len(trials)
    said: set[str] = set()
    with catching_stops() as stop, ProgressDisplay(shown=True) as display, ExitStack() as stack:
        stack.callback(_release, active.values())
        for trial in (trial for trial in waiting if trial.outdated_by):
            display.say(_set_aside(trial))
        share = f"{len(waiting)} of {len(trials)} runs on up to {cores} core{'s' * (cores > 1)}"
        display.say(f"Training {share}." if waiting else "Every run has spent its budget.")
        while (waiting or active) and not stop.number:
            while waiting and (not active or sum(t.cores for t in (*active, waiting[0])) <= cores):
                trial = waiting.pop(0)
                taken = [other.gpu for other in active]
                trial.gpu = min(range(gpu_count(trial.config.device) or 1), key=taken.count)
                active[trial] = _start(trial, allow)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for trial, process in list(active.items()):
                if process.poll() is None:
                    trial.done = _logged_share(trial)
                    continue
                _release([active.pop(trial)])
                for line in _conclude(trial, process.returncode):
                    if line not in said:
                        said.add(line)
                        display.say(line)
            done = sum(trial.done for trial in trials) / len(trials)
            left = time_left(time.monotonic() - began, (done - done_before) / (1 - done_before))
            ended = len(trials) - len(waiting) - len(active)
            display.show(done, f"{ended} of {len(trials)} runs have ended, {left} left")
    if waiting or active:
        raise Interrupted("Stopped and saved. The same command goes on from here.", stop.number)
    _refuse_mixed_versions(trials, allow)


def _set_aside(trial: Trial) -> str:
    home, name = trial.folder.parent / OUTDATED, trial.folder.name
    home.mkdir(exist_ok=True)
    aside = next(path for n in count(1) if not (path := home / f"{name}.{n}").exists())
    with run_folder.locked(trial.folder):  # Windows moves no folder while its lock is held.
        pass
    trial.folder.rename(aside)
    return f"{trial.outdated_by} has changed, so {name} starts again. Its old run is in {aside}."


def _refuse_mixed_versions(trials: Sequence[Trial], allow: Collection[str]) -> None:
    """Each run takes its opponents and code as they are when it begins."""
    versions = defaultdict(set)
    for trial in trials:
        held = Dependencies.read(trial.folder)
        outdated = held.changed(trial.config.allowing(allow))
        copies = {name: copy.sha256 for name, copy in held.checkpoints.items()}
        for name, sha256 in (held.code | copies).items():
            versions[name].add(sha256 if name in outdated else "current")
    if changed := [name for name in versions if len(versions[name]) > 1]:
        raise TrainingError(
            f"{' and '.join(changed)} changed during the sweep, so its runs cannot be compared. "
            "Once it stays as it is, the same command trains the outdated runs again."
        )


def _start(trial: Trial, allow: Collection[str]) -> "subprocess.Popen[bytes]":
    trial.folder.mkdir(exist_ok=True)
    arguments, variables = (trial.config.as_given(), str(trial.folder), list(allow)), {}
    if trial.gpu:  # Every run would otherwise begin with the first.
        numbers = ",".join(map(str, range(gpu_count("cuda"))))
        gpus = os.environ.get("CUDA_VISIBLE_DEVICES", numbers).split(",")
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus[trial.gpu :] + gpus[: trial.gpu])
    with (trial.folder / run_folder.SWEEP_LOG).open("wb") as log:
        return start(train_trial, *arguments, env=variables, stdout=log, stderr=subprocess.STDOUT)


def _release(processes: Collection["subprocess.Popen[bytes]"]) -> None:
    """Have them all save and stop, and wait for that."""
    for process in processes:
        if process.stdin:
            process.stdin.close()
    for process in processes:
        process.wait()


def train_trial(config: dict[str, Any], folder: str, allow: list[str]) -> None:
    """The life of a trial's process."""
    when_released(lambda: signal.raise_signal(signal.SIGTERM))
    seed_generators(0)
    try:
        train(config, out=folder, allow=allow, auto_resume=True, progress=True)
    except (AgentError, InputError, Interrupted, OSError, TrainingError) as error:
        sys.stdout.flush()
        sys.exit(" ".join(str(error).splitlines()))


def _conclude(trial: Trial, status: int) -> list[str]:
    """What the user should hear of a trial whose process has ended."""
    lines = _last_lines(trial.folder / run_folder.SWEEP_LOG)
    news, trial.done = [line for line in lines if line.startswith("Note: ")], 1.0
    if status:
        trial.failure = lines[-1] if status == 1 and lines else f"it ended with status {status}"
        news.append(f"{trial.folder.name} failed: {trial.failure}")
    return news


def _logged_share(trial: Trial) -> float:
    with suppress(IndexError, KeyError, ValueError):  # It has no whole line yet.
        line = json.loads(_last_lines(trial.folder / run_folder.METRICS)[-1])
        progress = Progress(hands=line["hands"], seconds=line["time"])
        return min(0.999, trial.config.budget.spent(progress))
    return trial.done


def _last_lines(path: Path) -> list[str]:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read().decode(errors="replace").splitlines()
    return []
