"""Positions in which a club player's choice is plain. The heuristic's other play is left open."""

from hearts_env import Rules, card_name, load_agent

from .support import play, rigged

PLAIN = Rules(first_trick_safe=False)


def choice(game):
    return card_name(load_agent("heuristic").act(game.view()))


def passed(hand):
    game = rigged(Rules(), hand, pass_offset=1)
    cards = set()
    for _ in range(3):
        cards.add(choice(game))
        play(game, choice(game))
    return cards


def test_it_passes_unguarded_high_spades():
    assert passed("2C 3C 4C 5C 2D 3D 4D 2H 3H 4H QS KS AS") == {"QS", "KS", "AS"}


def test_it_passes_high_hearts_and_keeps_its_low_spades():
    assert passed("2C 3C 4C 5C 2D 3D 4D QH KH AH 2S 3S 4S") == {"QH", "KH", "AH"}


def test_it_sheds_the_queen_when_void():
    game = rigged(PLAIN, "2C", "2D 3D 4D 5D AD 2H 3H 4H AH 2S 3S 4S QS")
    assert choice(play(game, "2C")) == "QS"


def test_it_sheds_the_ace_of_spades_while_the_queen_is_out():
    game = rigged(Rules(), "2C", "2D 3D 4D 5D 6D 7D 8D KD 2H 3H 4H 2S AS")
    assert choice(play(game, "2C")) == "AS"


def after_first_trick(*held):
    """Seat 0 has taken a trick of clubs, and leads."""
    held = [*held, "", "", ""][:4]
    hands = [f"{club} {cards}" for club, cards in zip(("AC", "2C", "3C", "4C"), held, strict=True)]
    return play(rigged(PLAIN, *hands), "2C 3C 4C AC")


def test_it_ducks_a_trick_with_points_with_its_highest_loser():
    game = after_first_trick(
        "TD", "QS 2H 3H 4H 5H 6H 7H 8H 9H TH JH QH", "2D 9D KD 2S 3S 4S 5S 6S 7S 8S 9S TS"
    )
    assert choice(play(game, "TD QS")) == "9D"


def test_it_drops_the_queen_under_the_king():
    game = after_first_trick("KS", "QS 2S 3S 2H 3H 4H 5H 6H 7H 2D 3D 4D")
    assert choice(play(game, "KS")) == "QS"


def test_it_plays_a_high_spade_only_once_the_queen_cannot_fall_under_it():
    spades_and_reds = "AS 2S 2H 3H 4H 5H 6H 7H 2D 3D 4D 5D"
    queen_behind = after_first_trick("5S", spades_and_reds, "QS")
    assert choice(play(queen_behind, "5S")) == "2S"
    last_to_play = after_first_trick("5S", "6S QS", "7S", spades_and_reds)
    assert choice(play(last_to_play, "5S 6S 7S")) == "AS"


def test_it_leads_low_spades_to_find_the_queen_but_not_when_holding_it():
    others = "5C 6C 7C 5D 6D 7D 5H 6H"
    assert choice(after_first_trick(f"3S 4S 5S 6S {others}"))[1] == "S"
    assert choice(after_first_trick(f"3S 4S 5S QS {others}"))[1] != "S"


def hearts_led_by_a_seat_that_took_five(rules):
    game = rigged(
        rules,
        "AC AD KD KH QH JH AS KS QS JS TS 9S 8S",
        "2C 5C 6C 7C 8C 9C TC JC 2H 3H 4H 2S 3S",
        "3C QC KC 2D 3D 4D 5D 6D 7D 5H 6H 4S 5S",
        "4C 8D 9D TD JD QD 7H 8H 9H TH AH 6S 7S",
    )
    return play(game, "2C 3C 4C AC AD 2H 2D 8D KH 3H 5H 7H QH 4H 6H")


def test_it_takes_hearts_to_stop_a_moon_but_ducks_when_there_is_no_moon_to_stop():
    assert choice(hearts_led_by_a_seat_that_took_five(Rules())) == "AH"
    assert choice(hearts_led_by_a_seat_that_took_five(Rules(moon="off"))) != "AH"
