"""Runs as a report sees them, grouped where their configs differ only in seed."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hearts_env import InputError

from ..config import load_config
from ..evaluation.intervals import Values
from ..runs import read_metrics


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    name: str  # As much of its path as tells it from the others.
    seed: int
    settings: dict[str, str]  # By dotted key, without the seed.
    metrics: list[dict[str, Any]]

    def series(self, *keys: str) -> Values:
        """A row for each dotted key, over the lines that have a finite number for all of them."""
        lines = [[_number(line, key) for key in keys] for line in self.metrics]
        table = np.array(lines, np.float64).reshape(-1, len(keys))
        return table[np.isfinite(table).all(axis=1)].T

    def last(self, *keys: str) -> tuple[float, ...] | None:
        series = self.series(*keys)
        return tuple(series[:, -1].tolist()) if series.size else None


@dataclass(frozen=True, eq=False)
class Group:
    number: int  # From 1.
    runs: tuple[Run, ...]
    differences: dict[str, str]  # The settings that are not the same in every group.

    @property
    def label(self) -> str:
        if len(self.runs) == 1:
            return f"{self.number}: {self.runs[0].name}"
        return f"{self.number}: {self.runs[0].name} and {len(self.runs) - 1} more"


def load_groups(folders: Iterable[str | os.PathLike[str]]) -> list[Group]:
    paths = list(dict.fromkeys(Path(folder).expanduser().resolve() for folder in folders))
    if not paths:
        raise InputError("a report needs at least one run folder")
    alike: dict[str, list[Run]] = {}
    for path, name in zip(paths, _short_names(paths), strict=True):
        run = _load_run(path, name)
        alike.setdefault(json.dumps(run.settings, sort_keys=True), []).append(run)
    settings = [runs[0].settings for runs in alike.values()]
    keys = dict.fromkeys(key for each in settings for key in each)
    varied = [key for key in keys if len({each.get(key) for each in settings}) > 1]
    return [
        Group(number, tuple(runs), {key: runs[0].settings.get(key, "unset") for key in varied})
        for number, runs in enumerate(alike.values(), 1)
    ]


def _load_run(folder: Path, name: str) -> Run:
    if not (folder / "config.yaml").is_file():
        reason = "is no run folder: it has no config.yaml" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {reason}")
    values = load_config(folder / "config.yaml").to_dict()
    return Run(folder, name, values.pop("seed"), _flatten(values), read_metrics(folder))


def _short_names(paths: Sequence[Path]) -> list[str]:
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return [Path(*path.parts[-depth:]).as_posix() for path in paths]


def _flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= _flatten(value, f"{prefix}{key}.")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            flat[f"{prefix}{key}"] = text
    return flat


def _number(line: Any, key: str) -> float:
    for part in key.split("."):
        line = line.get(part) if isinstance(line, dict) else None
    return line if isinstance(line, int | float) else math.nan
