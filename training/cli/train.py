"""`hearts train`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .hosting import hosting_agents

_CLOSING_DEALS = 1000


def command(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CONFIG [KEY=VALUE]...",
            help="A YAML file or a bundled name, such as quick, then changes such as seed=1.",
        ),
    ] = None,
    out: options.Out = None,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Go on with this run. A larger budget extends it."),
    ] = None,
    auto_resume: Annotated[
        bool,
        typer.Option("--auto-resume", help="Go on if --out already holds this run, as in a job."),
    ] = False,
    allow: options.Allow = None,
) -> None:
    """Train an agent by self-play."""
    from hearts_env.errors import InputError

    from ..config import bundled_names, load_config

    words, allowed = arguments or [], allow or []
    if resume is not None and out is not None:
        raise InputError("--resume goes on in the run's own folder, so leave out --out")
    if resume is None and (not words or ("=" in words[0] and not os.path.exists(words[0]))):  # noqa: PTH110
        raise InputError(f"name a config first: a YAML file, or {', '.join(bundled_names())}")
    leads = os.environ.get("RANK", "0") == "0"  # The other machines need none of its files.
    if leads and resume is None and not _is_pipe(words[0]):
        load_config(words[0], words[1:])  # Tell most mistakes before the wait for torch.

    from ..runs import trainer

    with hosting_agents(0):
        if resume is None:
            folder = trainer.train(
                words[0], words[1:], out=out, allow=allowed, auto_resume=auto_resume, progress=True
            )
        else:
            folder = trainer.resume(resume, words, allow=allowed, progress=True)
    if leads:
        _show_result(folder, allowed)


def _is_pipe(name: str) -> bool:
    """Such a config can be read only once."""
    return os.path.exists(name) and not os.path.isfile(name)  # noqa: PTH110, PTH113 - never raise


def _show_result(folder: Path, allow: list[str]) -> None:
    from ..config import stored_config
    from ..evaluation import evaluate
    from ..evaluation.printing import print_evaluation
    from ..run_folder import CONFIG, quoted
    from ..runs.dependencies import Dependencies
    from ..runs.trainer import resume_command

    config, needs = stored_config(folder / CONFIG), Dependencies.read(folder)
    own = config.allowing()
    if config.monitor.deals:
        with hosting_agents(0), needs.beside_code():
            result = evaluate(folder, deals=_CLOSING_DEALS, allow=[*allow, *own], progress=True)
        print_evaluation(result)
    run = " ".join([quoted(folder), *(f"--allow {quoted(module)}" for module in own)])
    print(
        f"\nTry next{f', in {needs.working_folder}' if own and needs.elsewhere() else ''}:",
        f"  hearts eval {run} --against pretrained",
        f"  hearts play {run}",
        f"  hearts report {run}",
        f"  {resume_command(folder, config)} {config.budget.doubled()}",
        sep="\n",
    )
