"""Kill a run with SIGKILL at random moments, and compare it with one that was left alone.

python -m tests.runs.kill_check 50
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from .support import (
    POOL,
    SMALL,
    assert_same_run,
    finish,
    started,
    updates_logged,
    wait_for_updates,
)

UPDATES_PER_KILL = 8


def check(folder, kills, seed=0):
    """With two workers and the pool on. It saves after every update, so kills often hit a save."""
    settings = [*SMALL, *POOL, "workers=2", "checkpoint.every_seconds=0", "checkpoint.keep=3"]
    settings += ["monitor.deals=4", "monitor.every_updates=3"]
    settings += [f"budget.hands={32 * UPDATES_PER_KILL * (kills + 3) + 7}"]
    calm, killed, dice = folder / "calm", folder / "killed", random.Random(seed)

    def command():
        if (killed / "config.yaml").exists():
            return ["--resume", killed]
        return ["quick", *settings, "--out", killed]

    began = time.monotonic()
    with started("quick", *settings, "--out", calm) as process:
        wait_for_updates(process, calm, 1)
        start_up = time.monotonic() - began
        finish(process)
    for kill in range(kills):
        with started(*command()) as process:
            if kill % 5 == 4:  # While it loads, or rewinds its metrics.
                time.sleep(dice.uniform(0, start_up))
            else:
                goal = updates_logged(killed) + dice.randint(1, UPDATES_PER_KILL)
                wait_for_updates(process, killed, goal)
                time.sleep(dice.uniform(0, 0.05))
            assert process.poll() is None, "the run ended before it was killed"
    with started(*command()) as process:
        assert "from hand" in finish(process)
    assert_same_run(calm, killed)
    assert not list(killed.rglob("*.partial"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), int(sys.argv[1]), seed=1)
    print(f"The same tensors and metrics after {sys.argv[1]} kills")
