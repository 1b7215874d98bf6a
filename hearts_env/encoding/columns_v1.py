"""The names and places of the columns of the card features, version 1. See docs/features.md."""

from typing import Any

from ..core.jit import constants

# The other seats fill three slots: left, right, and the mean of any between them.
SLOTS = "left right middle"


def _columns(names: str, first: int = 0) -> Any:
    return constants(**{name: place for place, name in enumerate(names.split(), first)})


def _names(columns: Any) -> list[str]:
    return [name for name in vars(columns) if not name.startswith("_")]


def _each(prefixes: str, names: str) -> str:
    return " ".join(f"{prefix}_{name}" for prefix in prefixes.split() for name in names.split())


# The table's row begins with these for each suit.
SUIT = _columns(f"""
    held void singleton out none_out led under_1 under_2 under_3 top_1 top_2 winners exposure
    losers points passed {_each(SLOTS, "length void has_lowest has_highest")}
    lowest_1 lowest_2 lowest_3 highest_1 highest_2 highest_3""")
SUIT_WIDTH = len(_names(SUIT))
# The rest of the table's row.
AT = _columns(
    f"""{_each(SLOTS, "points has_penalty may_shoot yet_to_play winning has_queen")}
    {_each("own", "points has_penalty may_shoot no_trick_bonus margin has_queen")}
    pass_1_more pass_2_more pass_3_more {_each("pass", SLOTS)}
    leading last_to_play first_trick hand_left per_card_held may_lead_hearts
    trick_points trick_penalties out_above_best out_below_best can_duck
    queen_out queen_passed queen_received held_above_queen out_above_queen queen_guards
    spade_danger penalty_out bonus_out bonus_held moon_open moon_own moon_other moon_hope
    {_each("received", "rank clubs diamonds hearts spades")}
    teams partner_winning partner_yet_to_play three_players extra_players moon_may_be_aside
    first_trick_unsafe queen_breaks_hearts moon_off moon_subtract queen_discount no_pass
    scores_shown hands_left ending_soon lead close_lead seats_ahead
    {_each(f"{SLOTS} own", "near_target")} {_each(SLOTS, "behind")} {_each(SLOTS, "near_best")}""",
    first=4 * SUIT_WIDTH,
)
# A card's row begins with the columns of its suit that come before `lowest_1`.
CARD = _columns(
    """club diamond heart spade rank points penalty above_queen below_queen beside_own_queen
    out_above out_below near_top near_bottom held_below held_above exposure_relief losers_change
    received passed_below catches_bonus is_pass is_lead is_discard on_top highest_duck
    moon_possible hand_left unforced unbeatable discards discards_taken queen_risk points_taken
    takes_penalty last_to_play""",
    first=SUIT.lowest_1,
)

FEATURE_NAMES: dict[str, tuple[str, ...]] = {
    "table": (*_each("clubs diamonds hearts spades", " ".join(_names(SUIT))).split(), *_names(AT)),
    "cards": (*(f"suit_{name}" for name in _names(SUIT)[: CARD.club]), *_names(CARD)),
}
