"""Card notation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_env import InputError, card_name, parse_card, parse_cards

from .reference import DECK
from .support import seeded


def test_a_card_is_its_suit_times_13_plus_its_rank():
    assert [card_name(card) for card in range(52)] == DECK
    assert parse_cards(" ".join(DECK)) == tuple(range(52))
    assert (card_name(0), card_name(np.int8(49)), card_name(51)) == ("2C", "QS", "AS")


@pytest.mark.parametrize("text", ["TH", "th", "10h", "10H", "T♥", "10♡", "10♥\ufe0f", " TH\n"])
def test_the_ways_people_write_a_card(text):
    assert parse_card(text) == 34


def test_cards_are_separated_by_commas_or_any_space():
    assert parse_cards(" QS,2c,\t10♦\u00a0AH\r\n") == (49, 0, 21, 38)
    assert parse_cards("") == ()


@pytest.mark.parametrize(
    "text", ["", "Q", "SQ", "1H", "11H", "100H", "QSS", "Q S", 49, b"QS", None]
)
def test_what_is_no_card_is_refused(text):
    with pytest.raises(InputError, match="not a card"):
        parse_card(text)


@seeded(500)
@given(st.text(max_size=12) | st.text("0123456789TJQKAtqCDHSchs♠♡ ,\ufe0f", max_size=8))
def test_any_text_gives_cards_or_a_short_message(text):
    try:
        cards = parse_cards(text)
    except InputError as error:
        assert "is not a card" in str(error) and len(str(error)) < 200
    else:
        assert len(cards) == len(text.replace(",", " ").split())
        assert parse_cards(" ".join(map(card_name, cards))) == cards
