"""The cores and the memory that this process may use, which may be far less than the machine's."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import loky
import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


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
