"""Ten times the work, on Linux or macOS: python -m benchmarks.scaling"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import gymnasium

from training import evaluate, train

from .common import last_metrics, machine, print_table, use_one_core


def vector_seconds(tables: int) -> float:
    envs = gymnasium.make_vec("hearts_env:Hearts-v0", tables, opponents="random")
    info = envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))[-1]
    began = time.perf_counter()
    for _ in range(500):
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]
    return time.perf_counter() - began


def training_seconds(hands: int) -> float:
    return last_metrics("workers=1", f"budget.hands={hands}")["time"]["total"]


def evaluation_seconds(deals: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        overrides = ["workers=1", "budget.hands=2000"]
        runs = [train("quick", [*overrides, f"seed={n}"], out=f"{folder}/{n}") for n in (0, 1)]
        began = time.perf_counter()
        evaluate(runs[0], runs[1], deals=deals)
        return time.perf_counter() - began


def _with_peak_memory(job: Callable[[int], float], size: int) -> tuple[float, float]:
    use_one_core()
    seconds, peak = job(size), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def growth_rows() -> Iterator[list[str]]:
    for name, job, usual in (
        ("`make_vec`, 500 steps, {:,} tables", vector_seconds, 1024),
        ("`train quick`, {:,} hands", training_seconds, 10_000),
        ("`eval` between two `quick` checkpoints, {:,} deals", evaluation_seconds, 2000),
    ):
        for size in (usual, 10 * usual):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                seconds, peak = fresh.submit(_with_peak_memory, job, size).result()
            yield [name.format(size), f"{seconds:.1f}", f"{peak:.0f}"]


if __name__ == "__main__":
    print(machine())
    print_table(["Job", "Seconds", "Peak MiB"], growth_rows())
