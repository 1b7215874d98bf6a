"""What each part of the method is worth, at equal time on one core: python -m benchmarks.ablations

Every setting trains with several seeds, and meets the runs of `quick` as it is on common deals.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from training import evaluate

from .common import machine, margin, print_table, seeded_runs, use_one_core

_MLP = Path(__file__).parents[1] / "examples" / "custom_network.py"
CHANGES = {
    "Adam in place of SOAP": ["ppo.optimizer=adam", "ppo.learning_rate=3e-3"],
    "A plain network on the `v0` observation, in place of the card scorer and its inputs": [
        f"network={{class: '{_MLP}:Mlp', args: {{width: 128}}}}",
        "ppo.learning_rate=3e-3",
    ],
    "λ = 1, so no bootstrapping": ["ppo.gae_lambda=1"],
    "No entropy bonus": ["ppo.entropy=0", "ppo.final_entropy=0"],
    "Learning from every decision, and playing with torch": [
        "ppo.decision_share=1",
        "plays_with=torch",
    ],
    "A play reader in place of the card scorer": ["network.kind=play-reader"],
    "The opponent pool of `league`": [
        "opponents={current: 7, snapshots: 2, agents: [heuristic], snapshot_every: 10}"
    ],
}


def rows(folder: Path, seconds: float, seeds: int, deals: int) -> Iterator[list[str]]:
    usual = seeded_runs(folder / "usual", seconds, seeds)
    for number, (change, overrides) in enumerate(CHANGES.items()):
        changed = seeded_runs(folder / str(number), seconds, seeds, *overrides)
        yield [change, margin(evaluate(changed, usual, deals=deals, allow=[str(_MLP)]))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--deals", type=int, default=1000)
    args = parser.parse_args()
    use_one_core()
    print(f"{machine()}. {args.seeds} seeds of {args.seconds:g} s, on {args.deals:,} deals.")
    with tempfile.TemporaryDirectory() as scratch:
        measured = rows(Path(scratch), args.seconds, args.seeds, args.deals)
        print_table(["Change", "Margin over `quick`"], measured)
