"""Test, time and profile the GPU's path on an idle machine: python -m benchmarks.gpu [PART ...]

Each part takes less than ten minutes. With `--device cpu`, the same parts run on the processor.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

from hearts_env import ArrayEnv
from training import Exploitation, evaluate, exploit, train
from training.config import Config, load_config, save_config
from training.run_folder import read_metrics
from training.runs.job import new_job
from training.runs.sizing import sized
from training.selfplay.cluster import Cluster

from .common import PHASES, machine, margin, print_table


def strong(args: argparse.Namespace, *keys: str) -> Config:
    keys = f"device={args.device}", "workers=1", f"budget.seconds={args.seconds}", *keys
    return sized(load_config("strong", keys))


def tests(args: argparse.Namespace) -> None:
    subprocess.run([sys.executable, "-m", "pytest", "-q", "tests/devices/test_gpu.py"], check=True)


def arrays(args: argparse.Namespace) -> None:
    def rate(tables: int) -> list[str]:
        env = ArrayEnv("hearts", tables, 0, args.device)
        slots, steps = env.reset().seat % 2, 0
        int(env.step(slots).seat[0])  # Reading a number waits for the GPU.
        began = time.perf_counter()
        while time.perf_counter() - began < 2:
            step, steps = env.step(slots), steps + 1
        int(step.seat[0])
        return [f"{tables:,}", f"{tables * steps / (time.perf_counter() - began):,.0f}"]

    print_table(["Tables", "Decisions/s"], map(rate, (1, 64, 1024, 16_384, 131_072)))


def start(args: argparse.Namespace) -> None:
    """From the command to the end of its first update."""
    config = strong(args, "monitor.deals=0")
    with tempfile.TemporaryDirectory() as folder:
        names = "HEARTS_CACHE_DIR", "NUMBA_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR"
        caches, file = dict.fromkeys(names, folder), Path(folder, "one.yaml")
        save_config(load_config(config, [f"budget.hands={config.update_size(1)}"]), file)
        command = [sys.executable, "-m", "training", "train", str(file), "--out"]
        for cache in ("empty", "full"):
            began = time.perf_counter()
            subprocess.run([*command, Path(folder, cache)], env=os.environ | caches, check=True)
            print(f"With a cache that is {cache}: {time.perf_counter() - began:.0f} s")


def profile(args: argparse.Namespace) -> None:
    config = strong(args)
    learner, hands = new_job(config, ()).learner(Cluster()), config.update_size(1)
    for _ in range(3):  # Until its launches are recorded.
        learner.update(hands, 0)
    began = time.perf_counter()
    for _ in range(6):
        learner.update(hands, 0)
    print(f"Self-play takes {6 * hands / (time.perf_counter() - began):,.0f} hands a second.")
    with torch.profiler.profile() as profiler:
        learner.update(hands, 0)
    for by in ("self_cpu_time_total", "self_device_time_total"):
        print(profiler.key_averages().table(sort_by=by, row_limit=20))


def pace(run: Path) -> list[str]:
    """The first update, which warms the device up, is left out."""
    first, *_, last = read_metrics(run)
    spent = {key: last["time"][key] - first["time"][key] for key in last["time"]}
    phases = (1000 * spent[phase] / (last["update"] - 1) for phase in PHASES)
    rate = (last["hands"] - first["hands"]) / spent["total"]
    return [f"{rate:,.0f}", *(f"{each:.0f}" for each in phases)]


PACE = ["Hands/s", "Environment, ms", "Network", "Learn", "Sync"]


def learning(args: argparse.Namespace) -> None:
    run = train(strong(args, "seed=1"), out=args.out / "strong")
    found = evaluate(run, "pretrained-v2", deals=args.deals, seed=1, workers=args.workers)
    print_table([*PACE, "Over `pretrained-v2`"], [[*pace(run), margin(found)]])


def response(args: argparse.Namespace) -> None:
    keys = [f"device={args.device}", f"budget.seconds={args.seconds / 3}", "workers=1"]
    keys += [f"ppo.hands_per_update={strong(args).update_size(1)}", "ppo.minibatches=8"]
    found = exploit("pretrained-v1", keys, deals=args.deals, out=args.out / "response")
    assert isinstance(found, Exploitation)
    print(f"A response gains {margin(found.evaluation)} against pretrained-v1")


def workers(args: argparse.Namespace) -> None:
    """On the processor, with the sizes for ten million hands."""
    config = sized(
        load_config("strong", ["budget.hands=1e7", "monitor.deals=0", "stranger_share=0"])
    )

    def row(count: int) -> list[str]:
        keys = [f"workers={count}", f"budget.hands={4 * config.update_size(1)}"]
        return [str(count), *pace(train(config, keys, out=args.out / f"workers{count}"))]

    print_table(["Workers", *PACE], map(row, (1, args.workers)))


if __name__ == "__main__":
    parts = {f.__name__: f for f in (tests, arrays, start, profile, learning, response, workers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seconds", type=float, default=300, help="the budget of `strong`")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("runs/gpu"))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    print(machine(), *map(torch.cuda.get_device_name, range(torch.cuda.device_count())), sep=", ")
    for name in args.parts or parts:
        parts[name](args)
