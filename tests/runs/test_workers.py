"""How many workers a run takes, how much each plays, and what joining them leaves behind."""

import os
from pathlib import Path

import pytest
import torch
import torch.distributed as dist

from hearts_env import InputError
from training import train
from training.config import load_config
from training.run_folder import read_metrics
from training.runs import resources, workers
from training.selfplay.device import choose_device

from .support import SMALL


@pytest.mark.parametrize(
    ("overrides", "sizes"),
    [
        ([], [448, 896, 3584]),
        (["ppo.hands_per_update= AUTO"], [448, 896, 3584]),
        (["ppo={hands_per_update: AUTO}"], [448, 896, 3584]),
        (["budget.hands=1e6"], [256, 256, 256]),
        (["ppo.hands_per_update=300"], [300, 300, 300]),
    ],
)
def test_updates_grow_with_the_workers_only_when_time_is_the_budget(overrides, sizes):
    config = load_config("quick", overrides)
    assert [config.update_size(count) for count in (1, 2, 8)] == sizes


@pytest.mark.parametrize(
    ("overrides", "cores", "gigabytes", "gpus", "count"),
    [
        ([], 1, 99, 0, 1),
        ([], 6, 99, 0, 6),
        ([], 96, 99, 0, 16),
        (["budget.hands=1e6"], 96, 99, 0, 4),
        (["ppo.hands_per_update=32"], 96, 99, 0, 1),
        (["workers=40"], 2, 1, 0, 40),
        ([], 96, 4, 0, 5),
        ([], 96, 0.6, 0, 1),
        (["ppo.hands_per_update=50000"], 96, 4, 0, 3),
        (["device=cuda"], 96, 99, 1, 1),
        (["device=cuda"], 7, 99, 2, 2),
        (["device=cuda"], 16, 99, 8, 8),
        (["device=cuda:1"], 96, 99, 8, 1),
    ],
)
def test_auto_takes_what_it_has_and_can_keep_busy(
    monkeypatch, overrides, cores, gigabytes, gpus, count
):
    monkeypatch.setattr(resources, "usable_cores", lambda: cores)
    monkeypatch.setattr(resources, "usable_memory", lambda: gigabytes * 1e9)
    monkeypatch.setattr("hearts_env.core.cuda.has_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert resources.worker_count(load_config("quick", overrides)) == count


def test_a_gpu_that_is_counted_but_cannot_be_used_is_refused(monkeypatch):
    def too_old(*arguments, **keywords):
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040).")

    monkeypatch.setattr("hearts_env.core.cuda.has_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", too_old)
    with pytest.raises(InputError, match=r"cannot use cuda:1: .* too old .*\n.*update it"):
        choose_device("cuda", 3)
    with pytest.raises(InputError, match="finds 2 GPUs"):
        choose_device("cuda:2", 0)


def test_two_workers_play_twice_the_hands_in_an_update(tmp_path):
    overrides = [*SMALL, "workers=2", "ppo.hands_per_update=auto", "budget.seconds=0.5"]
    lines = read_metrics(train("quick", overrides, out=tmp_path))
    assert lines and all(line["hands"] == 896 * line["update"] for line in lines)


@pytest.mark.skipif(not hasattr(os, "SCHED_BATCH"), reason="only Linux has this policy")
def test_only_the_exchange_threads_wait_their_turn(tmp_path):
    if os.sched_getscheduler(0) != os.SCHED_OTHER:
        pytest.skip("the tests were started under a policy of their own")
    threads = Path("/proc/self/task")
    before = set(threads.iterdir())
    with workers._joined_locally(0, 1, str(tmp_path / "store")):
        started = [int(thread.name) for thread in set(threads.iterdir()) - before]
        assert set(map(os.sched_getscheduler, started)) == {os.SCHED_BATCH}
        assert os.sched_getscheduler(0) == os.SCHED_OTHER


def test_workers_join_where_the_policy_cannot_be_set(monkeypatch, tmp_path):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse, raising=False)
    with workers._joined_locally(0, 1, str(tmp_path / "store")):
        assert dist.is_initialized()
