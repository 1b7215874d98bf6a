"""The table and the figure of docs/baselines.md: python -m benchmarks.baselines FOLDER

It trains the runs that the folder lacks, one at a time.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from hearts_env import Rules
from training import evaluate, exploit, train
from training.config.algorithm import ALGORITHMS
from training.evaluation.intervals import estimate
from training.report import plots
from training.report.curves import exploitabilities
from training.report.drawing import draw
from training.report.runs import load_groups
from training.run_folder import read_metrics

from .cfr import TabularCFR
from .common import machine, margin, print_table

SIZES = {"tiny": ["tiny"], "full": ["quick", "budget.hands=40_000"]}
SEEDS, OPPONENTS, CFR_ROUNDS = (1, 2, 3), ("heuristic-v0", "pretrained-v1"), 100
_CLOCK = "cpu-seconds"


def runs_of(folder: Path, size: str, algorithm: str) -> list[Path]:
    runs = [folder / size / f"algorithm={algorithm}_seed={seed}" for seed in SEEDS]
    for run, seed in zip(runs, SEEDS, strict=True):
        if not (run / _CLOCK).exists():
            config, *keys = SIZES[size]
            keys += [f"algorithm={algorithm}", f"seed={seed}", "workers=1", "monitor.deals=0"]
            began = time.process_time()
            train(config, keys, out=run)
            (run / _CLOCK).write_text(f"{time.process_time() - began:.1f}")
    return runs


def mean_of(figures: list[float]) -> str:
    found = estimate(np.array(figures))
    return f"{found.mean:.3f} ± {found.high - found.mean:.3f}"


def row(algorithm: str, folder: Path, deals: int) -> list[str]:
    tiny, full = (runs_of(folder, size, algorithm) for size in SIZES)
    lasts = [read_metrics(run)[-1] for run in tiny]
    return [
        f"`{algorithm}`",
        lasts[0]["policy"],
        mean_of([last["exploitability"] for last in lasts]),
        mean_of([exploit(run, exact=True).margin for run in tiny]),
        f"{np.mean([float((run / _CLOCK).read_text()) for run in full]):.0f}",
        *(margin(evaluate(full, other, deals=deals, seed=0)) for other in OPPONENTS),
    ]


def figure(folder: Path, floor: float) -> bytes:
    """The report's own plot, with a line for CFR+. Seven bands would hide each other."""
    runs = [run for algorithm in ALGORITHMS for run in runs_of(folder, "tiny", algorithm)]
    plot = plots.exploitability(exploitabilities(load_groups(runs)))

    def panel(axes: Axes) -> None:
        plot.panels[0](axes)
        for band in list(axes.collections):
            band.remove()
        axes.axhline(floor, color="#777777", linestyle="--", linewidth=1.2)
        label = f"Tabular CFR+ after {CFR_ROUNDS} rounds (mixed)"
        axes.annotate(label, (0, floor), (6, 4), textcoords="offset points", color="#555555")
        axes.set(title="Exact exploitability in tiny", ylim=(floor / 1.3, None))

    footnote = f"Thin lines are {len(SEEDS)} seeds, and thick ones their mean."
    return draw(replace(plot, panels=[panel], footnote=footnote)).png


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--deals", type=int, default=500)
    args = parser.parse_args()
    print(machine())
    header = ["Algorithm", "Its policy", "`tiny`", "`tiny`, greedy", "CPU seconds"]
    header += [f"Over `{name}`" for name in OPPONENTS]
    print_table(header, (row(algorithm, args.folder, args.deals) for algorithm in ALGORITHMS))
    floor = exploit(TabularCFR(Rules("tiny"), CFR_ROUNDS), exact=True, variant="tiny").margin
    print(f"\nTabular CFR+ after {CFR_ROUNDS} rounds: {floor:.4f}")
    (args.folder / "baselines.png").write_bytes(figure(args.folder, floor))
