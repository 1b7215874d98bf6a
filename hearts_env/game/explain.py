"""Words for why a card that the engine refused is illegal."""

from ..cards import SUIT_NAMES, card_name, card_names
from ..core.layout import ANY_CARD
from ..core.moves import legal_cards
from .snapshot import Snapshot, row_of


def why_illegal(view: Snapshot, card: int) -> str:
    """The rule that `card` breaks, from the seat's own view, so that it reveals nothing."""
    name = card_name(card)
    if view.turn is None:
        return f"{name} cannot be played: the game is over"
    if view.turn != view.seat:
        return f"{name} cannot be played: it is the turn of seat {view.turn}"
    if card not in view.hand:
        held = "it has been passed" if card in view.passed else "it is not in the hand"
        return f"{name} cannot be {'passed' if view.passing else 'played'}: {held}"

    row = row_of(view)[0].copy()
    led = SUIT_NAMES[view.trick[0][1] // 13] if view.trick else ""
    opening = card_names(view.legal) if view.rules.opening_lead == "lowest_club" else ""
    for option, lifted, rule in (  # Lift one rule after another, until the engine takes the card.
        ("first_trick_safe", False, "no penalty card may fall on the first trick"),
        ("must_break_hearts", False, "hearts may not be led until they are broken"),
        ("opening_lead", ANY_CARD, f"the first trick must be led with {opening or 'a club'}"),
    ):
        row["rules"][option] = lifted
        if legal_cards(row["rules"], row["board"], row["hand"]) >> card & 1:
            return f"{name} cannot be played: {rule}"
    return f"{name} cannot be played: a {led} was led, and the suit must be followed"
