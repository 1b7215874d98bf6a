"""`hearts report`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .hosting import hosting_agents


def command(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="DIR...", help="Run folders, or a folder of them, such as a sweep's."
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The folder for index.html, its plots and its tables."),
    ] = Path("report"),
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="The reference that every checkpoint plays.",
            show_default="pretrained",
        ),
    ] = None,
    deals: Annotated[
        int, typer.Option(metavar="N", help="Deals for each pair of checkpoints; 0 plays none.")
    ] = 300,
    seed: options.Seed = 0,
    workers: options.Workers = 1,
    allow: options.Allow = None,
) -> None:
    """Compare runs: write one HTML page of verdicts and plots, with its figures as CSV."""
    from hearts_env import InputError

    from ..report import write_report

    if against and len(against) > 1:
        raise InputError(
            f"every run meets the same reference, so --against takes one name, not {len(against)}: "
            "put the run folders before it"
        )
    with hosting_agents(seed):
        page = write_report(
            runs,
            out,
            against=against[0] if against else "pretrained",
            deals=deals,
            seed=seed,
            allow=allow or (),
            workers=workers,
            progress=True,
        )
    print(page)
