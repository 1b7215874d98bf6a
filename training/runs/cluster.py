"""The workers of one run, as seen from one of them. A lone worker's exchanges do nothing."""

import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from ..errors import TrainingError

# How long to wait for a worker that is silent but not dead. A dead one is noticed at once.
TIMEOUT = timedelta(minutes=10)


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ or {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= set(
        os.environ
    )


def torchrun_workers() -> int | None:
    """How many workers torchrun has started on all machines, if it started this one."""
    return int(os.environ["WORLD_SIZE"]) if under_torchrun() else None


class Cluster:
    """Rank 0, the leader, alone reads the clock and touches the run folder."""

    def __init__(self, rank: int = 0, size: int = 1, local_rank: int = 0) -> None:
        self.rank, self.size, self.local_rank = rank, size, local_rank

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, total: int) -> range:
        """This worker's part of `total` items."""
        return range(total * self.rank // self.size, total * (self.rank + 1) // self.size)

    def add_up(self, tensor: Tensor) -> Tensor:
        """The sum over all workers, which every one of them must call for in the same order."""
        if self.size == 1:
            return tensor
        total = tensor.cpu()
        with _exchanging():
            dist.all_reduce(total)
        return total.to(tensor.device)

    def copy_from_leader(self, tensors: Iterable[Tensor]) -> None:
        floats = [tensor for tensor in tensors if tensor.is_floating_point()]
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in floats]).cpu()
            with _exchanging():
                dist.broadcast(flat, 0)
            for tensor, part in zip(floats, flat.split([t.numel() for t in floats]), strict=True):
                tensor.copy_(part.view_as(tensor))

    def from_leader(self, value: Any) -> Any:
        """The leader's `value`, so that the other machines need none of its files."""
        box = [value]
        if self.size > 1:
            with _exchanging():
                dist.broadcast_object_list(box, 0)
        return box[0]

    def gather(self, value: Any) -> list[Any]:
        """Every worker's `value`, by rank."""
        values = [value] * self.size
        if self.size > 1:
            with _exchanging():
                dist.all_gather_object(values, value)
        return values

    def wait_for_all(self) -> None:
        self.add_up(torch.zeros(1))


@contextmanager
def _exchanging() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise TrainingError("another worker of this run has stopped") from error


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
def joined(rank: int, size: int, local_rank: int, store: Callable[[], Any]) -> Iterator[Cluster]:
    """Meet the other workers, through the store that this function opens."""
    if not (dist.is_available() and dist.is_gloo_available()):
        raise TrainingError("the workers cannot connect: this build of PyTorch has no Gloo")
    try:
        with _starting_patient_threads():
            dist.init_process_group(
                "gloo", store=store(), rank=rank, world_size=size, timeout=TIMEOUT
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
    return joined(rank, size, local_rank, lambda: _fresh_store(rank, size))


def _fresh_store(rank: int, size: int) -> Any:
    """A part of torchrun's store that no earlier attempt has left its workers' addresses in.

    The nodes may count their restarts differently. So each worker asks under a new random key,
    and the leader answers with the name of this attempt.
    """
    store = next(dist.rendezvous("env://", timeout=TIMEOUT))[0]
    word = secrets.token_hex(8)
    if rank:
        store.set(f"hearts/asks/{rank}", word)
        word = store.get(f"hearts/answer/{word}").decode()
        store.add(f"hearts/{word}/answered", 1)
    deadline = time.monotonic() + TIMEOUT.total_seconds()
    while not rank and store.add(f"hearts/{word}/answered", 0) < size - 1:
        if time.monotonic() > deadline:
            raise RuntimeError("not all of them have started")
        for other in range(1, size):
            store.set(f"hearts/answer/{store.get(f'hearts/asks/{other}').decode()}", word)
        time.sleep(0.05)
    return dist.PrefixStore(f"hearts/{word}", store)
