"""What a report says, section by section."""

from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path

from hearts_env import __version__
from hearts_env.agents.names import AgentSpec
from hearts_env.checks import checked_seed, whole_number
from hearts_env.files.textfile import AnyPath

from ..evaluation.entries import enter
from ..evaluation.printing import span
from ..evaluation.terms import MAX_DEALS, Terms
from . import findings, plots
from .contests import MAX_RUNGS, Contest, play_contests
from .drawing import draw
from .exploitability import ExactCurves, exploitabilities
from .folder import INDEX, earlier_files, replace_report
from .groups import Group, Run, differing_keys, load_groups
from .labels import as_text
from .page import Page
from .sheets import sheets


def write_report(
    runs: AnyPath | Sequence[AnyPath],
    out: AnyPath = "report",
    *,
    against: AgentSpec = "pretrained",
    deals: int = 300,
    seed: int = 0,
    allow: Collection[str] = (),
    workers: int = 1,
    progress: bool = False,
) -> Path:
    """Write `index.html`, its plots and its tables into the folder `out`; return the page's path.

    Checkpoints play `against`, and each other, on `deals` duplicate deals; with 0, none is loaded.
    With `progress`, the verdicts are printed on standard error too.
    """
    deals, seed = whole_number("deals", deals, 0, MAX_DEALS), checked_seed(seed)
    terms = Terms(deals=deals, seed=seed, allow=allow, workers=workers, progress=progress)
    groups = load_groups(runs)
    folder, games = Path(out).expanduser().absolute(), _split(groups, lambda group: group.rules)
    earlier_files(folder)  # Refuse a foreign folder before the games.
    reference = enter(against, allow) if deals else None
    folder.mkdir(parents=True, exist_ok=True)
    contests = play_contests(games, reference, terms) if reference else []

    names = [run.name for group in groups for run in group.runs]
    page = Page(f"Training report: {names[0] if len(names) == 1 else f'{len(names)} runs'}")
    exact = [settings for settings in map(exploitabilities, games) if settings]
    _add_verdicts(page, exact, contests, len(games))
    page.attach({name: _encoded(text) for name, text in sheets(groups, contests).items()})
    _add_exploitability(page, exact)
    _add_strength(page, contests)
    _add_runs(page, groups)
    _add_learning(page, groups)
    _add_finals(page, contests)
    _add_ladders(page, contests)
    _add_diagnostics(page, games)
    replace_report(folder, _encoded(page.html()), page.files)
    if progress:  # A terminal shows the last lines best.
        for contest in contests:
            findings.print_contest(contest)
        for settings in exact:
            findings.print_exact(settings)
    return Path(out).expanduser() / INDEX


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # A folder's name need not be valid Unicode.


def _split(groups: Sequence[Group], key: Callable[[Group], Hashable]) -> list[list[Group]]:
    kinds = dict.fromkeys(map(key, groups))
    return [[group for group in groups if key(group) == kind] for kind in kinds]


def _numbered(stem: str, number: int) -> str:
    return stem if number == 1 else f"{stem}-{number}"


def _add_verdicts(
    page: Page, exact: Sequence[Sequence[ExactCurves]], contests: Sequence[Contest], games: int
) -> None:
    verdicts = [(settings[0].group.rules, findings.exact_headline(settings)) for settings in exact]
    verdicts += [(contest.schedule.rules, findings.headline(contest)) for contest in contests]
    for rules, verdict in verdicts:
        page.verdict(f"In {rules}: {verdict}" if games > 1 else verdict)
    if games > 1:
        page.text("These runs play different games, so each is compared only within its own.")
    for notes in (*map(findings.exact_notes, exact), *map(findings.notes, contests)):
        for note in notes:
            page.text(f"Note: {note}")
    page.text(
        "A margin is the opponent's mean points per seat per hand minus the agent's, on duplicate "
        f"deals: higher is better. Intervals are 95%. Made by hearts-env {__version__}."
        + ("" if contests else " No games were played.")
    )


def _add_exploitability(page: Page, exact: Sequence[Sequence[ExactCurves]]) -> None:
    for number, settings in enumerate(exact, 1):
        page.heading(f"Exploitability in {settings[0].group.rules}")
        picture = draw(plots.exploitability(settings))
        page.image(_numbered("exploitability", number), picture, "Exploitability by hands trained")
        page.text(
            "This is the margin of a best response in one seat against a run's agent in all the "
            "others, averaged over the seats. It is exact, so the intervals are over seeds "
            "alone. The table has each setting's last figures."
        )
        page.table(findings.EXACT_HEADERS, map(findings.exact_row, settings), figures=range(1, 5))


