"""Words for why a card that the engine refused is illegal."""

from .cards import CLUBS, HEARTS, SUIT_NAMES, card_name
from .view import SeatView


def why_illegal(view: SeatView, card: int) -> str:
    """The rule that `card` breaks, from the seat's own view, so that it reveals nothing."""
    name, suit, rules = card_name(card), card // 13, view.rules
    if view.turn is None:
        return f"{name} cannot be played: the game is over"
    if view.turn != view.seat:
        return f"{name} cannot be played: it is the turn of seat {view.turn}"
    if card not in view.hand:
        held = "it has been passed" if card in view.passed else "it is not in the hand"
        return f"{name} cannot be {'passed' if view.passing else 'played'}: {held}"

    rule = "no penalty card may fall on the first trick"
    if view.trick:
        led = view.trick[0][1] // 13
        if suit != led and view.legal[0] // 13 == led:
            rule = f"a {SUIT_NAMES[led]} was led, and the suit must be followed"
    elif not view.plays and rules.opening_lead == "lowest_club":
        rule = f"the first trick must be led with {card_name(view.legal[0])}"
    elif not view.plays and rules.opening_lead == "any_club" and suit != CLUBS:
        rule = "the first trick must be led with a club"
    elif suit == HEARTS and rules.must_break_hearts and not view.hearts_broken:
        rule = "hearts may not be led until they are broken"
    return f"{name} cannot be played: {rule}"
