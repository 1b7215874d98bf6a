"""What looking ahead gains for its time: python -m benchmarks.thinking 16:500 64:500

Each setting is the deals to look ahead on, a colon, and the deals to measure on. One seat looks
ahead, and the same network fills the others. With --against, both meet that opponent instead, and
the gain is the difference of their margins on the same deals.
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from hearts_env import Rules
from training import evaluate
from training.evaluation.intervals import Estimate, estimate

from .common import machine, print_table

Point = tuple[int, float, Estimate]  # The look-ahead, its milliseconds a move, and its gain.


def measure(args: argparse.Namespace, lookahead: int, deals: int) -> Point:
    rules = Rules(args.variant, args.players)
    thinking, plain = (
        evaluate(
            f"{args.agent},lookahead={depth}",
            args.against or args.agent,
            rules=rules,
            seats=1,
            deals=deals,
            seed=args.seed,
            workers=args.workers,
        )
        for depth in (lookahead, 0)
    )
    gain = estimate(thinking.margins - plain.margins)
    return lookahead, 1000 * thinking.style.seconds_per_move, gain


def draw(points: list[Point], agent: str, path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    _, times, gains = zip(*points, strict=True)
    errors = [gain.high - gain.mean for gain in gains]
    axes.errorbar([0, *times], [0, *(g.mean for g in gains)], [0, *errors], fmt="o-", capsize=4)
    for lookahead, time, gain in points:
        axes.text(time, gain.high + 0.02, f"{lookahead} deals", ha="center")
    axes.set(xlabel="Milliseconds a move", ylabel=f"Points a hand over {agent}")
    axes.margins(0.07, 0.1)
    axes.grid(color="#ececec")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="+", metavar="LOOKAHEAD:DEALS")
    parser.add_argument("--agent", default="pretrained-v1")
    parser.add_argument("--against")
    parser.add_argument("--variant", default="hearts")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--plot", type=Path, help="A picture to write.")
    args = parser.parse_args()
    print(f"{machine()}. With 95% intervals.")
    points = [measure(args, *map(int, setting.split(":"))) for setting in args.settings]
    print_table(
        ["Look-ahead", "Time a move", "Gain"],
        ([n, f"{ms:.1f} ms", f"{g.mean:+.2f} ± {g.high - g.mean:.2f}"] for n, ms, g in points),
    )
    if args.plot:
        draw(points, args.agent, args.plot)
