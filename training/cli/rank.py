"""`hearts rank`."""

import json
from typing import Annotated

import typer

from . import options
from .hosting import hosting_agents

_SUBMISSIONS = "Other people's agents (their processes are no sandbox)"


def command(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help=f"{options.AGENT_HELP} A run folder on its own stands for all its checkpoints.",
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Score everyone against this one opponent instead."),
    ] = None,
    checkpoints: Annotated[
        bool, typer.Option("--checkpoints", help="Enter all checkpoints of every run folder.")
    ] = False,
    deals: options.Deals = None,
    seats: options.Seats = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV instead of a table.")] = False,
    timing: options.Timing = False,
    workers: options.Workers = 1,
    allow: options.Allow = None,
    keep_going: Annotated[
        bool,
        typer.Option(
            "--keep-going",
            help="Give an agent that fails a row with the reason. Several .py files imply it.",
            rich_help_panel=_SUBMISSIONS,
        ),
    ] = False,
    move_seconds: Annotated[
        float | None,
        typer.Option(
            metavar="S",
            help="Time limit for one move.",
            show_default="10 with --keep-going",
            rich_help_panel=_SUBMISSIONS,
        ),
    ] = None,
    start_seconds: Annotated[
        float,
        typer.Option(
            metavar="S",
            help="Time limit for the import, and for the constructor and reset.",
            rich_help_panel=_SUBMISSIONS,
        ),
    ] = 30.0,
    variant: options.Variant = None,
    players: options.Players = None,
    rule: options.RulePairs = None,
) -> None:
    """Rate agents, or a run's checkpoints, in a round robin or against one opponent."""
    from hearts_env import InputError

    from ..evaluation import rank
    from ..evaluation.printing import print_ranking

    if as_json and as_csv:
        raise InputError("give --json or --csv, not both")
    with hosting_agents(seed):
        ranking = rank(
            agents,
            against or None,
            checkpoints=checkpoints,
            variant=variant,
            players=players,
            options=options.rule_options(rule),
            deals=deals,
            seats=seats,
            seed=seed,
            allow=allow or (),
            keep_going=keep_going,
            move_seconds=move_seconds,
            start_seconds=start_seconds,
            workers=workers,
            progress=True,
        )
    if not as_json and not as_csv:
        print_ranking(ranking)
        return
    if as_json:
        print(json.dumps(ranking.to_dict(timing=timing)))
    else:
        print(ranking.to_csv(timing=timing), end="")
    for note in ranking.notes:
        typer.echo(f"Note: {note}", err=True)
