"""Starting the extra processes of `workers=N` on this machine."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch.distributed as dist

from ..config import Config
from ..errors import TrainingError
from .cluster import Cluster, joined

# Each worker needs this many hands an update to be worth its share of the exchanges.
_HANDS_PER_AUTO_WORKER = 64
_MAX_AUTO_WORKERS = 16  # Each takes up to 0.5 GB of memory.
_READY = b"ready\n"
# A fresh interpreter, unlike multiprocessing's, does not run the user's script again.
_BOOTSTRAP = """
import json, sys
path, home, *place = json.loads(sys.argv[1])
sys.path[:] = [home, *path]
import training
del sys.path[0]
from training.running.trainer import follow
follow(*place)
"""


def worker_count(config: Config) -> int:
    if config.workers != "auto":
        return config.workers
    if not dist.is_available():
        return 1
    most = min(_usable_cores(), _MAX_AUTO_WORKERS)
    return max(1, min(most, config.update_size(most) // _HANDS_PER_AUTO_WORKER))


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:  # A container may see every core of its host, but be allowed only a few.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):
        return cores or 1
    return min(cores or 1, round(quota / period))


@contextmanager
def local_cluster(size: int) -> Iterator[Cluster]:
    """Lead `size - 1` new processes, none of which outlives the block or this process."""
    if size == 1:
        yield Cluster()
        return
    with ExitStack() as stack:
        store = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "store"))
        children = [stack.enter_context(_child(rank, size, store)) for rank in range(1, size)]
        for child in children:
            assert child.stdout
            if not any(line.endswith(_READY) for line in child.stdout):
                raise TrainingError("a worker failed to start")
        with _joined_locally(0, size, store) as cluster:
            yield cluster


@contextmanager
def _child(rank: int, size: int, store: str) -> Iterator["subprocess.Popen[bytes]"]:
    setup = json.dumps(
        [list(map(str, sys.path)), str(Path(__file__).parents[2]), rank, size, store]
    )
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, setup],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        # Ctrl-C is for the leader, which tells the others when to stop.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def join_leader(rank: int, size: int, store: str) -> Iterator[Cluster]:
    """The child's side of `local_cluster`."""
    threading.Thread(target=_exit_with_leader, daemon=True).start()
    os.write(1, _READY)
    os.dup2(2, 1)  # Nobody reads that pipe any further.
    with _joined_locally(rank, size, store) as cluster:
        yield cluster


def _exit_with_leader() -> None:
    os.read(0, 1)  # Returns when the leader's end of the pipe closes, however it dies.
    os._exit(1)


@contextmanager
def _joined_locally(rank: int, size: int, store: str) -> Iterator[Cluster]:
    """Gloo would otherwise listen on the machine's outside address."""
    loopback = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
    pinned = bool(loopback) and "GLOO_SOCKET_IFNAME" not in os.environ
    if pinned:
        os.environ["GLOO_SOCKET_IFNAME"] = loopback[0]
    try:
        with joined(rank, size, rank, dist.FileStore(store, size)) as cluster:
            yield cluster
    finally:
        if pinned:
            del os.environ["GLOO_SOCKET_IFNAME"]
