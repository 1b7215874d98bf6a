"""What each of the report's plots shows."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from ..evaluation import Ranking
from ..evaluation.intervals import Estimate, Values
from .contests import Contest, Ladder
from .drawing import Plot, fitted, line_style, marker_style
from .exploitability import KEY, ExactCurves
from .groups import Group
from .series import MAX_POINTS, across_seeds, thinned

_NOT_DIAGNOSTICS = (
    "version",
    "update",
    "hands",
    "decisions",
    "margin",
    "margin_low",
    "margin_high",
    KEY,
)
_MAX_DIAGNOSTICS, _MAX_MARKERS = 59, 25
_WIDE_BAND = 2.5  # Bands that need so many times the room of their curves would flatten them.
_GREY = "#777777"
_RANGE_BAND = "A line is the mean of a setting's runs, and its band spans the least to the most."


def exploitability(settings: Sequence[ExactCurves]) -> Plot:
    def panel(axes: Axes) -> None:
        for each in settings:
            # Runs that share no stretch of hands have no mean.
            for rows in [each.band] if each.band.size else each.curves.values():
                every = -(-rows.shape[1] // _MAX_MARKERS)
                _draw_band(axes, each.group, rows, markevery=every, **marker_style(each.group))
        least, most = axes.dataLim.intervaly
        if least > 0 and most > 5 * least:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if most < 1e3 * least else (1,)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_ylim(0, 1.05 * most or 1)
        axes.set_title(fitted(f"Exploitability in {settings[0].group.rules}"))
        axes.set_ylabel("Points per hand (lower is better)")
        _label_hands(axes)

    fewest, *_, most = sorted(2 * [len(each.curves) for each in settings])
    runs = f"{fewest} to {most}" if fewest < most else most
    footnote = f"Lines are means of {runs} runs, and bands span the least to the most."
    footnote = footnote if most > 1 else "Each line is one run."
    if any(c.shape[1] != each.band.shape[1] for each in settings for c in each.curves.values()):
        footnote += " Means are interpolated where runs were measured at different points."
    return Plot([panel], 4.0, [each.group for each in settings], footnote, marked=True)


def strength(contest: Contest) -> Plot:
    """If the intervals are very wide, only the last ones are drawn, on an axis of their own."""
    strengths, reference = contest.strengths, contest.reference.name
    runs = {s: [np.array([c.hands, c.margins.mean(axis=1)]) for c in s.curves] for s in strengths}
    bands = {
        each: np.reshape(
            [(hands, *astuple(found)) for hands, found in each.band.items()], (-1, 4)
        ).T
        for each in strengths
    }
    means = np.concatenate([[0], *(curve[1] for curves in runs.values() for curve in curves)])
    bounds = np.concatenate([means, *(band[2:].ravel() for band in bands.values())])
    lone = sum(each.final.seeds[0] == 1 for each in strengths)
    wide = lone < len(strengths) and np.ptp(bounds[np.isfinite(bounds)]) > _WIDE_BAND * np.ptp(
        means
    )

    def curves(axes: Axes) -> None:
        axes.axhline(0, color=_GREY, linewidth=0.8)
        for each in strengths:
            _draw_runs(axes, each.group, runs[each], marker=".")
            _draw_band(axes, each.group, across_seeds(runs[each]) if wide else bands[each])
        _label_margin(axes, reference, contest.groups[0])
        _label_hands(axes)

    def finals(axes: Axes) -> None:
        rows = [
            (s.group, s.group.label, Estimate(s.final.margin, s.final.low, s.final.high))
            for s in strengths
        ]
        _draw_intervals(axes, rows)
        axes.set(title="Last checkpoints,\nwith 95% intervals", xlabel="Points per hand")

    over = "deals only" if lone == len(strengths) else "deals and seeds"
    if 0 < lone < len(strengths):
        over = "deals, and over seeds too if there are several"
    footnote = f"Bands are 95% intervals over {over}."
    footnote = f"{_RANGE_BAND} Intervals are over {over}." if wide else footnote
    if any(each.is_interpolated for each in strengths):
        footnote += " Means are interpolated where runs saved at different points."
    panels, inches = (
        ([curves, finals], max(3.6, 0.45 * len(strengths))) if wide else ([curves], 4.0)
    )
    return Plot(
        panels, inches, [each.group for each in strengths], f"Dots are checkpoints. {footnote}"
    )


def learning_curves(groups: Sequence[Group]) -> Plot:
    """All of `groups` were monitored alike."""

    def panel(key: str, axes: Axes) -> None:
        axes.axhline(0, color=_GREY, linewidth=0.8)
        for group in groups:
            _draw_group(axes, group, key, "margin", "margin_low", "margin_high", marker=".")
        _label_margin(axes, groups[0].config.monitor.against, groups[0])
        if key == "hands":
            _label_hands(axes)
        else:
            axes.set(xlabel="Seconds", xlim=(0, None))

    counts = [sum(bool(run.last("margin")) for run in group.runs) for group in groups]
    footnote = [
        _smoothing(groups, "margin") or "Dots are where it was measured.",
        _RANGE_BAND * (max(counts) > 1),
        "A single run's band is its 95% interval over deals." * (1 in counts),
    ]
    panels = [partial(panel, "hands"), partial(panel, "time.total")]
    return Plot(panels, 3.6, groups, " ".join(filter(None, footnote)))


def diagnostics(groups: Sequence[Group]) -> Plot:
    """A panel for each figure that any of the runs logged."""

    def panel(key: str, axes: Axes) -> None:
        for group in groups:
            _draw_group(axes, group, "hands", key)
        axes.set_title(fitted(key, 28))
        _label_hands(axes)

    logged = _logged_keys(groups)
    keys = [key for key in logged if key not in _NOT_DIAGNOSTICS and not key.startswith("time.")]
    footnote = [
        _RANGE_BAND * any(len(group.runs) > 1 for group in groups),
        _smoothing(groups, "hands"),
        f"These are the first {_MAX_DIAGNOSTICS} of {len(keys)} figures."
        * (len(keys) > _MAX_DIAGNOSTICS),
    ]
    panels = [
        *(partial(panel, key) for key in keys[:_MAX_DIAGNOSTICS]),
        partial(_draw_phases, groups),
    ]
    return Plot(panels, 2.4, groups, " ".join(filter(None, footnote)))


def ladder(found: Ladder) -> Plot:
    def curve(axes: Axes) -> None:
        rated = {row.name: astuple(row.rating) for row in found.ranking.standings if row.rating}
        band = np.array([(hands, *rated[name]) for name, hands in found.hands.items()]).T
        _draw_band(axes, found.group, band, marker="o")
        axes.set(title=fitted(found.run.name), ylabel="Rating (points per hand)")
        _label_hands(axes)

    return Plot([curve, partial(_draw_pairs, found)], 3.4)


def side_by_side(groups: Sequence[Group], ranking: Ranking) -> Plot:
    rated = {row.name: row.rating for row in ranking.standings if row.rating}
    rows = [(g, run.name, rated[run.name]) for g in groups for run in g.runs if run.name in rated]

    def panel(axes: Axes) -> None:
        _draw_intervals(axes, rows)
        axes.set_xlabel("Rating (points per hand)")

    row_inches = 0.12 + 0.19 * max(fitted(name, 22).count("\n") + 1 for _, name, _ in rows)
    return Plot([panel], 0.9 + row_inches * len(rows), list({group: 0 for group, _, _ in rows}))


def _logged_keys(groups: Sequence[Group]) -> list[str]:
    lines = (line for group in groups for run in group.runs for line in run.metrics)
    return list(dict.fromkeys(key for line in lines for key in line))


def _label_hands(axes: Axes) -> None:
    axes.set(xlabel="Hands trained", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _label_margin(axes: Axes, opponent: str, group: Group) -> None:
    axes.set_title(f"{fitted(f'Margin over {opponent}')}\n{fitted(f'in {group.rules}')}")
    axes.set_ylabel("Points per hand")


def _draw_group(axes: Axes, group: Group, x: str, y: str, *bounds: str, marker: str = "") -> None:
    """One run has the band of its `bounds`; several have their mean, within their range."""
    curves = {run: thinned(curve) for run in group.runs if (curve := run.series(x, y)).size}
    if len(curves) > 1:
        _draw_runs(axes, group, list(curves.values()), marker)
        _draw_band(axes, group, across_seeds(list(curves.values())))
        return
    for run, curve in curves.items():
        bounded = thinned(run.series(x, y, *bounds))  # One deal gives no bounds.
        _draw_band(axes, group, bounded if bounded.size else curve, marker=marker)


def _draw_runs(axes: Axes, group: Group, curves: Sequence[Values], marker: str = "") -> None:
    for curve in curves:
        dot = "." if curve.shape[1] == 1 else marker
        axes.plot(*curve, marker=dot, linewidth=0.6, alpha=0.6, **line_style(group))


def _draw_band(axes: Axes, group: Group, rows: Values, marker: str = "", **marks: Any) -> None:
    """`rows` are x and y, and perhaps the bounds of y."""
    style, lone = line_style(group), rows.shape[1] == 1
    axes.plot(*rows[:2], marker=marker or "o" * lone, **marks, **style)
    if len(rows) == 4:
        axes.fill_between(rows[0], *rows[2:], color=style["color"], alpha=0.18, linewidth=0)
        if lone:
            axes.plot(rows[[0, 0]], rows[2:], color=style["color"])


def _draw_intervals(axes: Axes, rows: Sequence[tuple[Group, str, Estimate]]) -> None:
    axes.axvline(0, color=_GREY, linewidth=0.8)
    for position, (group, _, found) in enumerate(rows):
        axes.plot([found.low, found.high], [position] * 2, **line_style(group))
        axes.plot(found.mean, position, marker="o", **line_style(group))
    axes.set_yticks(range(len(rows)), [fitted(name, 22) for _, name, _ in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _smoothing(groups: Sequence[Group], key: str) -> str:
    longest = max(run.series(key).shape[1] for group in groups for run in group.runs)
    most = -(-longest // MAX_POINTS)
    return f"Curves are smoothed: a point is the mean of up to {most} values." if most > 1 else ""


def _draw_phases(groups: Sequence[Group], axes: Axes) -> None:
    phases = [k for k in _logged_keys(groups) if k.startswith("time.") and k != "time.total"]
    rows, height = np.arange(len(phases) + 1), 0.8 / len(groups)
    for position, group in enumerate(groups):
        lasts = [run.metrics[-1] for run in group.runs if run.metrics]
        total, *spent = (sum(line.get(key, 0) for line in lasts) for key in ("time.total", *phases))
        spent.append(max(0, total - sum(spent)))  # A line's total leaves out its own monitoring.
        places, shares = rows - 0.4 + (position + 0.5) * height, np.divide(spent, sum(spent) or 1)
        axes.barh(places, shares, height, color=line_style(group)["color"])
    axes.set_yticks(rows, [*(fitted(key.removeprefix("time."), 12) for key in phases), "other"])
    axes.set(title="Share of the time", ylim=(len(rows) - 0.5, -0.5), xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_pairs(found: Ladder, axes: Axes) -> None:
    names = list(found.hands)
    margins = np.full((len(names),) * 2, np.nan)
    for row, column in np.argwhere(~np.eye(len(names), dtype=bool)):
        pair = found.ranking.pair(names[row], names[column])
        margins[row, column], text = pair.margin, f"{pair.margin:+.1f}".replace("-", "−")
        text = f"({text})" if pair.low <= 0 <= pair.high else text
        axes.text(column, row, text, ha="center", va="center", fontsize=10)
    reach = 1.7 * max(np.nanmax(margins), 0.5)  # Pale enough for dark figures on top.
    positions = range(len(names))
    axes.pcolormesh(positions, positions, margins, cmap="RdBu", vmin=-reach, vmax=reach)
    ticks = [EngFormatter(sep="")(float(f"{hands:.3g}")) for hands in found.hands.values()]
    axes.set_xticks(positions, ticks)
    axes.set_yticks(positions, ticks)
    axes.set(title="Row's margin over column", xlabel="Hands trained")
    axes.invert_yaxis()
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
