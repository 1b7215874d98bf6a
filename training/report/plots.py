"""The report's plots, each as the bytes of a PNG file."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ..evaluation.intervals import Values
from .contests import Finals, Ladder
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
_WIDTH = 10.5
_MAX_POINTS = 250
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("-", "--", ":", "-.")
_STYLE: Any = {
    "text.parse_math": False,  # A run's name may hold dollar signs.
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#999999",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "lines.linewidth": 1.7,
}


def colour(group: Group) -> str:
    return _COLOURS[(group.number - 1) % len(_COLOURS)]


def learning_curves(groups: Sequence[Group]) -> bytes:
    with _figure(4.0 + _legend_height(groups)) as figure:
        by_hands, by_time = figure.subplots(1, 2, sharey=True)
        for axes, key in ((by_hands, "hands"), (by_time, "time.total")):
            axes.axhline(0, color="#777777", linewidth=0.8)
            for group in groups:
                _draw_group(axes, group, key, "margin", "margin_low", "margin_high")
            axes.set_xlim(left=0)
        _label_hands(by_hands)
        by_hands.set_ylabel("Monitored margin (points per hand)")
        by_time.set_xlabel("Seconds")
        _add_legend(figure, groups)
        return _png(figure)


def diagnostics(groups: Sequence[Group]) -> bytes:
    with _figure(7.5 + _legend_height(groups)) as figure:
        *panels, timing = figure.subplots(3, 3).flat
        for axes, (key, title) in zip(panels, DIAGNOSTICS.items(), strict=True):
            for group in groups:
                _draw_group(axes, group, "hands", key)
            axes.set_title(title)
            _label_hands(axes)
            if key in ("clip_fraction", "moon_rate"):
                axes.yaxis.set_major_formatter(PercentFormatter(1))
        _draw_phases(timing, groups)
        _add_legend(figure, groups)
        return _png(figure)


def ladder(found: Ladder) -> bytes:
    names, hands = list(found.hands), list(found.hands.values())
    rated = {row.name: row.rating for row in found.ranking.standings if row.rating}
    mean, low, high = np.array([(rated[n].mean, rated[n].low, rated[n].high) for n in names]).T
    with _figure(3.9) as figure:
        curve, pairs = figure.subplots(1, 2)
        curve.plot(hands, mean, "o-", color=colour(found.group))
        curve.fill_between(hands, low, high, color=colour(found.group), alpha=0.18, linewidth=0)
        curve.set(title=_cut(found.run.name), ylabel="Rating (points per hand)")
        _label_hands(curve)
        _draw_pairs(pairs, found)
        return _png(figure)


def side_by_side(finals: Finals) -> bytes:
    rated = {row.name: row.rating for row in finals.ranking.standings if row.rating}
    rows = [(group, run) for group in finals.groups for run in group.runs if run.name in rated]
    with _figure(1.2 + 0.33 * len(rows)) as figure:
        axes = figure.subplots()
        axes.axvline(0, color="#777777", linewidth=0.8)
        for position, (group, run) in enumerate(rows):
            rating = rated[run.name]
            axes.plot([rating.low, rating.high], [position] * 2, color=colour(group))
            axes.plot(rating.mean, position, "o", color=colour(group))
        axes.set_yticks(range(len(rows)), [f"{g.number}: {_cut(run.name)}" for g, run in rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Rating (points per hand)")
        axes.set_title(_cut(str(finals.ranking.rules), 90))
        return _png(figure)


@contextmanager
def _figure(height: float) -> Iterator[Figure]:
    with mpl.rc_context(_STYLE):
        yield Figure((_WIDTH, height), dpi=130, layout="constrained")


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def _cut(text: str, length: int = 45) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


def _line(group: Group) -> dict:
    dashes = _DASHES[(group.number - 1) // len(_COLOURS) % len(_DASHES)]
    return {"color": colour(group), "linestyle": dashes}


def _legend_height(groups: Sequence[Group]) -> float:
    return 0.22 * -(-len(groups) // 3)


def _add_legend(figure: Figure, groups: Sequence[Group]) -> None:
    lines = [Line2D([], [], label=_cut(group.label, 36), **_line(group)) for group in groups]
    figure.legend(handles=lines, loc="outside upper center", ncols=3)


def _label_hands(axes: Axes) -> None:
    axes.set(xlabel="Hands trained", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_group(axes: Axes, group: Group, x: str, y: str, *bounds: str) -> None:
    """One run has the band of its `bounds`; several have their mean, within their range."""
    curves = [thinned(run.series(x, y, *bounds)) for run in group.runs]
    curves = [curve for curve in curves if curve.size]
    if not curves:
        return
    shown = curves[0] if len(curves) == 1 else across_seeds(curves)
    if len(curves) > 1:
        for curve in curves:
            dot = "." if curve.shape[1] == 1 else ""
            axes.plot(*curve[:2], marker=dot, linewidth=0.6, alpha=0.6, **_line(group))
    axes.plot(*shown[:2], marker="o" if shown.shape[1] == 1 else "", **_line(group))
    if len(shown) == 4:
        axes.fill_between(shown[0], *shown[2:], color=colour(group), alpha=0.18, linewidth=0)
        if shown.shape[1] == 1:
            axes.vlines(shown[0], *shown[2:], color=colour(group))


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


def _draw_phases(axes: Axes, groups: Sequence[Group]) -> None:
    height = 0.8 / len(groups)
    for position, group in enumerate(groups):
        spent = [run.last("time.total", *(f"time.{p}" for p in _PHASES)) for run in group.runs]
        total, *phases = np.sum([[0] * (1 + len(_PHASES)), *filter(None, spent)], axis=0)
        rows = np.arange(len(_PHASES)) - 0.4 + (position + 0.5) * height
        axes.barh(rows, np.divide(phases, total or 1), height, color=colour(group))
    axes.set_yticks(range(len(_PHASES)), _PHASES)
    axes.set(title="Share of the time", ylim=(len(_PHASES) - 0.5, -0.5), xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_pairs(axes: Axes, found: Ladder) -> None:
    names = list(found.hands)
    margins, clear = np.full((len(names),) * 2, np.nan), np.zeros((len(names),) * 2, bool)
    for row, column in np.argwhere(~np.eye(len(names), dtype=bool)):
        pair = found.ranking.pair(names[row], names[column])
        margins[row, column], clear[row, column] = pair.margin, not pair.low <= 0 <= pair.high
    reach = 1.7 * max(np.nanmax(margins), 0.5)  # Pale enough for dark figures on top.
    axes.imshow(margins, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
    for row, column in np.argwhere(np.isfinite(margins)):
        text = f"{margins[row, column]:+.2f}".replace("-", "−")
        axes.text(
            column, row, text if clear[row, column] else f"({text})", ha="center", va="center"
        )
    ticks = [EngFormatter(sep="")(float(f"{hands:.3g}")) for hands in found.hands.values()]
    axes.set_xticks(range(len(names)), ticks)
    axes.set_yticks(range(len(names)), ticks)
    axes.set(title="Row's margin over column", xlabel="Hands trained")
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
