"""Starting the workers of one run and joining them, on one machine or under torchrun."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch.distributed as dist

from hearts_env.agents.processes.launcher import start, when_released

from ..config import Config
from ..errors import TrainingError, note
from ..selfplay.cluster import Cluster
from .resources import worker_count

# How long to wait for a worker that is silent but not dead. A dead one is noticed at once.
_TIMEOUT = timedelta(minutes=10)
_READY = b"ready\n"


@contextmanager
def local_cluster(config: Config, follow: Callable[[int, int, str], None]) -> Iterator[Cluster]:
    """Lead new processes that run `follow`, none of which outlives the block or this process."""
    cluster, size = Cluster(), worker_count(config)
    with ExitStack() as stack:
        try:
            if size > 1:
                cluster = stack.enter_context(_leading(size, follow))
        except TrainingError as error:
            if config.workers != "auto":
                raise
            note(f"Training on one worker, because {error}")
        yield cluster


@contextmanager
def _leading(size: int, follow: Callable[[int, int, str], None]) -> Iterator[Cluster]:
    with ExitStack() as stack:
        store = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "store"))
        children = []
        for rank in range(1, size):
            child = stack.enter_context(start(follow, rank, size, store, stdout=subprocess.PIPE))
            stack.callback(child.kill)
            children.append(child)
        for child in children:
            if not any(line.endswith(_READY) for line in child.stdout or ()):
                raise TrainingError("a worker failed to start")
        yield stack.enter_context(_joined_locally(0, size, store))


@contextmanager
def join_leader(rank: int, size: int, store: str) -> Iterator[Cluster]:
    """The child's side of `local_cluster`."""
    when_released(lambda: os._exit(1))
    os.write(1, _READY)
    os.dup2(2, 1)  # Nobody reads that pipe any further.
    with _joined_locally(rank, size, store) as cluster:
        yield cluster


@contextmanager
def _joined_locally(rank: int, size: int, store: str) -> Iterator[Cluster]:
    """Gloo would otherwise listen on the machine's outside address."""
    loopback = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
    pinned = bool(loopback) and "GLOO_SOCKET_IFNAME" not in os.environ
    if pinned:
        os.environ["GLOO_SOCKET_IFNAME"] = loopback[0]
    try:
        with _joined(rank, size, rank, lambda: dist.FileStore(store, size)) as cluster:
            yield cluster
    finally:
        if pinned:
            del os.environ["GLOO_SOCKET_IFNAME"]


@contextmanager
def _starting_patient_threads() -> Iterator[None]:
    """On Linux, threads started in this block wait their turn when they wake.

    Gloo's socket thread would push aside the thread that holds its lock, and then spin on that
    lock for a time slice: 3 ms an exchange, where there is no spare core.
    """
    changed = False
    with suppress(AttributeError, OSError):  # Another system, or a sandbox that forbids it.
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            changed = True
    try:
        yield
    finally:
        if changed:
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


@contextmanager
def _joined(rank: int, size: int, local_rank: int, store: Callable[[], Any]) -> Iterator[Cluster]:
    """Meet the other workers, through the store that this function opens."""
    if not (dist.is_available() and dist.is_gloo_available()):
        raise TrainingError("the workers cannot connect: this build of PyTorch has no Gloo")
    try:
        with _starting_patient_threads():
            dist.init_process_group(
                "gloo", store=store(), rank=rank, world_size=size, timeout=_TIMEOUT
            )
    except (RuntimeError, ValueError) as error:
        # torch names groups by a count, which a later run's new workers would not share.
        dist.distributed_c10d._world.group_count = 0
        cause = str(error).strip().partition("\n")[0]
        raise TrainingError(
            f"the workers cannot connect: {cause}\n"
            "GLOO_SOCKET_IFNAME must name a network interface that all of them reach, such as eth0."
        ) from error
    try:
        yield Cluster(rank, size, local_rank)
    finally:
        dist.destroy_process_group()


def joined_under_torchrun() -> AbstractContextManager[Cluster]:
    rank, size, local_rank = (
        int(os.environ.get(name, 0)) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")
    )
    return _joined(rank, size, local_rank, lambda: _fresh_store(rank, size))


def _fresh_store(rank: int, size: int) -> Any:
    """A part of torchrun's store that no earlier attempt has left its workers' addresses in.

    The nodes may count their restarts differently. So each worker asks under a new random key,
    and the leader answers with the name of this attempt.
    """
    store = next(dist.rendezvous("env://", timeout=_TIMEOUT))[0]
    word = secrets.token_hex(8)
    if rank:
        store.set(f"hearts/asks/{rank}", word)
        word = store.get(f"hearts/answer/{word}").decode()
        store.add(f"hearts/{word}/answered", 1)
    deadline = time.monotonic() + _TIMEOUT.total_seconds()
    while not rank and store.add(f"hearts/{word}/answered", 0) < size - 1:
        if time.monotonic() > deadline:
            raise RuntimeError("not all of them have started")
        for other in range(1, size):
            store.set(f"hearts/answer/{store.get(f'hearts/asks/{other}').decode()}", word)
        time.sleep(0.05)
    return dist.PrefixStore(f"hearts/{word}", store)
