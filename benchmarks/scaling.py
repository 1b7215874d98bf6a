"""Ten times the work, and more workers, on Linux or macOS: python -m benchmarks.scaling"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium

from training import evaluate, train
from training.runs import read_metrics

from .common import machine, print_table, use_one_core


def vector_seconds(tables: int) -> float:
    envs = gymnasium.make_vec("hearts_env:Hearts-v0", tables, opponents="random")
    info = envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))[-1]
    began = time.perf_counter()
    for _ in range(500):
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]
    return time.perf_counter() - began


def last_metrics(*overrides: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        return read_metrics(train("quick", overrides, out=Path(folder)))[-1]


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


def worker_rows(workers: int, hands: int, rounds: int = 3) -> Iterator[list[str]]:
    phases = ("play", "learn", "sync")
    lone_rates: list[float] = []
    lines: dict[int, list[dict[str, Any]]] = {1: [], workers: []}
    for _ in range(rounds):
        for count, found in lines.items():
            size = f"ppo.hands_per_update={hands}"
            found.append(last_metrics(f"workers={count}", size, "budget.seconds=8"))
    for count, found in lines.items():
        rates = [line["hands"] / line["time"]["total"] for line in found]
        lone_rates = lone_rates or rates
        ratios = [rate / lone for rate, lone in zip(rates, lone_rates, strict=True)]
        spent = [median(line["time"][phase] / line["update"] for line in found) for phase in phases]
        yield [
            f"{hands:,}",
            str(count),
            f"{median(rates):,.0f}",
            f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})",
            *(f"{1000 * seconds:.0f}" for seconds in spent),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["size", "workers"])
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    print(machine())
    if args.only != "workers":
        print_table(["Job", "Seconds", "Peak MiB"], growth_rows())
    if args.only != "size":
        header = ["Hands an update", "Workers", "Hands/s", "Ratio", "Play, ms", "Learn", "Sync"]
        print_table(header, (row for n in (256, 1024) for row in worker_rows(args.workers, n)))
