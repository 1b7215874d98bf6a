"""Refusing an update that cannot fit in memory, before the system ends the run without a word."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from hearts_env.core.layout import VIEW
from hearts_env.errors import InputError

from ..config import Config

_WORKER_BYTES = 500e6  # Torch, the engine, and one slice of a minibatch in a small network.
_DECISION_BYTES = VIEW.itemsize + 200  # With its targets, and their copies.
_CHOICES_A_MOVE = 0.7  # The other moves are forced.


def require_room(config: Config, workers: int) -> None:
    """`workers` are those of the whole run, which under torchrun may span machines."""
    here = int(os.environ.get("LOCAL_WORLD_SIZE", workers))
    moves = [rules.players * (rules.hand_size + rules.pass_count) for rules in config.rules]
    a_hand = np.average(moves, weights=config.game_weights) * _CHOICES_A_MOVE * _DECISION_BYTES
    hands, limit = config.update_size(workers), _memory_limit()
    fitting = int((limit - here * _WORKER_BYTES) / a_hand * workers / here)
    if 0 < fitting < min(hands, config.budget.hands or hands):
        needed = here * (_WORKER_BYTES + a_hand * hands / workers)
        raise InputError(
            f"ppo.hands_per_update={hands} needs about {needed / 1e9:.1f} GB of memory, and there "
            f"are {limit / 1e9:.1f} GB here. Lower it to {int(float(f'{0.8 * fitting:.1e}'))}, "
            "or spread the run over more machines"
        )


def _memory_limit() -> float:
    """The least of the machine's memory, a container's share, and the shell's `ulimit -v`."""
    if sys.platform == "win32":  # There, an array that is too large raises MemoryError.
        return 1e15
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)
