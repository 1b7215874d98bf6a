"""Runs in processes of their own: signals, several workers, and torchrun on the loopback."""

import json
import os
import signal
import socket
import sys
from contextlib import ExitStack

import pytest

from training import load_agent

from . import kill_check
from .support import (
    PROBES,
    SMALL,
    finish,
    is_alive,
    started,
    untimed_metrics,
    wait_for_updates,
    wait_until,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they send POSIX signals")
NOTED = [*SMALL, f"shaping={PROBES}:note_deals"]


def notes(folder, kind):
    """What the probes noted, by process id."""
    return {
        int(path.name.partition("-")[2]): list(map(json.loads, path.read_text().splitlines()))
        for path in folder.glob(f"{kind}-*")
    }


def test_workers_keep_the_same_weights_and_play_different_deals(tmp_path):
    own = f"network={{class: '{PROBES}:Watched'}}"
    arguments = ("quick", *NOTED, own, "workers=2", "--out", tmp_path / "run")
    with started(*arguments, PROBE_FOLDER=tmp_path) as process:
        finish(process)
    first, second = (steps[-6:] for steps in notes(tmp_path, "weights").values())  # No warm-ups.
    assert first == second and len(set(first)) == 6
    updates = [deals for worker in notes(tmp_path, "deals").values() for deals in worker[-3:]]
    assert [len(deals) for deals in updates] == [16] * 6
    assert len({deal for deals in updates for deal in deals}) == 96


def test_a_killed_run_resumes_to_the_same_bytes(tmp_path):
    kill_check.check(tmp_path, kills=3)


@pytest.mark.parametrize("victim", ["leader", "worker", "nobody"])
def test_no_worker_lingers_and_the_checkpoint_is_whole(tmp_path, victim):
    run = tmp_path / "run"
    arguments = ("quick", *NOTED, "workers=2", "budget.hands=1e9", "--out", run)
    with started(*arguments, PROBE_FOLDER=tmp_path) as process:
        wait_for_updates(process, run, 2)
        (worker,) = notes(tmp_path, "rank").keys() - {process.pid}
        if victim == "leader":
            process.kill()
        elif victim == "worker":
            os.kill(worker, signal.SIGKILL)
            assert "another worker of this run has stopped" in finish(process, 1)
        else:
            process.terminate()
            assert "hearts train --resume" in finish(process, 128 + signal.SIGTERM)
        wait_until(lambda: not is_alive(worker), 30)
    saved = untimed_metrics(run)[-1]["hands"] if victim == "nobody" else 0
    assert load_agent(run).hands == saved


def test_two_nodes_go_on_from_the_last_checkpoint_when_torchrun_restarts_them(tmp_path):
    run = tmp_path / "run"
    arguments = ("quick", *NOTED, "budget.hands=3200", "checkpoint.every_seconds=0")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1"]
    torchrun += [f"--master-port={port}", "--max-restarts=1"]
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(
                started(
                    *(*arguments, "--out", run, "--auto-resume"),
                    launcher=[*torchrun, f"--node-rank={node}"],
                    GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
                    PROBE_FOLDER=tmp_path,
                )
            )
            for node in (0, 1)
        ]
        wait_for_updates(nodes[0], run, 3)
        pids = {ranks[0]: pid for pid, ranks in notes(tmp_path, "rank").items()}
        os.kill(pids[1], signal.SIGKILL)
        output, _ = map(finish, nodes)
    assert "on 2 workers, from hand" in output and not is_alive(pids[0])
    assert [line["hands"] for line in untimed_metrics(run)] == list(range(32, 3201, 32))
