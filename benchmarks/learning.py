"""How soon `quick` beats the built-in agents, on one core: python -m benchmarks.learning"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from training import evaluate, load_agent

from .common import machine, margin, print_table, seeded_runs, use_one_core


def rows(folder: Path, budgets: list[float], seeds: int, deals: int) -> Iterator[list[str]]:
    """Each budget gets runs of its own, since the learning rate falls over the whole of it."""
    for seconds in budgets:
        runs = seeded_runs(folder / str(seconds), seconds, seeds)
        hands = sum(load_agent(run).hands for run in runs) / seeds
        results = [evaluate(runs, opponent, deals=deals) for opponent in ("heuristic", "search")]
        yield [f"{seconds:g}", f"{hands:,.0f}", *map(margin, results)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="+", default=[2, 5, 15])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--deals", type=int, default=300)
    args = parser.parse_args()
    use_one_core()
    print(f"{machine()}. {args.seeds} seeds on {args.deals:,} deals; 95% intervals over both.")
    with tempfile.TemporaryDirectory() as scratch:
        measured = rows(Path(scratch), args.seconds, args.seeds, args.deals)
        print_table(["Seconds", "Hands", "Over `heuristic`", "Over `search`"], measured)
