"""The columns of the card features, version 1, in their order. docs/features.md gives the terms."""

import re
from typing import Any

from ..core.jit import constants

# The other seats fill three slots: left, right, and the mean of any between them.
SLOTS = "left_ right_ middle_"


def _each(prefixes: str, text: str) -> dict[str, str]:
    """The meaning of each name, once for each prefix. An indented line goes on with a meaning."""
    lines = [" ".join(line.split()).split(": ", 1) for line in re.split(r"\n(?! )", text.strip())]
    meanings = {name: meaning for names, meaning in lines for name in names.split()}
    return {at + name: meanings[name] for at in prefixes.split() or [""] for name in meanings}


def _columns(names: dict[str, str], first: int = 0) -> Any:
    return constants(**{name: place for place, name in enumerate(names, first)})


_OWN_CARDS = """
held: The number of cards held in the suit, over 3
void singleton: Whether that number is 0, and whether it is 1
out none_out: The number of cards out, over 6, and whether it is 0
led: Whether the suit was led to this trick
under_1 under_2 under_3: For the lowest, second and third card held, half the square root of the
    number of lower cards out
top_1 top_2: For the highest and second card held, 1 / (1 + the number of higher cards out)
winners: The number of cards held that beat every card out, over 2
exposure: The most that any card held has of lower cards out, less 0.7 for each other seat and lower
    card held; over 4, and at least 0
losers: The tricks that the suit would lose if it were led from the top, over 2
points: The cost of the cards held
passed: The number of cards out that this seat passed, over 2
"""
_OTHERS_CARDS = """
length: That seat's expected number of cards in the suit, over 2
void: The chance that it has none; 0 if no card is out
has_lowest has_highest: The chance that it has the lowest card out, and the highest
"""
_LIVE_CARDS = """
lowest_1 lowest_2 lowest_3: For the three lowest live cards, 0.5 if held, and -0.5 if out
highest_1 highest_2 highest_3: The same for the three highest
"""
_ANY_SEAT = """
points: The cost of the cards that its side has taken in this hand
has_penalty: Whether its side has taken a penalty card
may_shoot: Whether its side is the only one that has, in a game with a moon
"""
_OTHER_SEAT = """
yet_to_play: Whether it plays after this seat in this trick
winning: Whether it is winning this trick
has_queen: The chance that it holds QS
"""
_HAND = """
own_no_trick_bonus: The cost of the no_trick_bonus, while this side has taken no trick
own_margin: Three times the relative reward of the points taken so far
own_has_queen: Whether this seat holds QS
pass_1_more pass_2_more pass_3_more: Whether it has one, two, or three or more cards still to pass
pass_left pass_right pass_middle: Where its cards go in this hand
leading last_to_play first_trick: Whether it leads, whether it ends the trick, and whether this is
    the first trick
hand_left: The share of its hand that it still holds, scaled from -1 to 1
per_card_held: 2 over the number of cards held
may_lead_hearts: Whether hearts are broken, or need not be
trick_points: The cost of the cards in this trick
trick_penalties: The number of penalty cards in it, over 2
out_above_best out_below_best: The number of cards out above and below the winning card in its
    suit, over 4
can_duck: Whether this seat holds a lower card of that suit
queen_out: Whether QS is out
queen_passed: Whether this seat passed QS, and it is still out
queen_received: Whether it received QS, and still holds it
held_above_queen: While QS is live, the number of higher spades held
out_above_queen: While QS is live, the number of higher spades out, over 2
queen_guards: While QS is live, the number of lower spades held, over 3
spade_danger: While QS is live, and this seat holds it or a higher spade, 2 / (1 + the lower spades
    held)
penalty_out: Half the cost of the penalty cards out
bonus_out bonus_held: The cost of the cards worth less than 0 that are out, and that are held
moon_open: Whether any side may still shoot the moon
moon_own moon_other: If only this side may shoot, or only another, twice the share of the penalty
    cards played
moon_hope: While this side may shoot, 2 / (1 + the tricks that its four suits would lose)
received_rank: The mean rank of the cards received, counted from the ten, over 4
received_clubs received_diamonds received_hearts received_spades: The suit's share of the cards
    received, times 1.5
teams: Whether the seats play in teams
partner_winning partner_yet_to_play: Whether the partner is winning this trick, and whether it plays
    later in it
three_players: Whether there are three players
extra_players: The number of players beyond four, over 2
moon_may_be_aside: Whether a card set aside could make the moon impossible
first_trick_unsafe: Whether penalty cards may fall on the first trick
queen_breaks_hearts: That rule option
moon_off moon_subtract: Whether the option moon is off, and whether it is subtract
queen_discount: 1 minus the cost of QS
no_pass: Whether the game has no pass at all
"""
_MATCH = """
scores_shown: 1
hands_left: The hands that follow this one, over 6, and at most 2; to a target, it is an estimate
ending_soon: 2 / (1 + the hands left)
lead: The tanh of this side's lead over the best other side, in spreads
close_lead: The tanh of the same lead, in thirds of a moon
seats_ahead: The number of seats with a lower total, over the number of other sides
"""
_NEAR_TARGET = "near_target: 2 minus the moons between its total and the target, kept from 0 to 2"
_BEHIND = "behind: The tanh of that seat's total minus this seat's, in spreads"
_NEAR_BEST = "near_best: exp(-x), for the spreads x between its total and the best other side's"
_CARD = """
club diamond heart spade: Its suit
rank: From -1 for the two to 1 for the ace
points penalty: Its cost, and whether that is above 0
above_queen below_queen: Whether it is a higher spade, or a lower one, while QS is out
beside_own_queen: Whether it is another spade, while this seat holds QS
out_above out_below: The number of higher and of lower cards out in its suit, over 4
near_top near_bottom: 1 / (1 + each of those numbers)
held_below held_above: The number of lower and of higher cards held in its suit, over 2
exposure_relief: Twice the fall in the suit's exposure without this card
losers_change: The rise in the tricks that the suit would lose without this card
received: Whether it came in the pass
passed_below: Of the cards out that this seat passed in its suit, the lower ones minus the higher
catches_bonus: The cost of the lower cards out in its suit that are worth less than 0
is_pass is_lead is_discard: Whether choosing it passes it, leads it, or fails to follow suit
on_top: Whether it would be winning the trick; if not, the last eight columns are 0
highest_duck: Whether it follows under the winning card, and no card out lies between it and the
    highest card that could
moon_possible: Whether this side may still shoot the moon
hand_left: As in the table
unforced: The chance that no later seat is forced to overtake it
unbeatable: The chance that no later seat is able to
discards: The expected number of later seats that are void in its suit; 0 on a first trick that bars
    penalty cards
discards_taken: discards times unforced
queen_risk: Twice unforced, times the chance that a later seat can drop QS under it; 0 on such a
    first trick
points_taken: Twice unforced, times the cost of the trick with this card
takes_penalty: unforced, if that trick holds a penalty card
last_to_play: Whether it ends the trick
"""

