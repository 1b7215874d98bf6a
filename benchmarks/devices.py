"""The same run on the processor and on a GPU, on an idle machine: python -m benchmarks.devices"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch

from training import train
from training.config import load_config
from training.run_folder import read_metrics
from training.runs.sizing import sized

from .common import PHASES, machine, print_table


def speed_rows(settings: Sequence[str], hands: float, seconds: float) -> Iterator[list[str]]:
    config = sized(load_config("strong", [f"budget.hands={hands}", "monitor.deals=0"]))
    size = config.update_size(1)
    for setting in settings:
        device, _, workers = setting.rpartition("x")
        keys = [f"device={device}", f"workers={workers}", f"budget.seconds={seconds}"]
        with tempfile.TemporaryDirectory() as folder:
            clocks = [line["time"] for line in read_metrics(train(config, keys, out=folder))]
        # The first update, which warms the device up, is left out if there is another.
        clocks = clocks if len(clocks) > 1 else [dict.fromkeys(clocks[0], 0), *clocks]
        rates = [size / (after["total"] - before["total"]) for before, after in pairwise(clocks)]
        spent = {key: (clocks[-1][key] - clocks[0][key]) / len(rates) for key in clocks[0]}
        yield [
            f"`{device}`",
            workers,
            f"{size / spent['total']:,.0f} ({min(rates):,.0f} to {max(rates):,.0f})",
            *(f"{1000 * spent[phase]:.0f}" for phase in PHASES),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["cpux1", "cpux16", "cudax1", "cudax4", "cudax16"]
    parser.add_argument("settings", nargs="*", default=usual, metavar="DEVICExWORKERS")
    parser.add_argument("--hands", type=float, default=1e7, help="the budget that sizes the run")
    parser.add_argument("--seconds", type=float, default=15)
    args = parser.parse_args()
    print(machine(), *map(torch.cuda.get_device_name, range(torch.cuda.device_count())), sep=", ")
    header = ["Device", "Workers", "Hands/s", "Play, ms", "Learn", "Sync"]
    print_table(header, speed_rows(args.settings, args.hands, args.seconds))
