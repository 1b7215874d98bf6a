"""`hearts eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .hosting import hosting_agents


def command(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help=f"{options.AGENT_HELP} Several count as training runs of one method.",
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT...",
            help="The opponent. Several count as training runs of one method.",
            show_default="heuristic",
        ),
    ] = None,
    deals: options.Deals = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", help="Play whole matches instead of single deals.")
    ] = None,
    seats: options.Seats = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    timing: options.Timing = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save every game, for `hearts replay`.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Let --save replace a file that holds no games.")
    ] = False,
    workers: options.Workers = 1,
    allow: options.Allow = None,
    variant: options.Variant = None,
    players: options.Players = None,
    rule: options.RulePairs = None,
) -> None:
    """Tell whether one agent is better than another, on duplicate deals."""
    from ..evaluation import evaluate
    from ..evaluation.printing import print_evaluation

    with hosting_agents(seed):
        result = evaluate(
            agents,
            against or "heuristic",
            variant=variant,
            players=players,
            options=options.rule_options(rule),
            deals=deals,
            matches=matches,
            seats=seats,
            seed=seed,
            allow=allow or (),
            save=save,
            force=force,
            workers=workers,
            progress=True,
        )
    if as_json:
        print(json.dumps(result.to_dict(timing=timing)))
        for note in result.notes:
            typer.echo(f"Note: {note}", err=True)
    else:
        print_evaluation(result)
