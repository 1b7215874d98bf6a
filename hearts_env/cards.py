"""Card notation. A card is `suit * 13 + rank`, and a set of cards is an integer of 52 bits."""

import operator
import re
from collections.abc import Iterable
from typing import Any

from .errors import InputError, brief

SUITS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("club", "diamond", "heart", "spade")
RANKS = "23456789TJQKA"

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
QUEEN_OF_SPADES = SPADES * 13 + RANKS.index("Q")

_NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)
_BY_NAME = {name: card for card, name in enumerate(_NAMES)}
# Outline suits too, and the selectors that emoji keyboards put after a suit.
_PLAIN_LETTERS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def card_name(card: int) -> str:
    """
    >>> card_name(49)
    'QS'
    """
    return _NAMES[checked_card(card)]


def card_names(cards: Iterable[int]) -> str:
    return " ".join(map(card_name, cards))


def parse_card(text: str) -> int:
    """
    >>> parse_card("QS"), parse_card("q♠"), parse_card("10h")
    (49, 49, 34)
    """
    if isinstance(text, str):
        if text in _BY_NAME:
            return _BY_NAME[text]
        name = text.strip().translate(_PLAIN_LETTERS).upper().replace("10", "T")
        if name in _BY_NAME:
            return _BY_NAME[name]
    raise InputError(f"{brief(text)} is not a card: write a rank, then a suit, as in QS or 10h")


def parse_cards(text: str) -> tuple[int, ...]:
    """Cards separated by spaces or commas, in the order written."""
    if not isinstance(text, str):
        raise InputError(f"cards must be one string, as in '2C QS', not {brief(text)}")
    return tuple(parse_card(word) for word in re.findall(r"[^\s,]+", text))


def checked_card(value: Any) -> int:
    """`value` as a plain int; TypeError or ValueError if it is no card at all."""
    if type(value) is not int:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise TypeError(f"a card is a whole number from 0 to 51, not {brief(value)}")
        value = operator.index(value)
    if not 0 <= value < 52:
        raise InputError(f"a card is a whole number from 0 to 51, not {brief(value)}")
    return value


def to_set(cards: Iterable[int]) -> int:
    bits = 0
    for card in cards:
        bits |= 1 << card
    return bits


def from_set(bits: int) -> tuple[int, ...]:
    cards = []
    bits = int(bits)
    while bits:
        lowest = bits & -bits
        cards.append(lowest.bit_length() - 1)
        bits ^= lowest
    return tuple(cards)
