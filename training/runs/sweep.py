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
from pathlib import Path
from typing import Any

from hearts_env.errors import AgentError, InputError

from .. import run_folder
from ..config import Config, load_config
from ..config.comparing import differing_keys
from ..errors import Interrupted, TrainingError, note
from ..evaluation.dice import seed_generators
from ..policy.checkpoint import Progress, read_checkpoint
from .dependencies import Needs
from .logs import ProgressDisplay, time_left
from .processes import start, when_released
from .signals import catching_stops
from .trainer import train

_SECONDS_BETWEEN_LOOKS = 0.2
_TAIL_BYTES = 1 << 14


@dataclass(eq=False)
class Trial:
    """One run of a sweep."""

    config: Config
    folder: Path
    done: float = 0.0  # The share of its budget.
    failure: str = ""

    @property
    def cores(self) -> int:
        return int(self.config.workers)


def plan_trials(configs: Mapping[str, Config], out: Path) -> list[Trial]:
    """A run that `out` already holds is known by its config, so a sweep may grow new axes."""
    if out.is_file() or (out / run_folder.CONFIG).exists():
        raise InputError(f"{out} is a file or a single run: choose another --out for the sweep")
    stored = {path.parent: load_config(path) for path in sorted(out.glob(f"*/{run_folder.CONFIG}"))}
    renamed = [folder for folder in stored if folder.name not in configs]
    trials = []
    for name, config in configs.items():
        trial = Trial(_for_a_sweep(config), out / name)
        if trial.folder not in stored:
            same = (path for path in renamed if not differing_keys(trial.config, stored[path]))
            trial.folder = next(same, trial.folder)
        elif keys := differing_keys(trial.config, stored[trial.folder]):
            raise InputError(
                f"{trial.folder} holds a run with another {keys[0]}: choose another --out"
            )
        with suppress(InputError):  # Its trainer will say what is wrong.
            progress = read_checkpoint(trial.folder / run_folder.LATEST).metadata.progress
            trial.done = min(1.0, progress.share_of(config.budget))
        trials.append(trial)
    return trials


def _for_a_sweep(config: Config) -> Config:
    """Runs share the cores best with one each, and the report's curves need checkpoints."""
    budget, saving = config.budget, config.checkpoint
    changes: dict[str, Any] = {"workers": 1} if config.workers == "auto" else {}
    if saving.keep and not saving.every_hands:
        if budget.hands:
            changes["checkpoint.every_hands"] = math.ceil(budget.hands / saving.keep)
        elif budget.seconds and budget.seconds / saving.keep < saving.every_seconds:
            changes["checkpoint.every_seconds"] = budget.seconds / saving.keep
    return load_config(config, changes)


def run_trials(trials: Sequence[Trial], cores: int, allow: Collection[str]) -> None:
    """Train those that are unfinished. One that fails gets a `failure`, and the rest go on."""
    waiting = [trial for trial in trials if trial.done < 1]
    active: dict[Trial, subprocess.Popen[bytes]] = {}
    began, done_before = time.monotonic(), sum(trial.done for trial in trials) / len(trials)
    said: set[str] = set()
    with catching_stops() as stop, ProgressDisplay(shown=True) as display, ExitStack() as stack:
        stack.callback(_release, active.values())
        share = f"{len(waiting)} of {len(trials)} runs on up to {cores} core{'s' * (cores > 1)}"
        display.say(f"Training {share}." if waiting else "Every run has spent its budget.")
        while (waiting or active) and not stop.number:
            while waiting and (not active or sum(t.cores for t in (*active, waiting[0])) <= cores):
                trial = waiting.pop(0)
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
    _note_changed_needs(trials)


def _note_changed_needs(trials: Sequence[Trial]) -> None:
    """Each run takes its opponents and code as they are when it begins."""
    versions = defaultdict(set)
    for needs in (Needs.read(trial.folder) for trial in trials):
        copies = {name: copy.sha256 for name, copy in needs.checkpoints.items()}
        for name, sha256 in (needs.code | copies).items():
            versions[name].add(sha256)
    for name in (name for name in versions if len(versions[name]) > 1):
        note(f"{name} changed during the sweep, so its runs differ in more than their settings.")


def _start(trial: Trial, allow: Collection[str]) -> "subprocess.Popen[bytes]":
    trial.folder.mkdir(exist_ok=True)
    arguments = trial.config.as_given(), str(trial.folder), list(allow)
    with (trial.folder / run_folder.SWEEP_LOG).open("wb") as log:
        return start(train_trial, *arguments, stdout=log, stderr=subprocess.STDOUT)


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
        return min(0.999, progress.share_of(trial.config.budget))
    return trial.done


def _last_lines(path: Path) -> list[str]:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read().decode(errors="replace").splitlines()
    return []
