import os
import subprocess
import sys

import pytest

from hearts_env.core.bits import suit_of

PICKS = """
import random
from hearts_env.cards import from_set
from hearts_env.core.bits import nth_card
for cards in (2**52 - 1, 1, 2**51, *map(random.Random(0).getrandbits, [52] * 100)):
    assert tuple(nth_card(cards, n) for n in range(cards.bit_count())) == from_set(cards)
"""


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["this", "generic"])
def test_picking_a_card_with_and_without_the_special_instruction(processor):
    subprocess.run([sys.executable, "-c", PICKS], env=os.environ | processor, check=True)


def test_the_quick_suit_is_the_quotient():
    assert [suit_of(card) for card in range(52)] == [card // 13 for card in range(52)]
