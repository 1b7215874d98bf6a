"""The cores and memory that a run may use, and how many workers and hands they allow."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import loky
import numpy as np
import psutil

from hearts_env.core.layout import VIEW
from hearts_env.errors import InputError

from ..config import Config
from ..selfplay.device import gpu_count

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# Each worker needs this many hands an update to be worth its share of the exchanges.
_HANDS_PER_AUTO_WORKER = 64
_MAX_AUTO_WORKERS = 16
# Torch, the engine, and one slice of a minibatch: in a small network, and in a large one.
_LEAST_WORKER_BYTES, _MOST_WORKER_BYTES = 500e6, 700e6
_DECISION_BYTES = VIEW.itemsize + 200  # With its targets, and their copies.
_CHOICES_A_MOVE = 0.7  # The other moves are forced.


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ or {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= set(
        os.environ
    )


def torchrun_workers() -> int | None:
    """How many workers torchrun has started on all machines, if it started this one."""
    return int(os.environ["WORLD_SIZE"]) if under_torchrun() else None


def most_workers(config: Config) -> int:
    """One for each GPU, or else for each core."""
    return gpu_count(config.device) or min(usable_cores(), _MAX_AUTO_WORKERS)


def worker_count(config: Config) -> int:
    if config.workers != "auto":
        return config.workers
    most = most_workers(config)
    busy = min(most, config.update_size(most) // _HANDS_PER_AUTO_WORKER)
    return next((count for count in range(busy, 1, -1) if copies_that_fit(config, count)), 1)


def copies_that_fit(config: Config, workers: int) -> int:
    """How many runs of this many workers have ample room side by side."""
    update = _bytes_a_hand(config) * hands_held(config, workers)
    return int(usable_memory() // (workers * _MOST_WORKER_BYTES + update))


def require_room(config: Config, workers: int) -> None:
    """`workers` are those of the whole run, which under torchrun may span machines."""
    here, limit = int(os.environ.get("LOCAL_WORLD_SIZE", workers)), usable_memory()
    hands, a_hand = hands_held(config, workers), _bytes_a_hand(config) * here / workers
    fitting = int((limit - here * _LEAST_WORKER_BYTES) / a_hand)
    needed = here * _LEAST_WORKER_BYTES + a_hand * hands
    lack = f"about {needed / 1e9:.1f} GB of memory, and there are {limit / 1e9:.1f} GB here"
    if fitting <= 0 and here > 1:
        raise InputError(f"{here} workers need {lack}. Use fewer, or workers=auto")
    if 0 < fitting < hands:
        raise InputError(
            f"{config.section}.hands_per_update={hands} needs {lack}. Lower it to "
            f"{int(float(f'{0.8 * fitting:.1e}'))}, or spread the run over more machines"
        )


def hands_held(config: Config, workers: int) -> int:
    hands = config.update_size(workers)
    return min(hands, config.budget.hands or hands)


def _bytes_a_hand(config: Config) -> float:
    moves = [rules.players * (rules.hand_size + rules.pass_count) for rules in config.rules]
    return np.average(moves, weights=config.game_weights) * _CHOICES_A_MOVE * _DECISION_BYTES


def usable_cores() -> int:
    quotas = _cgroup_limits("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], ["cpu.max"])
    return min([loky.cpu_count(), *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    """In bytes. It heeds the shell's `ulimit -v` too."""
    limits = [psutil.virtual_memory().total]
    limits += (n for (n,) in _cgroup_limits("memory", ["memory.limit_in_bytes"], ["memory.max"]))
    if sys.platform == "linux":
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits(
    controller: str, v1_files: list[str], v2_files: list[str]
) -> Iterator[list[int]]:
    """Of our group and all above it. loky reads only the top, where SLURM and systemd set none."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            group, files = Path(path.lstrip("/")), v1_files if controllers else v2_files
            for folder in (_CGROUPS / controllers / each for each in (group, *group.parents)):
                with suppress(OSError, ValueError):  # No limit is no file, "max" or -1.
                    numbers = [
                        int(n) for name in files for n in (folder / name).read_text().split()
                    ]
                    if numbers and numbers[0] > 0:
                        yield numbers
