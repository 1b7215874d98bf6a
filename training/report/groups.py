"""Runs as a report sees them, grouped where their configs differ only in seed."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hearts_env import InputError, Rules
from hearts_env.files.textfile import AnyPath

from ..config import Config, load_config
from ..evaluation.entries import matching_paths
from ..evaluation.intervals import Values
from ..run_folder import CONFIG, METRICS, read_metrics
from .folder import holds_report

_MAX_LABEL_KEYS = 3


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    name: str  # As much of its path as tells it from the others.
    config: Config
    metrics: list[dict[str, Any]]

    @property
    def settings(self) -> dict[str, Any]:
        """By dotted key, without the seed."""
        flat = dict(_flattened(self.config.to_dict()))
        return {key: value for key, value in flat.items() if key not in ("seed", "version")}

    def setting(self, key: str) -> Any:
        """Also for a key that the stored config leaves out because it has its default."""
        value: Any = self.config
        for part in key.replace("game.", "game.rules.", key.startswith("game.")).split("."):
            value = None if isinstance(value, Mapping) else getattr(value, part, None)
        return self.settings.get(key, value if isinstance(value, str | int | float) else None)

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
    """The runs of one setting."""

    number: int  # From 1.
    label: str  # As in "gae_lambda=0.3".
    runs: tuple[Run, ...]
    differences: dict[str, Any]  # The settings that are not the same in every group.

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
        metrics = read_metrics(path) if (path / METRICS).exists() else []
        run = Run(path, name, load_config(path / CONFIG), metrics)
        alike.setdefault(json.dumps(run.settings, sort_keys=True), []).append(run)
    firsts = [runs[0] for runs in alike.values()]
    keys = dict.fromkeys(key for run in firsts for key in run.settings)
    varied = [key for key in keys if len({as_text(run.settings.get(key)) for run in firsts}) > 1]
    differences = [{key: run.setting(key) for key in varied} for run in firsts]
    labels = _labels(differences) if varied else [_joined(runs) for runs in alike.values()]
    return [
        Group(index + 1, labels[index], tuple(runs), differences[index])
        for index, runs in enumerate(alike.values())
    ]


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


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


def _labels(differences: Sequence[Mapping[str, Any]]) -> list[str]:
    """Every key that differs if they are few, or else enough of them to tell the groups apart."""

    def kinds(keys: Sequence[str]) -> int:
        return len({as_text([each[key] for key in keys]) for each in differences})

    telling = [key for key in differences[0] if not key.startswith(("checkpoint.", "monitor."))]
    shown = telling.copy() if len(telling) <= _MAX_LABEL_KEYS else []
    for key in (*telling, *differences[0]):
        if kinds([*shown, key]) > kinds(shown):
            shown.append(key)
    endings = Counter(key.rpartition(".")[2] for key in differences[0])
    names = {key: end if endings[end := key.rpartition(".")[2]] == 1 else key for key in shown}
    rest = [] if set(telling) <= set(shown) else ["…"]
    return [
        ", ".join([*(f"{names[key]}={as_text(each[key])}" for key in shown), *rest])
        for each in differences
    ]


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def _number(line: Any, key: str) -> float:
    for part in key.split("."):
        line = line.get(part) if isinstance(line, dict) else None
    return line if isinstance(line, int | float) else math.nan