_SUITS = ("clubs", "diamonds", "hearts", "spades")
_SUIT = _each("", _OWN_CARDS) | _each(SLOTS, _OTHERS_CARDS) | _each("", _LIVE_CARDS)
_TABLE = (
    _each(SLOTS, _ANY_SEAT + _OTHER_SEAT.lstrip()) | _each("own_", _ANY_SEAT) | _each("", _HAND)
)
_SCORES = _each("", _MATCH) | _each(f"{SLOTS} own_", _NEAR_TARGET)
_SCORES |= _each(SLOTS, _BEHIND) | _each(SLOTS, _NEAR_BEST)

MEANINGS = {
    f"The table begins with these for each suit in turn: {', '.join(_SUITS)}": _SUIT,
    "It goes on with the seats, the hand and the rules": _TABLE,
    "It ends with three times these, or with zeros in a first hand with level scores": _SCORES,
    "A card has the columns of its suit before lowest_1, and then these": _each("", _CARD),
}
SUIT, SUIT_WIDTH = _columns(_SUIT), len(_SUIT)
AT = _columns(_TABLE | _SCORES, first=len(_SUITS) * SUIT_WIDTH)
CARD = _columns(_each("", _CARD), first=SUIT.lowest_1)
FEATURE_NAMES: dict[str, tuple[str, ...]] = {
    "table": (*(f"{suit}_{name}" for suit in _SUITS for name in _SUIT), *_TABLE, *_SCORES),
    "cards": (*(f"suit_{name}" for name in list(_SUIT)[: CARD.club]), *_each("", _CARD)),
}
