"""Curves of logged figures. A curve is a row of x above rows of y."""

from collections.abc import Sequence

import numpy as np

from ..evaluation.intervals import Values

MAX_POINTS = 250


def thinned(series: Values) -> Values:
    """Means over stretches of lines, once there are more than a plot can show."""
    if series.shape[1] <= MAX_POINTS:
        return series
    parts = np.array_split(series, MAX_POINTS, axis=1)
    return np.stack([part.mean(axis=1) for part in parts], axis=1)


def across_seeds(curves: Sequence[Values]) -> Values:
    """Rows of x, mean, least and most, over the stretch that every curve covers."""
    x = np.unique(np.concatenate([curve[0] for curve in curves]))
    x = x[(x >= max(c[0, 0] for c in curves)) & (x <= min(c[0, -1] for c in curves))]
    y = np.array([np.interp(x, curve[0], curve[1]) for curve in curves])
    return np.array([x, y.mean(axis=0), y.min(axis=0), y.max(axis=0)])
