"""Student's distribution, for the intervals of prices and of evaluations."""

import math

import numpy as np

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


def student_quantile(freedom: float) -> float:
    """The `t` that has 95% of Student's distribution within ±t, by Newton's method."""
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    peak, t = peak / math.sqrt(freedom * math.pi), 1.96
    for _ in range(9):
        points = np.append((_NODES + 1) / 2, 1) * t
        density = peak * np.exp(-(freedom + 1) / 2 * np.log1p(points**2 / freedom))
        t += (0.475 - density[:-1] @ _WEIGHTS * t / 2) / density[-1]
    return float(t)
