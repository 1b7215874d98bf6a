"""The table of docs/baselines.md, from three sweeps: python -m benchmarks.baselines TINY MINI FULL

Each sweep is over `algorithm` and `seed`.
"""

import argparse
from pathlib import Path

import numpy as np

from training import evaluate, exploit
from training.config.built_in import ALGORITHMS
from training.evaluation.intervals import estimate
from training.run_folder import read_metrics

from .common import machine, margin, print_table

OPPONENTS = ("heuristic-v0", "pretrained-v1")


def runs_of(sweep: Path, algorithm: str) -> list[Path]:
    return sorted(sweep.glob(f"algorithm={algorithm}_seed=*"))


def mean_of(figures: list[float]) -> str:
    found = estimate(np.array(figures))
    return f"{found.mean:.3f} ± {found.high - found.mean:.3f}"


def logged(runs: list[Path]) -> str:
    return mean_of([read_metrics(run)[-1]["exploitability"] for run in runs])


def row(algorithm: str, args: argparse.Namespace) -> list[str]:
    tiny = runs_of(args.tiny, algorithm)
    whole = mean_of([exploit(f"{run},sample=true", exact=True).margin for run in tiny])
    small = [logged(tiny), whole, logged(runs_of(args.mini, algorithm))]
    full = runs_of(args.full, algorithm)
    hands = np.mean([read_metrics(run)[-1]["hands"] for run in full])
    results = (evaluate(full, other, deals=args.deals, seed=args.seed) for other in OPPONENTS)
    return [f"`{algorithm}`", *small, f"{round(hands, -3):,.0f}", *map(margin, results)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tiny", "mini", "full"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print(machine())
    header = [
        "Algorithm",
        "`tiny`",
        "`tiny`, whole policy",
        "`mini`",
        "Hands",
        *(f"Over `{name}`" for name in OPPONENTS),
    ]
    print_table(header, (row(algorithm, args) for algorithm in ALGORITHMS))
