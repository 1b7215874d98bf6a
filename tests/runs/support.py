"""Small runs, in this process or in one of their own, and comparing them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch

ROOT = Path(__file__).parents[2]
PROBES = str(Path(__file__).with_name("probes.py"))
SMALL = [
    "workers=1",
    "budget.hands=96",
    "ppo.hands_per_update=32",
    "ppo.minibatches=2",
    "network.width=16",
    "network.card_width=16",
    "monitor.deals=0",
]
POOL = [
    "opponents={current: 2, snapshots: 2, agents: [heuristic, random]}",
    "opponents.snapshot_every=2",
    "opponents.keep_snapshots=3",
]


def tensor_bytes(folder):
    tensors = safetensors.torch.load((Path(folder) / "latest.safetensors").read_bytes())
    return {name: t.reshape(-1).view(dtype=t.byte().dtype).tolist() for name, t in tensors.items()}


def untimed_metrics(folder):
    lines = map(json.loads, (Path(folder) / "metrics.jsonl").read_text().splitlines())
    return [{key: value for key, value in line.items() if key != "time"} for line in lines]


def assert_same_run(first, second):
    assert untimed_metrics(first) == untimed_metrics(second)
    ours, theirs = tensor_bytes(first), tensor_bytes(second)
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def updates_logged(folder):
    path = Path(folder) / "metrics.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def wait_for_updates(process, folder, count):
    wait_until(lambda: updates_logged(folder) >= count or process.poll() is not None)
    assert process.poll() is None, process.communicate()[0]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@contextmanager
def started(*arguments, launcher=(), **variables):
    """`hearts train` in a process of its own, which is ended with the block."""
    with subprocess.Popen(
        [sys.executable, *launcher, "-m", "training", "train", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM if launcher else signal.SIGKILL)


def finish(process, status=0):
    output = process.communicate(timeout=600)[0]
    assert process.returncode == status, output
    return output
