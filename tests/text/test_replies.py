import random
from contextlib import suppress

import pytest

from hearts_env import IllegalMoveError, SeatView, card_name
from hearts_env.game.replies import cards_in

KNOWN = {"format": "hearts-env-view", "version": 1, "rules": {"first_trick_safe": False}}
HAND = "2D 3D 9D TD AD 2H TH KH AH 2S QS KS AS"
# With no clubs, the seat may play any card.
PLAYING = SeatView.from_dict(KNOWN | {"pass_offset": 0, "dealt": HAND, "plays": "2C KC"})
PASSING = SeatView.from_dict(KNOWN | {"pass_offset": 1, "dealt": HAND})


def read(reply, view=PLAYING):
    return " ".join(map(card_name, cards_in(reply, view)))


@pytest.mark.parametrize(
    "reply",
    [
        *("QS", " qs\n", "Qs.", "Q♠", "Q♠️", "Q ♠", "♠Q", "Q♤", "[QS]", "'QS'", "_QS_", "我出QS。"),
        *("Queen of Spades", "the queen of spades!", "Q of spades", "spade queen"),
        "QS (the queen of spades)",
        "```\nQS\n```",
        r"$\boxed{\text{QS}}$ beats KS",
        r"\boxed{Q\spadesuit}",
        "<answer>QS</answer> I keep AS.",
        '{"card": "QS", "reason": "Later I will play AS."}',
        '```json\n{"thoughts": "I play AS. Or KS.", "move": "QS"}\n```',
        '{"rank": "Q", "suit": "spades"}',
        "<think>Answer: AS. No, wait.</think>\nQS",
        "Answer: AS. No, wait.</think>I play QS",
        "I play QS. <think>Or was the answer: AS",
        "My hand: 2D 3D QS KS AS\nLegal cards: 2D 3D QS KS AS\nQS",
        "Legal cards: 2D 3D QS KS AS\n\n**Answer:** QS",
        "**Reasoning:** KC wins, and AS can wait.\n\n**Final answer:**\n\n**Q♠**",
        "Answer: AS\nWait, that is wrong.\nFinal answer: QS",
        "As I have no clubs, I'll play the queen of spades as a gift to the KC.",
        "Ah, a void! QS it is.",
        "I play QS, not AS.",
        "I won't play AS. I will play QS rather than KS.",
        "Since I can't follow suit I play QS and keep KS",
        "I play QS. If I play AS, I am stuck with the queen.",
        "Should I play AS? No. QS.",
        "Play QS because AS is worth nothing",
        "QS, because 2D is a safe exit later",
        "QS is the best choice here, and AS the next.",
        "AS would be wasted, so QS",
        "Playing AS would be a waste here, so QS.",
        "I first thought: play AS. But no: QS",
        "Playing AS wastes the chance. QS is better.",
        "I am playing a ♠: Q♠",
        "Queen of ♠",
        "The best card is QS, ahead of AH.",
        "Either AS or KS would do, but **QS** costs them more than AH.",
        "- AS: harmless\n- QS: 13 points\n- AH: one point\n\nI choose QS.",
        "QS\n\nNext trick I will play AS.",
        "Seat 3 is winning with KC, which QS punishes nicely",
        PLAYING.to_text() + " QS",
        "It is my 4th hand, and I have a heart. QS",
    ],
)
def test_the_chosen_card_is_found(reply):
    assert read(reply) == "QS"


@pytest.mark.parametrize(
    ("reply", "card"),
    [
        *((reply, "TH") for reply in ("10h", "10♥", "10❤️", "Th", "ten of hearts", "10 of Hearts")),
        *((reply, "AS") for reply in ("as", "As.", "I play As", "A♠", "ace of spades")),
        ("I play Ah because it costs a point", "AH"),
        ("the deuce of diamonds", "2D"),
    ],
)
def test_other_ranks(reply, card):
    assert read(reply) == card


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "names no card"),
        ("As a language model, I cannot play a heart as I wish.", "names no card"),
        ("<think>I play QS, or", "names no card"),
        ("49", "names no card"),
        ("QS or AS", "names QS AS, but must choose 1 card"),
        ("QS KS AS", "must choose 1 card"),
        ("Anything but playing it safe. Not QS.", "does not say which"),
        ("Both QS looks good and AS has merit here", "does not say which"),
        (PLAYING.to_text(), "names no card"),
        ("QS is tempting, but I play 3C.", "3C cannot be played: it is not in the hand"),
        ("QS is tempting.\nAnswer: KC", "KC cannot be played"),
    ],
)
def test_we_say_why_rather_than_guess(reply, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        read(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "QS KS AS",
        "qs, ks, as",
        "Q♠ K♠ A♠",
        "♠Q ♠K ♠A",
        "Q♠K♠A♠",
        "QS\nKS\nAS",
        '{"cards": ["QS", "KS", "AS"]}',
        "I pass the queen of spades, the king of spades and the ace of spades, and keep 2S.",
        "I will pass these cards:\n1. **QS**\n2. **KS**\n3. **AS**",
        "1. QS - 13 points\n2. KS - draws the queen\n3. AS - so does this",
        "AH KH TH are high, but spades are worse.\n\nQS KS AS",
    ],
)
def test_a_whole_pass(reply):
    assert read(reply, PASSING) == "QS KS AS"


def test_a_pass_in_parts():
    later = SeatView.from_dict(KNOWN | {"pass_offset": 1, "dealt": HAND, "passed": "QS"})
    assert (read("QS", PASSING), read("QS KS AS", later)) == ("QS", "KS AS")
    with pytest.raises(IllegalMoveError, match="QS cannot be passed: it has been passed"):
        read("QS", later)
    with pytest.raises(IllegalMoveError, match="must choose 3 cards"):
        read("QS KS AS AH", PASSING)
    with pytest.raises(IllegalMoveError, match="3C cannot be passed"):
        read("QS KS 3C", PASSING)


def test_a_model_that_rambles_is_still_read():
    assert read("AS or KS, hmm. " * 100_000 + "\nQS") == "QS"
    assert read("*" * 30_000 + " the " * 2_000 + "QS") == "QS"


def test_any_reply_gives_legal_cards_or_a_reason():
    pieces = [*"♠K\n *,\\{:ſ\ud800", "QS", "as", "10", " of ", "spades", "kıng", "<think>"]
    rng, found = random.Random(0), 0
    for _ in range(1000):
        with suppress(IllegalMoveError):
            cards = cards_in("".join(rng.choices(pieces, k=8)), PASSING)
            assert 1 <= len(set(cards)) == len(cards) <= 3 and set(cards) <= set(PASSING.legal)
            found += 1
    assert 100 < found < 900
