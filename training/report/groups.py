"""Runs as a report sees them, grouped where their configs differ only in seed."""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hearts_env import InputError, Rules
from hearts_env.files.textfile import AnyPath

from ..config import Config, stored_config
from ..evaluation.entries import matching_paths
from ..evaluation.intervals import Values
from ..run_folder import CONFIG, METRICS, read_metrics
from .folder import holds_report
from .labels import applies, labels, varied_keys


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    name: str  # As much of its path as tells it from the others.
    config: Config
    metrics: list[dict[str, float]]  # The numbers of each line, by dotted key.

    @cached_property
    def settings(self) -> dict[str, Any]:
        """By dotted key, without the seed."""
        flat = dict(_flattened(self.config.to_dict()))
        return {key: value for key, value in flat.items() if key not in ("seed", "version")}

    def setting(self, key: str) -> Any:
        """Also for a rule that the config leaves out, because the variant has it anyway."""
        rule = key.startswith("game.") and self.config.game
        value = getattr(self.config.rules[0], key.removeprefix("game."), None) if rule else None
        return self.settings.get(key, value if isinstance(value, str | int | float) else None)

    def series(self, *keys: str) -> Values:
        """A row for each dotted key, over the lines that have a finite number for all of them."""
        lines = [[line.get(key, math.nan) for key in keys] for line in self.metrics]
        table = np.array(lines, np.float64).reshape(-1, len(keys))
        return table[np.isfinite(table).all(axis=1)].T

    def last(self, *keys: str) -> tuple[float, ...] | None:
        series = self.series(*keys)
        return tuple(series[:, -1].tolist()) if series.size else None


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one setting."""

    number: int  # From 1.
    label: str  # As in "gae_lambda=0.3".
    runs: tuple[Run, ...]
    differences: dict[str, Any]  # Its values of the keys that differ between groups.

    @property
    def config(self) -> Config:
        return self.runs[0].config

    @property
    def rules(self) -> Rules:
        """The game in which it is judged."""
        return self.config.rules[0]


def load_groups(folders: AnyPath | Sequence[AnyPath]) -> list[Group]:
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    paths = list(dict.fromkeys(path for each in given for path in _run_folders(each)))
    if not paths:
        raise InputError("a report needs at least one run folder")
    alike: dict[str, list[Run]] = {}
    for path, name in zip(paths, _short_names(paths), strict=True):
        lines = read_metrics(path) if (path / METRICS).exists() else []
        run = Run(path, name, stored_config(path / CONFIG), [_numbers(line) for line in lines])
        alike.setdefault(json.dumps(run.settings, sort_keys=True), []).append(run)
    firsts = [runs[0] for runs in alike.values()]
    varied = varied_keys([run.settings for run in firsts])
    differences = [
        {key: run.setting(key) for key in varied if applies(key, run.settings)} for run in firsts
    ]
    names = labels(differences) if varied else [_joined(runs) for runs in alike.values()]
    return [
        Group(index + 1, names[index], tuple(runs), differences[index])
        for index, runs in enumerate(alike.values())
    ]


def differing_keys(groups: Sequence[Group]) -> list[str]:
    return list(dict.fromkeys(key for group in groups for key in group.differences))


def _run_folders(given: AnyPath) -> Iterator[Path]:
    """A pattern stands for its matches, and a folder of runs, such as a sweep's, for those."""
    matches: Sequence[AnyPath] = matching_paths(given) if isinstance(given, str) else []
    for match in matches or [given]:
        folder = Path(match).expanduser().resolve()
        configs = [*folder.glob(CONFIG)] or sorted(folder.glob(f"*/{CONFIG}"))
        if not configs and not holds_report(folder):
            reason = (
                f"is no run folder: it has no {CONFIG}" if folder.exists() else "does not exist"
            )
            raise InputError(f"{folder} {reason}")
        yield from (config.parent for config in configs)


def _short_names(paths: Sequence[Path]) -> list[str]:
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return [Path(*path.parts[-depth:]).as_posix() for path in paths]


def _joined(runs: Sequence[Run]) -> str:
    return ", ".join(run.name for run in runs) if len(runs) < 3 else f"all {len(runs)} runs"


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def _numbers(line: Mapping[str, Any]) -> dict[str, float]:
    return {key: value for key, value in _flattened(line) if isinstance(value, int | float)}
