"""What the benchmarks share: one core, the machine's description, and Markdown tables."""

import os
import platform
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch

from hearts_env import Rules
from hearts_env.rules.presets import PRESETS
from training import Evaluation, train
from training.run_folder import read_metrics

_FULL_SIZE = {name: preset for name, preset in PRESETS.items() if "deck" not in preset.options}
GAMES = [Rules(name, size) for name, preset in _FULL_SIZE.items() for size in preset.table_sizes]
SMALL_GAMES = [Rules("tiny"), Rules("mini", 3), Rules("mini", 4)]
PHASES = ("environment", "network", "learn", "sync")  # Of an update, as a run logs their times.


def use_one_core() -> None:
    torch.set_num_threads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seeded_runs(folder: Path, seconds: float, seeds: int, *overrides: str) -> list[Path]:
    """`quick` once with each seed, on one worker unless the overrides say otherwise."""
    common = ["workers=1", f"budget.seconds={seconds}", "monitor.deals=0", *overrides]
    return [
        train("quick", [*common, f"seed={seed}"], out=folder / str(seed)) for seed in range(seeds)
    ]


def last_metrics(*overrides: str) -> dict[str, Any]:
    """The last line that a run of `quick` logs."""
    with tempfile.TemporaryDirectory() as folder:
        return read_metrics(train("quick", overrides, out=Path(folder)))[-1]


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    vectors = torch.backends.cpu.get_cpu_capability()
    return f"{processor} ({vectors}), Python {platform.python_version()}, torch {torch.__version__}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def margin(result: Evaluation) -> str:
    return f"{result.margin:+.2f} ± {result.high - result.margin:.2f}"
