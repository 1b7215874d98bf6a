"""The figures of one update, as means over its steps and its workers."""

from collections import Counter
from collections.abc import Iterable

from hearts_env.errors import InputError

_OURS = ("version", "update", "hands", "decisions", "time", "margin", "exploitability")


class Figures:
    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()
        self._weights: Counter[str] = Counter()

    def add(self, name: str, mean: float, weight: float = 1.0) -> None:
        if name in _OURS:
            raise InputError(f"the trainer logs {name} itself: give your figure another name")
        self._sums[name] += mean * weight  # type: ignore[assignment]
        self._weights[name] += weight  # type: ignore[assignment]


def means(workers: Iterable[Figures]) -> dict[str, float]:
    total = Figures()
    for figures in workers:
        total._sums.update(figures._sums)
        total._weights.update(figures._weights)
    return {name: total._sums[name] / weight for name, weight in total._weights.items() if weight}
