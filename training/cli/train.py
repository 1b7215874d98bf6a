"""The commands that make runs and compare them: `train`, `sweep` and `report`."""

import os
from pathlib import Path
from typing import Annotated, Any

from ..errors import TrainingError
from .hosting import hosting_agents
from .options import Allow, Out, argument, flag, option, passing_on

_CLOSING_DEALS = 1000
_CONFIG = "A YAML file or a bundled name, such as quick"
_SWEEP_OUT = "For the runs and their report. A sweep in it goes on."


def train_command(
    arguments: Annotated[
        list[str] | None,
        argument("CONFIG [KEY=VALUE]...", f"{_CONFIG}, then changes such as seed=1."),
    ] = None,
    out: Out = None,
    resume: Annotated[
        Path | None, option("DIR", "Go on with this run. A larger budget extends it.")
    ] = None,
    auto_resume: Annotated[
        bool, flag("--auto-resume", "Go on if --out already holds this run, as in a job.")
    ] = False,
    allow: Allow = None,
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


def sweep_command(
    config: Annotated[str, argument("CONFIG", f"{_CONFIG}.")],
    words: Annotated[
        list[str],
        argument("KEY=A,B,C...", "Each key's values, as in seed=1,2,3. One value fixes it."),
    ],
    out: Annotated[
        Path | None, option("DIR", _SWEEP_OUT, "one in runs, named after the command")
    ] = None,
    cores: Annotated[
        int | None, option("N", "Cores to use at once.", "all that fit, to 16")
    ] = None,
    against: Annotated[str, option("AGENT", "The reference of the report.")] = "pretrained",
    deals: Annotated[int, option("N", "The report's deals for each pair; 0 plays none.")] = 300,
    allow: Allow = None,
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
    from ..runs.resources import under_torchrun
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


@passing_on("seed workers allow")
def report_command(
    runs: Annotated[
        list[str], argument("DIR...", "Run folders, or a folder of them, such as a sweep's.")
    ],
    out: Annotated[
        Path, option("DIR", "The folder for index.html, its plots and its tables.")
    ] = Path("report"),
    against: Annotated[
        list[str] | None,
        option("AGENT", "The reference that every checkpoint plays.", "pretrained"),
    ] = None,
    deals: Annotated[int, option("N", "Deals for each pair of checkpoints; 0 plays none.")] = 300,
    **terms: Any,
) -> None:
    """Compare runs: write one HTML page of verdicts and plots, with its figures as CSV."""
    from hearts_env import InputError

    from ..report import write_report

    if against and len(against) > 1:
        raise InputError(
            f"every run meets the same reference, so --against takes one name, not {len(against)}: "
            "put the run folders before it"
        )
    reference = against[0] if against else "pretrained"
    with hosting_agents(terms["seed"]):
        page = write_report(runs, out, against=reference, deals=deals, progress=True, **terms)
    print(page)
