"""The named games, as data: each is a set of option values and the table sizes it allows."""

from dataclasses import dataclass, field
from typing import Any

from ..cards import RANKS

REMOVED_CARDS = {3: "2D", 4: "", 5: "2D 2S", 6: "2D 3D 3C 4C"}
PASS_CYCLES = {3: (1, 2, 0), 4: (1, 3, 2, 0), 5: (1, 4, 0), 6: (1, 5, 3, 0)}

DEFAULT_OPTIONS: dict[str, Any] = {
    "extras": "remove",
    "pass_count": 3,
    "first_trick_safe": True,
    "must_break_hearts": True,
    "queen_breaks_hearts": False,
    "lead_hearts_over_queen": False,
    "opening_lead": "lowest_club",
    "no_trick_bonus": 0,
    "moon": "add",
    "moon_needs": "all",
    "play_off_ties": False,
    "teams": False,
}
_USUAL_POINTS = {f"{rank}H": 1 for rank in RANKS} | {"QS": 13}
_SMALL_GAME = {
    "pass_count": 0,
    "first_trick_safe": False,
    "must_break_hearts": False,
    "opening_lead": "any",
    "moon": "off",
}


@dataclass(frozen=True)
class Preset:
    table_sizes: tuple[int, ...] = (3, 4, 5, 6)
    players: int = 4
    points: dict[str, int] = field(default_factory=_USUAL_POINTS.copy)
    target: int | None = 100  # None: a match is one round for each player.
    options: dict[str, Any] = field(default_factory=dict)


PRESETS = {
    "hearts": Preset(),
    "olsen": Preset(
        table_sizes=(3, 4, 5),
        target=None,
        options={
            "extras": "aside",
            "pass_count": 0,
            "first_trick_safe": False,
            "must_break_hearts": False,
        },
    ),
    "spot": Preset(
        points={f"{rank}H": worth for worth, rank in enumerate(RANKS, 2)} | {"QS": 25},
        target=500,
    ),
    "cutthroat": Preset(options={"first_trick_safe": False, "play_off_ties": True}),
    "omnibus": Preset(points=_USUAL_POINTS | {"JD": -10}),
    "partnership": Preset(table_sizes=(4, 6), options={"teams": True}),
    "tiny": Preset(
        table_sizes=(3,),
        players=3,
        points=_USUAL_POINTS | {"QS": 3},
        target=None,
        options=_SMALL_GAME | {"deck": "♣QKA ♥QKA ♠QKA"},
    ),
    "mini": Preset(
        table_sizes=(3, 4),
        points=_USUAL_POINTS | {"QS": 4},
        target=None,
        options=_SMALL_GAME | {"deck": "♣JQKA ♥JQKA ♠JQKA"},
    ),
}
