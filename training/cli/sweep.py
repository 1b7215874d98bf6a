"""`hearts sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import TrainingError
from . import options
from .hosting import hosting_agents


def command(
    config: Annotated[
        str, typer.Argument(metavar="CONFIG", help="A YAML file or a bundled name, such as quick.")
    ],
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=A,B,C...", help="Each key's values, as in seed=1,2,3. One value fixes it."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="For the runs and their report. A sweep in it goes on.",
            show_default="one in runs, named after the command",
        ),
    ] = None,
    cores: Annotated[
        int | None,
        typer.Option(metavar="N", help="Cores to use at once.", show_default="all that fit, to 16"),
    ] = None,
    against: Annotated[
        str, typer.Option(metavar="AGENT", help="The reference of the report.")
    ] = "pretrained",
    deals: Annotated[
        int, typer.Option(metavar="N", help="The report's deals for each pair; 0 plays none.")
    ] = 300,
    allow: options.Allow = None,
) -> None:
    """Train a run for every mix of the values, side by side, and report on them."""
    from hearts_env.agents.names import resolve
    from hearts_env.checks import whole_number
    from hearts_env.errors import InputError

    from .. import run_folder
    from ..config.grid import grid_configs, sweep_folder
    from ..config.schema import MAX_WORKERS
    from ..evaluation.terms import MAX_DEALS

    configs = grid_configs(config, words)
    out = out.expanduser() if out else sweep_folder(config, words)
    whole_number("--deals", deals, 0, MAX_DEALS)

    from ..report import write_report
    from ..runs.cluster import under_torchrun
    from ..runs.sweep import auto_cores, plan_trials, run_trials

    if under_torchrun():
        raise InputError("a sweep starts its own processes on one machine: run it without torchrun")
    trusted = {name for each in configs.values() for name in each.allowing(allow or ())}
    with hosting_agents(0):
        resolve(against, trusted)
        trials = plan_trials(configs, out, allow or ())
        cores = auto_cores(trials) if cores is None else cores
        whole_number("--cores", cores, 1, MAX_WORKERS)
        with run_folder.locked(out):
            run_trials(trials, cores, allow or ())
            begun = [
                trial.folder for trial in trials if (trial.folder / run_folder.CONFIG).exists()
            ]
            page = begun and write_report(
                begun,
                out / "report",
                against=against,
                deals=deals,
                allow=trusted,
                workers=cores,
                progress=True,
            )
    if page:
        print(page)
    if failed := [f"  {trial.folder}: {trial.failure}" for trial in trials if trial.failure]:
        count = f"{len(failed)} of {len(trials)} runs failed"
        advice = f"Each has a {run_folder.SWEEP_LOG}. Mend the cause, and give the same command."
        raise TrainingError("\n".join([f"{count}:", *failed, advice]))
