"""How many workers a run takes, how much each plays, and what joining them leaves behind."""

import os
from pathlib import Path

import pytest
import torch.distributed as dist

from training import train
from training.config import load_config
from training.run_folder import read_metrics
from training.runs import workers

from .support import SMALL


@pytest.mark.parametrize(
    ("overrides", "sizes"),
    [
        ([], [448, 896, 3584]),
        (["ppo.hands_per_update= AUTO"], [448, 896, 3584]),
        (["ppo={hands_per_update: AUTO}"], [256, 512, 2048]),
        (["budget.hands=1e6"], [256, 256, 256]),
        (["ppo.hands_per_update=300"], [300, 300, 300]),
    ],
)
def test_updates_grow_with_the_workers_only_when_time_is_the_budget(overrides, sizes):
    config = load_config("quick", overrides)
    assert [config.update_size(count) for count in (1, 2, 8)] == sizes


@pytest.mark.parametrize(
    ("overrides", "cores", "count"),
    [
        ([], 1, 1),
        ([], 6, 6),
        ([], 96, 16),
        (["budget.hands=1e6"], 96, 4),
        (["ppo.hands_per_update=32"], 96, 1),
        (["workers=40"], 2, 40),
    ],
)
def test_auto_takes_the_cores_that_it_can_keep_busy(monkeypatch, overrides, cores, count):
    monkeypatch.setattr(workers, "usable_cores", lambda: cores)
    assert workers.worker_count(load_config("quick", overrides)) == count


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