def _add_strength(page: Page, contests: Sequence[Contest]) -> None:
    for number, contest in enumerate((each for each in contests if each.strengths), 1):
        schedule, reference = contest.schedule, contest.reference.name
        page.heading(f"Strength in {schedule.rules}")
        description = f"Margin over {reference} by hands trained"
        page.image(_numbered("strength", number), draw(plots.strength(contest)), description)
        page.text(
            f"Each checkpoint played {reference} on the same {schedule.deals:,} deals, seed "
            f"{schedule.seed}. The table has each setting's last checkpoints. An interval covers "
            "the spread of the seeds where there are several, and otherwise only that of the deals."
        )
        page.table(findings.TABLE_HEADERS, findings.table_rows(contest), figures=range(1, 5))
        if contest.comparisons:
            page.heading("Every pair of settings, head to head", level=3)
            page.text("Their last checkpoints played each other, which may rank them otherwise.")
        for verdict, evidence in map(findings.pair_verdict, contest.comparisons):
            page.text(evidence, lead=verdict)


def _add_runs(page: Page, groups: Sequence[Group]) -> None:
    page.heading("Runs")
    headers = ["Run", "Group", "Seed", "Hands", "Seconds", "Hands a second"]
    rows = [[run.name, group.number, *_run_cells(run)] for group in groups for run in group.runs]
    page.table([*headers, "Monitored margin", "Interval", "Over"], rows, figures=range(1, 8))
    varied = differing_keys(groups)
    if len(rows) > 1:
        page.text("Runs whose configs differ only in seed have one setting, and form a group.")
    if varied:
        page.table(
            ["Key", *(f"Group {group.number}" for group in groups)],
            (
                [key, *(as_text(group.differences.get(key, "")) for group in groups)]
                for key in varied
            ),
        )
    settings = {key: value for group in groups for key, value in group.runs[0].settings.items()}
    page.table(
        ["Key", "Value"],
        ((key, as_text(value)) for key, value in settings.items() if key not in varied),
        folded_under="The keys that do not differ" if len(rows) > 1 else "Its config",
    )


def _run_cells(run: Run) -> list[object]:
    hands, seconds = run.last("hands", "time.total") or (0, 0)
    speed = f"{hands / seconds:,.0f}" if seconds else ""
    margin, bounds = run.last("margin"), run.last("margin_low", "margin_high")
    figures = f"{margin[0]:+.2f}" if margin else "", span(bounds[0], bounds[1]) if bounds else ""
    monitor = run.config.monitor.against
    return [run.config.seed, f"{hands:,.0f}", f"{seconds:,.0f}", speed, *figures, monitor]


def _add_learning(page: Page, groups: Sequence[Group]) -> None:
    page.heading("Learning curves")
    monitored = [group for group in groups if any(run.last("margin") for run in group.runs)]
    if not monitored:
        page.text("No margin has been measured yet.")
        return
    page.text(
        "These margins were measured during training, and there is a plot for each game, opponent "
        "and seating. The margin over a weak opponent levels off long before an agent stops "
        "improving, so judge late progress by the ladder."
    )
    alike = _split(monitored, lambda g: (g.rules, g.config.monitor.against, g.config.monitor.seats))
    for number, some in enumerate(alike, 1):
        picture = draw(plots.learning_curves(some))
        page.image(_numbered("learning", number), picture, "Margin by hands and by seconds")


def _add_finals(page: Page, contests: Sequence[Contest]) -> None:
    played = [(contest.groups, contest.finals) for contest in contests if contest.finals]
    if played:
        page.heading("Runs side by side")
    for number, (groups, ranking) in enumerate(played, 1):
        page.text(
            f"A round robin of the runs' last checkpoints in {ranking.rules}, {ranking.deals:,} "
            "deals a pair. Ratings average 0, and their intervals are over deals."
        )
        picture = draw(plots.side_by_side(groups, ranking))
        page.image(f"side-by-side-{number}", picture, "Each run's rating")
        _add_cycles(page, ranking.cycles)


def _add_ladders(page: Page, contests: Sequence[Contest]) -> None:
    ladders = [ladder for contest in contests for ladder in contest.ladders]
    if contests:
        page.heading("Ladder of checkpoints")
        page.text(
            f"A round robin of up to {MAX_RUNGS} of a run's checkpoints. Ratings average 0 "
            "within a run, so they do not compare between runs. A margin is in brackets where its "
            "interval includes 0."
            if ladders
            else "No run has two checkpoints. For more, train with checkpoint.every_hands."
        )
    for number, ladder in enumerate(ladders, 1):
        description = f"Ratings and margins of the checkpoints of {ladder.run.name}"
        page.image(f"ladder-{number}", draw(plots.ladder(ladder)), description)
        _add_cycles(page, ladder.ranking.cycles)


def _add_diagnostics(page: Page, games: Sequence[Sequence[Group]]) -> None:
    page.heading("Diagnostics")
    for number, groups in enumerate(games, 1):
        game = f" in {groups[0].rules}" if len(games) > 1 else ""
        page.text(f"The other figures that the runs{game} logged, by their names in metrics.jsonl.")
        picture = draw(plots.diagnostics(groups))
        page.image(_numbered("diagnostics", number), picture, "Logged figures by hands trained")


def _add_cycles(page: Page, cycles: Sequence[Sequence[str]]) -> None:
    for cycle in cycles:
        page.text(f"A cycle: {' beats '.join([*cycle, cycle[0]])}.")
