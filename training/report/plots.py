"""What each of the report's plots shows."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ..evaluation import Ranking
from ..evaluation.intervals import Values
from .contests import Contest, Ladder
from .drawing import Plot, fitted, line_style
from .groups import Group

DIAGNOSTICS = {
    "policy_loss": "Policy loss",
    "value_loss": "Value loss",
    "explained_variance": "Explained variance",
    "entropy": "Entropy",
    "kl": "KL from the old policy",
    "clip_fraction": "Clipped share",
    "moon_rate": "Hands with a moon",
    "learning_rate": "Learning rate",
}
_PHASES = ("play", "learn", "sync", "monitor", "save")
_MAX_POINTS = 250
_GREY = "#777777"


def strength(contest: Contest) -> Plot:
    def panel(axes: Axes) -> None:
        for each in contest.strengths:
            runs = [np.array([curve.hands, curve.margins.mean(axis=1)]) for curve in each.curves]
            band = np.array([(hands, *astuple(found)) for hands, found in each.band.items()])
            _draw_runs(axes, each.group, runs, marker=".")
            _draw_band(axes, each.group, band.reshape(-1, 4).T)
        # Two seeds can give a band so wide that it would flatten the curves.
        means = [m for s in contest.strengths for c in s.curves for m in c.margins.mean(axis=1)]
        room, (bottom, top) = max(1.5, 0.3 * np.ptp(means)), axes.get_ylim()
        axes.axhline(0, color=_GREY, linewidth=0.8)
        axes.set_ylim(max(bottom, min(means) - room), min(top, max(means) + room))
        _label_margin(axes, contest.reference.name, contest.groups[0])
        _label_hands(axes)

    footnote = "Dots are checkpoints. Bands are 95% intervals over deals and seeds."
    if lone := sum(each.final.seeds[0] == 1 for each in contest.strengths):
        some = "" if lone == len(contest.strengths) else ", or over seeds too if there are several"
        footnote = f"Dots are checkpoints. Bands are 95% intervals over deals{some or ' only'}."
    if any(each.is_interpolated for each in contest.strengths):
        footnote += " Means are interpolated where runs saved at different points."
    return Plot([panel], 4.0, [each.group for each in contest.strengths], footnote)


def learning_curves(groups: Sequence[Group]) -> Plot:
    """All of `groups` were monitored alike."""

    def panel(key: str, axes: Axes) -> None:
        axes.axhline(0, color=_GREY, linewidth=0.8)
        for group in groups:
            _draw_group(axes, group, key, "margin", "margin_low", "margin_high")
        _label_margin(axes, groups[0].config.monitor.against, groups[0])
        if key == "hands":
            _label_hands(axes)
        else:
            axes.set(xlabel="Seconds", xlim=(0, None))

    panels = [partial(panel, "hands"), partial(panel, "time.total")]
    return Plot(panels, 3.6, groups, _smoothing(groups, "margin"))


def diagnostics(groups: Sequence[Group]) -> Plot:
    def panel(key: str, axes: Axes) -> None:
        for group in groups:
            _draw_group(axes, group, "hands", key)
        axes.set_title(DIAGNOSTICS[key])
        _label_hands(axes)
        if key in ("clip_fraction", "moon_rate"):
            axes.yaxis.set_major_formatter(PercentFormatter(1))

    panels = [*(partial(panel, key) for key in DIAGNOSTICS), partial(_draw_phases, groups)]
    return Plot(panels, 2.4, groups, _smoothing(groups, "hands"))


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
    rows = [(group, run.name) for group in groups for run in group.runs if run.name in rated]
    labels = [fitted(name, 22) for _, name in rows]

    def panel(axes: Axes) -> None:
        axes.axvline(0, color=_GREY, linewidth=0.8)
        for position, (group, name) in enumerate(rows):
            axes.plot([rated[name].low, rated[name].high], [position] * 2, **line_style(group))
            axes.plot(rated[name].mean, position, marker="o", **line_style(group))
        axes.set_yticks(range(len(rows)), labels)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Rating (points per hand)")

    row_inches = 0.12 + 0.19 * max(label.count("\n") + 1 for label in labels)
    return Plot([panel], 0.9 + row_inches * len(rows), list(dict(rows)))


def _label_hands(axes: Axes) -> None:
    axes.set(xlabel="Hands trained", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _label_margin(axes: Axes, opponent: str, group: Group) -> None:
    axes.set_title(f"{fitted(f'Margin over {opponent}')}\n{fitted(f'in {group.rules}')}")
    axes.set_ylabel("Points per hand")


def _draw_group(axes: Axes, group: Group, x: str, y: str, *bounds: str) -> None:
    """One run has the band of its `bounds`; several have their mean, within their range."""
    runs = [run for run in group.runs if run.last(x, y)]
    if len(runs) == 1:
        bounds = bounds if runs[0].last(x, y, *bounds) else ()  # One deal gives none.
        _draw_band(axes, group, thinned(runs[0].series(x, y, *bounds)))
    elif runs:
        curves = [thinned(run.series(x, y)) for run in runs]
        _draw_runs(axes, group, curves)
        _draw_band(axes, group, across_seeds(curves))


def _draw_runs(axes: Axes, group: Group, curves: Sequence[Values], marker: str = "") -> None:
    for curve in curves:
        dot = "." if curve.shape[1] == 1 else marker
        axes.plot(*curve, marker=dot, linewidth=0.6, alpha=0.6, **line_style(group))


def _draw_band(axes: Axes, group: Group, rows: Values, marker: str = "") -> None:
    """`rows` are x and y, and perhaps the bounds of y."""
    style, lone = line_style(group), rows.shape[1] == 1
    axes.plot(*rows[:2], marker="o" if lone else marker, **style)
    if len(rows) == 4:
        axes.fill_between(rows[0], *rows[2:], color=style["color"], alpha=0.18, linewidth=0)
        if lone:
            axes.plot(rows[[0, 0]], rows[2:], color=style["color"])


def _smoothing(groups: Sequence[Group], key: str) -> str:
    longest = max(run.series(key).shape[1] for group in groups for run in group.runs)
    most = -(-longest // _MAX_POINTS)
    return f"Curves are smoothed: a point is the mean of up to {most} values." if most > 1 else ""


def thinned(series: Values) -> Values:
    """Means over stretches of lines, once there are more than a plot can show."""
    if series.shape[1] <= _MAX_POINTS:
        return series
    parts = np.array_split(series, _MAX_POINTS, axis=1)
    return np.stack([part.mean(axis=1) for part in parts], axis=1)


def across_seeds(curves: Sequence[Values]) -> Values:
    """Rows of x, mean, least and most, over the stretch that every curve covers."""
    x = np.unique(np.concatenate([curve[0] for curve in curves]))
    x = x[(x >= max(c[0, 0] for c in curves)) & (x <= min(c[0, -1] for c in curves))]
    y = np.array([np.interp(x, curve[0], curve[1]) for curve in curves])
    return np.array([x, y.mean(axis=0), y.min(axis=0), y.max(axis=0)])


def _draw_phases(groups: Sequence[Group], axes: Axes) -> None:
    height = 0.8 / len(groups)
    for position, group in enumerate(groups):
        spent = [run.last("time.total", *(f"time.{p}" for p in _PHASES)) for run in group.runs]
        total, *phases = np.sum([[0] * (1 + len(_PHASES)), *filter(None, spent)], axis=0)
        rows = np.arange(len(_PHASES)) - 0.4 + (position + 0.5) * height
        axes.barh(rows, np.divide(phases, total or 1), height, color=line_style(group)["color"])
    axes.set_yticks(range(len(_PHASES)), _PHASES)
    axes.set(title="Share of the time", ylim=(len(_PHASES) - 0.5, -0.5), xlim=(0, 1))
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
