"""What a contest shows and what it does not, in words, for the page and for the terminal."""

import sys
from collections.abc import Iterator

from ..evaluation.printing import plain_console, plain_table, span, verdict_text
from ..evaluation.result import BETTER, UNDECIDED, WORSE
from .contests import Comparison, Contest
from .strength import Strength

TABLE_HEADERS = ("Setting", "Seeds", "Hands", "Margin", "Interval")
_UNEQUAL_HANDS = 1.05
_MAX_PRINTED_PAIRS = 10


def headline(contest: Contest) -> str:
    if not contest.strengths:
        return "No run has a trained checkpoint yet."
    best = max(contest.strengths, key=lambda strength: strength.final.margin)
    label, final, reference = best.group.label, best.final, contest.reference.name
    figures = f"{final.margin:+.2f} points a hand (interval: {span(final.low, final.high)})"
    if not contest.comparisons:
        relation = {BETTER: "is better than", WORSE: "is worse than"}.get(final.verdict)
        return f"{label} {relation or 'cannot be told from'} {reference}: {figures}."
    own = [pair for pair in contest.comparisons if best in (pair.ours, pair.theirs)]
    clear = [pair for pair in own if pair.result.verdict != UNDECIDED]
    won = sum((pair.result.verdict == BETTER) == (pair.ours is best) for pair in clear)
    lost = f", and it loses to {len(clear) - won}" if len(clear) > won else ""
    others = f"{won or 'none'} of the {len(own)} other settings"
    if len(own) == 1:
        others = "the other setting" if won else "no other setting"
    careful = ", but mind the cautions below" if clear and any(map(cautions, own)) else ""
    close = any(each.final.high >= final.low for each in contest.strengths if each is not best)
    overlap = ", though not by more than the intervals" if close else ""
    return (
        f"{label} scored best against {reference}{overlap}: {figures}. "
        f"Head to head, it clearly beats {others}{lost}{careful}."
    )


def table_rows(contest: Contest) -> Iterator[tuple[str, ...]]:
    for strength in contest.strengths:
        final = strength.final
        figures = f"{strength.hands:,.0f}", f"{final.margin:+.2f}", span(final.low, final.high)
        yield strength.group.label, str(final.seeds[0]), *figures


def pair_verdict(pair: Comparison) -> tuple[str, str]:
    """The verdict, and then its evidence and cautions."""
    ours, theirs, result = pair.ours.group.label, pair.theirs.group.label, pair.result
    lone = result.seeds.count(1)
    covers = ("deals and seeds", "deals, and one side's seeds", "deals only")[lone]
    evidence = [
        f"Margin {result.margin:+.2f}; interval over {covers}: {span(result.low, result.high)}."
    ]
    if result.verdict == UNDECIDED:
        evidence.append(verdict_text(result, ours, theirs).partition(": ")[2].capitalize())
    scope = ", for these runs only" if lone and result.verdict != UNDECIDED else ""
    verdict = f"{ours} against {theirs}: {result.verdict}{scope}."
    return verdict, " ".join([*evidence, *cautions(pair)])


def cautions(pair: Comparison) -> list[str]:
    found = []
    fewer, more = sorted((pair.ours, pair.theirs), key=lambda side: side.hands)
    if more.hands > _UNEQUAL_HANDS * fewer.hands:
        found.append(
            f"The training was unequal: {fewer.group.label} had {fewer.hands:,.0f} hands, "
            f"against {more.hands:,.0f}."
        )
    if 1 in pair.result.seeds:
        found.append("One seed cannot show how good a setting is.")
    return found


def notes(contest: Contest) -> list[str]:
    found = [*contest.notes, *(note for each in contest.strengths for note in _notes_on(each))]
    if (pairs := len(contest.comparisons)) > 3:
        found.append(
            f"Each of the {pairs} verdicts is at 95% by itself. Between equal settings, up to one "
            "in twenty would say better or worse by chance."
        )
    return found


def _notes_on(strength: Strength) -> Iterator[str]:
    label, runs, seeds = strength.group.label, len(strength.curves), strength.final.seeds[0]
    if seeds < runs:
        yield f"The {runs} runs of {label} repeat a seed, so they count as {seeds}."
    hands = [curve.hands[-1] for curve in strength.curves]
    if max(hands) > _UNEQUAL_HANDS * min(hands):
        yield f"The runs of {label} had unequal training: {min(hands):,} to {max(hands):,} hands."


def print_findings(contest: Contest) -> None:
    console, table = plain_console(sys.stderr), plain_table(*TABLE_HEADERS)
    console.print(f"\n{contest.schedule.rules}: {headline(contest)}\n", style="bold")
    for row in table_rows(contest):
        table.add_row(*row)
    if table.row_count:
        console.print(table, "", sep="")
    if len(contest.comparisons) <= _MAX_PRINTED_PAIRS:
        for pair in contest.comparisons:
            console.print(*pair_verdict(pair))
    else:
        console.print("The report compares every pair of settings.")
    for note in notes(contest):
        console.print(f"Note: {note}")
