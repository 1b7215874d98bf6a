"""`hearts report`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR...", help="Run folders. Later ones are compared with the first."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for index.html and its plots.")
    ] = Path("report"),
    deals: Annotated[
        int, typer.Option(metavar="N", help="Deals for each pair of checkpoints; 0 plays none.")
    ] = 300,
    seed: options.Seed = 0,
    allow: options.Allow = None,
) -> None:
    """Write one HTML page of learning curves, checkpoint ladders and PPO diagnostics."""
    from ..report import write_report

    print(write_report(runs, out, deals=deals, seed=seed, allow=allow or (), progress=True))
