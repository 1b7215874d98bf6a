"""Margins in every preset and table size: python -m benchmarks.games pretrained/search ...

`trained` stands for `quick`, trained on the row's game for --seconds on one core.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from training import evaluate, train

from .common import GAMES, SMALL_GAMES, machine, margin, print_table


def rows(pairs: list[list[str]], deals: int, seconds: float, seed: int) -> Iterator[list[str]]:
    for rules in GAMES + SMALL_GAMES:
        with tempfile.TemporaryDirectory() as folder:
            if any("trained" in pair for pair in pairs):
                settings = {"workers": 1, "budget.seconds": seconds, "game": rules.to_dict()}
                train("quick", settings, out=Path(folder))
            duels = [[folder if name == "trained" else name for name in pair] for pair in pairs]
            results = [evaluate(a, b, rules=rules, deals=deals, seed=seed) for a, b in duels]
        yield [str(rules), *map(margin, results)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="AGENT/OPPONENT")
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    pairs = [pair.split("/", 1) for pair in args.pairs]
    print(f"{machine()}. {args.deals:,} deals, with 95% intervals.")
    header = ["Game", *(f"`{agent}` over `{opponent}`" for agent, opponent in pairs)]
    print_table(header, rows(pairs, args.deals, args.seconds, args.seed))
