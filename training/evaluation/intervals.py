"""Means with 95% intervals, over deals and over training runs."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.float64]
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval, which has no bounds if there was only one sample."""

    mean: float
    low: float
    high: float

    def to_dict(self, mean: str, low: str = "low", high: str = "high") -> dict[str, float | None]:
        """JSON has no infinity, so a missing bound is None."""
        values = {mean: self.mean, low: self.low, high: self.high}
        return {key: value if math.isfinite(value) else None for key, value in values.items()}


def student_quantile(freedom: float) -> float:
    """The `t` that has 95% of Student's distribution within ±t, by Newton's method."""
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    peak, t = peak / math.sqrt(freedom * math.pi), 1.96
    for _ in range(9):
        points = np.append((_NODES + 1) / 2, 1) * t
        density = peak * np.exp(-(freedom + 1) / 2 * np.log1p(points**2 / freedom))
        t += (0.475 - density[:-1] @ _WEIGHTS * t / 2) / density[-1]
    return float(t)


def estimate(samples: Values, *run_means: Values) -> Estimate:
    """Student's interval for the mean of independent `samples`.

    Each of `run_means` is the same quantity split by one side's training runs. Their spread is
    added to that of the samples, with Welch's degrees of freedom.
    """
    mean = float(samples.mean())
    if len(samples) < 2:
        return Estimate(mean, -math.inf, math.inf)
    sources = [samples, *(means for means in run_means if len(means) > 1)]
    variances = [float(values.var(ddof=1)) / len(values) for values in sources]
    variance = sum(variances)
    if not variance:
        return Estimate(mean, mean, mean)
    shares = zip(variances, sources, strict=True)
    freedom = 1 / sum((part / variance) ** 2 / (len(values) - 1) for part, values in shares)
    reach = student_quantile(freedom) * math.sqrt(variance)
    return Estimate(mean, mean - reach, mean + reach)


def estimate_rate(samples: Values, *run_means: Values) -> Estimate:
    """Wilson's interval for shares from 0 to 1, at the sample size that their spread implies.

    Unlike Student's it stays within 0 and 1, and does not claim certainty after a clean sweep.
    """
    plain = estimate(samples, *run_means)
    rate = plain.mean
    if len(samples) < 2:
        return Estimate(rate, 0.0, 1.0)
    spread = rate * (1 - rate)
    pull = (plain.high - rate) ** 2 / spread if spread > 1e-12 else 1.96**2 / len(samples)
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(spread, 0) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, min(rate, max(0.0, centre - reach)), max(rate, min(1.0, centre + reach)))


def ratio_samples(totals: NDArray[np.integer], counts: NDArray[np.integer]) -> Values:
    """Samples with the mean, and by the delta method the spread, of `sum(totals) / sum(counts)`.

    With equal counts they are just `totals / counts`. Matches differ in length, and the lopsided
    ones are short: a plain mean of their ratios would give those hands too much weight.
    """
    usual = counts.mean()
    return totals / usual - totals.sum() / counts.sum() * (counts / usual - 1)
