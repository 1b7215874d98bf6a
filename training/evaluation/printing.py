"""Results as tables for people. Names are users' text, so nothing here is read as markup."""

import math
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from .result import BETTER, UNDECIDED, Evaluation, Player, Style


def plain_console(file: TextIO | None = None) -> Console:
    console = Console(file=file, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A file or a pipe gets whole lines.
    return console


def plain_table(*headers: str, left: tuple[int, ...] = (0,)) -> Table:
    """Columns are flush right, but for those at the positions in `left`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, header in enumerate(headers):
        table.add_column(header, justify="left" if position in left else "right", overflow="fold")
    return table


def span(low: float, high: float, style: str = "+.2f") -> str:
    return f"{low:{style}} to {high:{style}}" if math.isfinite(low) else "unknown"


def print_evaluation(result: Evaluation, file: TextIO | None = None) -> None:
    """Print the figures, both sides' style, the verdict and any notes."""
    console = plain_console(file)
    agent, opponent = _side(result.agents, "agents"), _side(result.opponents, "opponents")
    unit = "matches" if result.matches else "deals"
    pairs = f" for each of {len(result.pairs)} pairs" if result.across_runs else ""
    console.print(f"{agent} against {opponent}", style="bold")
    console.print(
        f"{result.rules}, seed {result.seed}: {result.deals:,} {unit} in "
        f"{len(result.seatings)} seatings{pairs}, {result.hands:,} hands\n"
    )
    console.print(_figures(result), "", sep="")
    if result.across_runs:
        console.print(_pairs(result), "", sep="")
    queen = "Q♠" if console.encoding.startswith("utf") else "QS"
    table = plain_table("Per seat per hand", agent, opponent)
    labels = ("Points", f"{queen} taken", "Moons shot", "Moons allowed", "Time per move")
    for row in zip(labels, _style(result.style), _style(result.opponent_style), strict=True):
        table.add_row(*row)
    console.print(table, "", sep="")
    console.print(f"Verdict: {_verdict(result, agent, opponent, unit)}", style="bold")
    for note in result.notes:
        console.print(f"Note: {note}")


def _side(players: tuple[Player, ...], plural: str) -> str:
    return players[0].name if len(players) == 1 else f"{len(players)} {plural}"


def _figures(result: Evaluation) -> Table:
    over = " across runs" if result.across_runs else ""
    table = plain_table("", "Result", f"95% interval{over}", "Equal play")
    table.add_row(
        "Margin (points per hand)", f"{result.margin:+.2f}", span(result.low, result.high), "0.00"
    )
    if result.matches:
        table.add_row(
            "Win rate",
            f"{result.win_rate:.1%}",
            f"{result.win_low:.1%} to {result.win_high:.1%}",
            f"{result.equal_win_rate:.1%}",
        )
        table.add_row(
            "Mean place",
            f"{result.mean_place:.2f}",
            f"{result.place_low:.2f} to {result.place_high:.2f}",
            f"{result.equal_place:.2f}",
        )
    return table


def _pairs(result: Evaluation) -> Table:
    table = plain_table("Agent", "Against", "Margin", "95% interval over deals", left=(0, 1))
    for pair in result.pairs:
        table.add_row(pair.agent, pair.against, f"{pair.margin:+.2f}", span(pair.low, pair.high))
    return table


def _style(style: Style) -> tuple[str, ...]:
    milliseconds = style.seconds_per_move * 1000
    return (
        f"{style.points:.2f}",
        f"{style.queens_taken:.1%}",
        f"{style.moons_shot:.2%}",
        f"{style.moons_allowed:.2%}",
        f"{milliseconds:,.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms",
    )


def _verdict(result: Evaluation, agent: str, opponent: str, unit: str) -> str:
    if result.verdict != UNDECIDED:
        wins = "more" if result.verdict == BETTER else "fewer"
        if result.matches:
            return f"{result.verdict}: {agent} won {wins} matches than equal play would."
        points = "fewer" if result.verdict == BETTER else "more"
        return f"{result.verdict}: {agent} took {points} points than {opponent}."
    if result.more_needed:
        return f"{UNDECIDED}: about {result.more_needed:,} more {unit} needed."
    if result.deals < 2:
        return f"{UNDECIDED}: more {unit} needed."
    if result.low == result.high == 0:
        return f"{UNDECIDED}: they scored the same in all {unit}."
    if result.across_runs:
        return f"{UNDECIDED}: the runs differ too much among themselves; more runs needed."
    return f"{UNDECIDED}: they are level so far."
