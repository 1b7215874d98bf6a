"""What a ranking found, as an object, as JSON and as CSV."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from hearts_env import Rules

from .intervals import Estimate
from .result import FORMAT_VERSION, Difference, Identity, Pair, Style, header
from .spreadsheet import csv_line

_NO_RATING = dict.fromkeys(("rating", "low", "high"))
_STYLE_COLUMNS = ("points", "queens_taken", "moons_shot", "moons_allowed")


@dataclass(frozen=True)
class Standing:
    """One agent's row. One that failed has only its name and `failure`, the reason."""

    name: str
    sha256: str | None = None
    place: int | None = None  # From 1; equal ratings share a place.
    rating: Estimate | None = None  # In points per hand: `mean`, `low` and `high`.
    style: Style | None = None
    failure: str | None = None

    def to_dict(self, timing: bool) -> dict[str, Any]:
        return {
            "place": self.place,
            "name": self.name,
            **(self.rating.to_dict("rating") if self.rating else _NO_RATING),
            "failure": self.failure,
            "sha256": self.sha256,
            "style": self.style.to_dict(timing) if self.style else None,
        }


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Agents from best to worst, and then those that failed.

    In a round robin the ratings average 0, and their differences are the least-squares fit to the
    pairs' margins. With `against`, a rating is the margin over that opponent.
    """

    standings: tuple[Standing, ...]
    pairs: tuple[Pair, ...]
    cycles: tuple[tuple[str, ...], ...]  # Each clearly beats the next, and the last the first.
    against: Identity | None
    differences: tuple[Difference, ...]  # With `against`; the better placed agent is first.
    deals: int
    rules: Rules
    seed: int
    seatings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def rated(self) -> tuple[Standing, ...]:
        return tuple(row for row in self.standings if row.rating)

    @property
    def counts_invalid(self) -> bool:
        return any(row.style and row.style.invalid_rate is not None for row in self.standings)

    def pair(self, agent: str, against: str) -> Pair:
        """The result of two agents that met, from the side of the first."""
        return self._both_ways[agent, against]

    @cached_property
    def _both_ways(self) -> dict[tuple[str, str], Pair]:
        pairs = (*(pair.mirrored() for pair in self.pairs), *self.pairs)
        return {(pair.agent, pair.against): pair for pair in pairs}

    def to_dict(self, *, timing: bool = False) -> dict[str, Any]:
        """Plain JSON values. Without `timing`, the same request always gives the same ones."""
        differences = {"differences": [each.to_dict() for each in self.differences]}
        return {
            **header("hearts-ranking"),
            "standings": [row.to_dict(timing) for row in self.standings],
            "pairs": [pair.to_dict() for pair in self.pairs],
            "cycles": list(map(list, self.cycles)),
            "against": asdict(self.against) if self.against else None,
            **(differences if self.against else {}),
            "deals": self.deals,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "seatings": list(self.seatings),
            "notes": list(self.notes),
        }

    def to_csv(self, *, timing: bool = False) -> str:
        """A row for each agent; after a round robin, a column of margins for each opponent."""
        style = [*_STYLE_COLUMNS, *["seconds_per_move"] * timing]
        style += ["invalid_rate"] * self.counts_invalid
        rivals = [] if self.against else [row.name for row in self.rated]
        request = {
            "against": self.against.name if self.against else None,
            "game": str(self.rules),
            "deals": self.deals,
            "seed": self.seed,
            "version": FORMAT_VERSION,
        }
        columns = ["place", "name", *_NO_RATING, "failure", *style, "sha256", *request]
        lines = [csv_line([*columns, *(f"vs {name}" for name in rivals)])]
        for row in self.standings:
            values = row.to_dict(timing)
            values |= (values.pop("style") or {}) | request
            pairs = [self._both_ways.get((row.name, name)) for name in rivals]
            margins = [pair.margin if pair else None for pair in pairs]
            lines.append(csv_line([*map(values.get, columns), *margins]))
        return "".join(lines)
