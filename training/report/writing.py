"""What a report says, section by section, and saving it."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from hearts_env import InputError, __version__
from hearts_env.agents.names import allowing
from hearts_env.atomic import replacing_text
from hearts_env.checks import checked_seed, whole_number

from ..evaluation.printing import span, verdict_text
from ..evaluation.request import MAX_DEALS
from . import plots
from .contests import MAX_RUNGS, Finals, Ladder, play_contests
from .groups import Group, Run, load_groups
from .page import SIGNATURE, Page

_PLOT_FILES = ("learning.png", "diagnostics.png", "ladder-[0-9]*.png", "side-by-side-[0-9]*.png")


def write_report(
    runs: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str] = "report",
    *,
    deals: int = 300,
    seed: int = 0,
    allow: Collection[str] = (),
    progress: bool = False,
) -> Path:
    """Write `index.html` and its plots into the folder `out`, and return the page's path.

    Each pair of checkpoints plays `deals` duplicate deals; with 0, no checkpoint is loaded.
    """
    deals, seed = whole_number("deals", deals, 0, MAX_DEALS), checked_seed(seed)
    groups, index = load_groups(runs), Path(out).expanduser() / "index.html"
    _refuse_foreign_files(index)
    index.parent.mkdir(parents=True, exist_ok=True)
    with allowing(allow):
        ladders, finals = play_contests(groups, deals, seed, progress) if deals else ([], [])

    names = [run.name for group in groups for run in group.runs]
    page = Page(f"Training report: {names[0] if len(names) == 1 else f'{len(names)} runs'}")
    page.text(
        "A margin is the opponent's mean points per seat per hand minus the agent's, on duplicate "
        f"deals: higher is better. Intervals are 95%. Made by hearts-env {__version__}."
    )
    _add_runs(page, groups)
    _add_learning(page, groups)
    _add_finals(page, finals)
    _add_ladders(page, ladders, deals, seed)
    page.heading("PPO diagnostics")
    page.text("Measured on each update's own self-play hands.")
    page.image("diagnostics.png", plots.diagnostics(groups), "PPO diagnostics by hands trained")

    # The page goes first: it is what marks the plots beside it as ours to replace.
    with replacing_text(index) as file:
        file.write(page.html())
    for name, png in page.images.items():
        (index.parent / name).write_bytes(png)
    return index


def _refuse_foreign_files(index: Path) -> None:
    if index.parent.is_file():
        raise InputError(f"{index.parent} is a file: a report needs a folder")
    if index.is_file():
        with index.open("rb") as file:
            if SIGNATURE.encode() in file.read(1000):
                return
    for pattern in (index.name, *_PLOT_FILES):
        for path in index.parent.glob(pattern):
            raise InputError(f"{path} is not from an earlier report: choose another folder")


def _add_runs(page: Page, groups: Sequence[Group]) -> None:
    page.heading("Runs")
    headers = ["Group", "Run", "Seed", "Hands", "Seconds", "Hands a second"]
    rows = [[group.number, *_run_cells(run)] for group in groups for run in group.runs]
    page.table([*headers, "Last margin", "Interval", "Over"], rows, figures=range(2, 8))
    varied = groups[0].differences
    if len(rows) > 1:
        page.text("Runs whose configs differ only in seed form a group.")
    if varied:
        page.table(
            ["Setting", *(f"Group {group.number}" for group in groups)],
            ([key, *(group.differences[key] for group in groups)] for key in varied),
        )
    page.table(
        ["Setting", "Value"],
        (item for item in groups[0].runs[0].settings.items() if item[0] not in varied),
        folded_under="Settings that all runs share" if len(rows) > 1 else "Settings",
    )


def _run_cells(run: Run) -> list[object]:
    hands, seconds = run.last("hands", "time.total") or (0, 0)
    speed = f"{hands / seconds:,.0f}" if seconds else ""
    last = run.last("margin", "margin_low", "margin_high")
    margin = [f"{last[0]:+.2f}", span(last[1], last[2])] if last else ["", ""]
    opponent = run.settings["monitor.against"]
    return [run.name, run.seed, f"{hands:,.0f}", f"{seconds:,.0f}", speed, *margin, opponent]


def _add_learning(page: Page, groups: Sequence[Group]) -> None:
    page.heading("Learning curves")
    if not any(run.last("margin") for group in groups for run in group.runs):
        page.text("No margin has been measured yet.")
        return
    page.text(
        "A single run's band is its interval over deals. A group has a thin line for each seed, "
        "their mean, and a band over their range. The margin over a fixed opponent levels off "
        "long before an agent stops improving, so judge late progress by the ladder."
    )
    page.image("learning.png", plots.learning_curves(groups), "Margin by hands and by seconds")


def _add_finals(page: Page, contests: Sequence[Finals]) -> None:
    if contests:
        page.heading("Runs side by side")
    for number, finals in enumerate(contests, 1):
        ranking, (first, *others) = finals.ranking, finals.groups
        page.text(
            f"A round robin of the runs' last checkpoints, {ranking.deals:,} deals a pair. "
            "Ratings average 0, and their intervals are over deals."
        )
        page.image(f"side-by-side-{number}.png", plots.side_by_side(finals), "Each run's rating")
        _add_cycles(page, ranking.cycles)
        rows = []
        for group, result in zip(others, finals.over_first, strict=True):
            lone = [side for side in (group, first) if len(side.runs) == 1]
            covers = ["deals and seeds", "deals, and one side's seeds", "deals only"][len(lone)]
            figures = f"{result.margin:+.2f}", span(result.low, result.high)
            verdict = verdict_text(result, f"group {group.number}", f"group {first.number}")
            rows.append([group.label, *figures, covers, verdict])
        if rows:
            headers = ["Group", f"Margin over group {first.number}", "Interval", "It covers"]
            page.table([*headers, "Verdict"], rows, figures=(1, 2))


def _add_ladders(page: Page, ladders: Sequence[Ladder], deals: int, seed: int) -> None:
    page.heading("Ladder of checkpoints")
    if not ladders:
        page.text("No run has two checkpoints yet." if deals else "No games were played.")
        return
    page.text(
        f"A round robin of up to {MAX_RUNGS} of a run's checkpoints, {deals:,} deals a pair, seed "
        f"{seed}. Ratings average 0 within a run, so they do not compare between runs. A margin "
        "is in brackets where its interval includes 0."
    )
    for number, ladder in enumerate(ladders, 1):
        description = f"Ratings and margins of the checkpoints of {ladder.run.name}"
        page.image(f"ladder-{number}.png", plots.ladder(ladder), description)
        _add_cycles(page, ladder.ranking.cycles)


def _add_cycles(page: Page, cycles: Sequence[Sequence[str]]) -> None:
    for cycle in cycles:
        page.text(f"A cycle: {' beats '.join([*cycle, cycle[0]])}.")
