"""An agent's exact exploitability, as an object and as JSON."""

from dataclasses import dataclass
from typing import Any

from hearts_env import Rules, __version__

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Exploitability:
    """A best response's margin in each seat, against the agent in all the others."""

    agent: str
    sha256: str | None  # Of a checkpoint.
    rules: Rules
    deals: int  # All that the game has.
    seat_margins: tuple[float, ...]
    notes: tuple[str, ...] = ()

    @property
    def margin(self) -> float:
        """The mean over the seats, which is NashConv divided by the number of players."""
        return sum(self.seat_margins) / len(self.seat_margins)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": "hearts-exploitability",
            "version": FORMAT_VERSION,
            "package_version": __version__,
            "margin": self.margin,
            "seat_margins": list(self.seat_margins),
            "agent": {"name": self.agent, "sha256": self.sha256},
            "rules": self.rules.to_dict(),
            "deals": self.deals,
            "notes": list(self.notes),
        }
