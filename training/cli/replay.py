"""`hearts replay`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .outside import hosting_agents
from .play import NoBrowser, Port, note_unfamiliar_game


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Saved games, one a line.")],
    game: Annotated[
        int, typer.Option(metavar="N", min=1, help="Which game of the file, counting from 1.")
    ] = 1,
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="AGENT", help=f"Show what it thinks. {options.AGENT_HELP}"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write one self-contained HTML file, and serve nothing."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --out replace a file.")] = False,
    port: Port = 0,
    no_browser: NoBrowser = False,
    seed: Annotated[int, typer.Option(metavar="S", help="For an agent that draws at random.")] = 0,
    allow: options.Allow = None,
) -> None:
    """Step through a saved game, and see where an agent would have played otherwise."""
    from hearts_env import InputError
    from hearts_env.agents.names import resolve
    from hearts_env.atomic import replacing_text
    from hearts_env.checks import checked_seed
    from hearts_env.records import pick_game

    from ..play.saved_games import replay_app, replay_page
    from ..play.server import listen, serve

    record, games = pick_game(file, game)
    if out and out.is_file():
        if out.samefile(file):
            raise InputError(f"--out {out} is the record itself: give another name")
        if not force:
            raise InputError(f"{out} exists already: give another name, or --force to replace it")
    with hosting_agents(checked_seed(seed)):
        entrant = None if agent is None else resolve(agent, allow or ())
        if entrant:
            note_unfamiliar_game(entrant, record.rules)
        page = replay_page(record, game, games, entrant, seed, linked=out is None)
    if out:
        with replacing_text(out) as written:
            written.write(page)
        typer.echo(f"Wrote game {game} of {games} to {out}.", err=True)
    else:
        with listen(port) as listener:
            serve(replay_app(file, page, entrant, seed), listener, open_browser=not no_browser)
