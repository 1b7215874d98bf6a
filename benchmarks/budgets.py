"""What CPU time buys: python -m benchmarks.budgets runs/strong-* runs/quick-* --plot strength.png

Runs whose names agree up to the last hyphen form one curve.
"""

import argparse
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from training import Evaluation, evaluate
from training.config import stored_config
from training.run_folder import CONFIG, read_metrics

from .common import machine, margin, print_table

YARDSTICK = "pretrained-v0"
SHIPPED_MINUTES = {"pretrained-v0": 8 * 60, "pretrained-v1": 30 * 60}  # From their model card.
TICKS = {1: "1 min", 5: "5 min", 20: "20 min", 120: "2 h", 480: "8 h", 1440: "24 h"}


class Point(NamedTuple):
    recipe: str
    minutes: float
    hands: int
    result: Evaluation


def measure(run: Path, deals: int, seed: int) -> Point:
    last, workers = read_metrics(run)[-1], stored_config(run / CONFIG).workers
    if workers == "auto":
        raise SystemExit(f"{run} was trained with workers=auto, so its CPU time is unknown")
    result = evaluate(run, YARDSTICK, variant="hearts", players=4, deals=deals, seed=seed)
    minutes = workers * last["time"]["total"] / 60
    return Point(run.name.rpartition("-")[0], minutes, last["hands"], result)


def rows(points: list[Point]) -> Iterator[list[str]]:
    for recipe, minutes, hands, result in points:
        yield [f"`{recipe}`", f"{round(minutes, 1):,g}", f"{round(hands, -3):,}", margin(result)]


def draw(points: list[Point], shipped: dict[str, float], path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for recipe, curve in groupby(points, lambda point: point.recipe):
        _, minutes, _, results = zip(*curve, strict=True)
        errors = [result.high - result.margin for result in results]
        axes.errorbar(minutes, [r.margin for r in results], errors, fmt="o-", label=recipe)
    for name, lead in shipped.items():
        axes.plot(SHIPPED_MINUTES[name], lead, "s", color="#555")
        axes.annotate(
            name, (SHIPPED_MINUTES[name], lead), (0, -14), textcoords="offset points", ha="center"
        )
    axes.set(xscale="log", xlabel="CPU time", ylabel=f"Points a hand over {YARDSTICK}")
    axes.set_xticks(list(TICKS), list(TICKS.values()))
    axes.minorticks_off()
    axes.margins(0.1, 0.08)
    axes.grid(color="#ececec")
    axes.legend(frameon=False, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, help="A picture to write.")
    args = parser.parse_args()
    print(f"{machine()}. With 95% intervals.")
    points = sorted(measure(run, args.deals, args.seed) for run in args.runs)
    print_table(["Config", "CPU minutes", "Hands", f"Over `{YARDSTICK}`"], rows(points))
    if args.plot:
        newer = evaluate("pretrained-v1", YARDSTICK, deals=args.deals, seed=args.seed)
        draw(points, {YARDSTICK: 0.0, "pretrained-v1": newer.margin}, args.plot)
