"""What the figures show and what they do not, in words, for the page and for the terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from ..evaluation.printing import plain_console, plain_table, span, verdict_text
from ..evaluation.result import BETTER, UNDECIDED, WORSE
from .contests import Comparison, Contest
from .exploitability import ExactCurves
from .strength import Strength

TABLE_HEADERS = ("Setting", "Seeds", "Hands", "Margin", "Interval")
EXACT_HEADERS = ("Setting", "Seeds", "Hands", "Exploitability", "Interval")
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
    close = any(each.final.high >= final.low for each in contest.strengths if each is not best)
    overlap = ", though not by more than the intervals" if close else ""
    scored = f"{label} scored best against {reference}{overlap}: {figures}."
    if all(pair.result.verdict == UNDECIDED for pair in contest.comparisons):
        return f"No two settings can be told apart head to head. {scored}"
    own = [pair for pair in contest.comparisons if best in (pair.ours, pair.theirs)]
    clear = [pair for pair in own if pair.result.verdict != UNDECIDED]
    won = sum((pair.result.verdict == BETTER) == (pair.ours is best) for pair in clear)
    lost = f", and it loses to {len(clear) - won}" if len(clear) > won else ""
    others = f"{won or 'none'} of the {len(own)} other settings"
    if len(own) == 1:
        others = "the other setting" if won else "no other setting"
    careful = ", but mind the cautions below" if clear and any(map(cautions, own)) else ""
    return f"{scored} Head to head, it clearly beats {others}{lost}{careful}."


def exact_headline(settings: Sequence[ExactCurves]) -> str:
    best = min(settings, key=lambda each: each.final.mean)
    label, _, _, mean, interval = exact_row(best)
    figures = f"{mean} points a hand ({'interval: ' * (len(best.by_seed) > 1)}{interval})"
    if len(settings) == 1:
        return f"{label} ends with an exploitability of {figures}."
    lowest = f"{label} ends lowest, at {figures}."
    if not any(one.is_clearly_below(other) for one, other in permutations(settings, 2)):
        why = "" if any(len(each.by_seed) > 1 for each in settings) else " with one seed each"
        return f"No two settings can be told apart by exploitability{why}. {lowest}"
    beaten = sum(map(best.is_clearly_below, settings))
    others = f"{beaten or 'none'} of the {len(settings) - 1} other settings"
    if beaten == len(settings) - 1:
        others = "every other setting" if beaten > 1 else "the other setting"
    return f"In exploitability, {lowest} That is clearly below {others}."


def exact_row(exact: ExactCurves) -> tuple[str, ...]:
    final, seeds = exact.final, len(exact.by_seed)
    interval = span(final.low, final.high, ".4f") if seeds > 1 else "one seed"
    return exact.group.label, str(seeds), f"{exact.hands:,.0f}", f"{final.mean:.4f}", interval


def exact_notes(settings: Sequence[ExactCurves]) -> list[str]:
    hands = [curve[0, -1] for each in settings for curve in each.curves.values()]
    if max(hands) <= _UNEQUAL_HANDS * min(hands):
        return []
    spread = f"{min(hands):,.0f} to {max(hands):,.0f} hands"
    return [f"Exploitability was last measured after unequal training: {spread}."]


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


def print_exact(settings: Sequence[ExactCurves]) -> None:
    verdict = f"{settings[0].group.rules}: {exact_headline(settings)}"
    _print(verdict, EXACT_HEADERS, map(exact_row, settings), [], exact_notes(settings))


def print_contest(contest: Contest) -> None:
    pairs = [" ".join(pair_verdict(pair)) for pair in contest.comparisons]
    if len(pairs) > _MAX_PRINTED_PAIRS:
        pairs = ["The report compares every pair of settings."]
    verdict = f"{contest.schedule.rules}: {headline(contest)}"
    _print(verdict, TABLE_HEADERS, table_rows(contest), pairs, notes(contest))


def _print(
    verdict: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    lines: Sequence[str],
    notes: Sequence[str],
) -> None:
    console, table = plain_console(sys.stderr), plain_table(*headers)
    console.print(f"\n{verdict}\n", style="bold")
    for row in rows:
        table.add_row(*row)
    if table.row_count:
        console.print(table, "", sep="")
    for line in (*lines, *(f"Note: {note}" for note in notes)):
        console.print(line)
