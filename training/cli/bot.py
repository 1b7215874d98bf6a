"""`hearts bot`."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from . import options
from .hosting import hosting_agents


def command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)] = "pretrained",
    allow: options.Allow = None,
) -> None:
    """Serve an agent to another program: a line of JSON in, a line with its card out."""
    from hearts_env.agents.bots.serving import serve
    from hearts_env.agents.names import resolve

    # A copy of standard output, since whatever the agent prints goes to standard error.
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "wb") as replies, hosting_agents(0):
        entrant = resolve(agent, allow or ())
        if sys.stdin.isatty():
            print("Waiting for requests, one a line, as docs/bots.md describes.", file=sys.stderr)
        serve(entrant, sys.stdin.buffer, replies)
