"""Faults that other Hearts programs have shipped, each as a named position."""

from dataclasses import fields

import pytest

from hearts_env import Game, IllegalMoveError, Rules, encode, parse_cards
from hearts_env.rules.options import OPTIONS

from . import reference
from .reference import DECK, RANKS
from .support import NUMBER, as_text, make_deal, names, play, rigged, rng_for

CLUBS, DIAMONDS, HEARTS, SPADES = (" ".join(rank + suit for rank in RANKS) for suit in "CDHS")
ONE_SUIT_EACH = (CLUBS, DIAMONDS, HEARTS, SPADES)


def play_lowest(game):
    while not game.over:
        game.play(game.legal[0])
    return game.history[-1]


def without(cards, unwanted):
    return " ".join(card for card in cards.split() if card not in unwanted.split())


def first_trick_lost_with(card, rules):
    """Seat 1 takes the first trick, to which seat 2 throws `card`. Seat 0 takes all the rest."""
    game = rigged(
        rules,
        without(CLUBS, "3C") + " AD",
        "3C 2D " + without(HEARTS, "2H 3H"),
        without(DIAMONDS, "2D AD") + " 2H 3H",
        SPADES,
    )
    return play_lowest(play(game, f"2C 3C {card} 2S 2D 4D 3S AD"))


def test_a_moon_is_not_missed_because_the_shooter_also_took_the_jack_of_diamonds():
    hand = play_lowest(rigged(Rules("omnibus"), *ONE_SUIT_EACH))
    assert (hand.shooters, hand.points) == ((0,), (-10, 26, 26, 26))


def test_a_moon_does_not_need_the_jack_of_diamonds_which_counts_for_its_taker():
    hand = first_trick_lost_with("JD", Rules("omnibus"))
    assert (hand.shooters, hand.points) == ((0,), (0, 16, 26, 26))


def test_taking_26_points_is_no_moon_when_a_penalty_card_is_missing():
    hand = first_trick_lost_with("3D", Rules(card_points={"3D": 5}, first_trick_safe=False))
    assert (hand.shooters, hand.points) == ((), (26, 5, 0, 0))


def test_taking_the_whole_decks_sum_is_no_moon_when_a_heart_is_missing():
    rules = Rules(card_points={"2S": -1}, first_trick_safe=False)
    hand = first_trick_lost_with("2H", rules)
    assert (hand.shooters, hand.points) == ((), (sum(rules.points), 0, 0, 0))


@pytest.mark.parametrize(("needs", "points"), [("all", (25, 0, 0)), ("dealt", (0, 25, 25))])
def test_a_heart_set_aside_scores_for_nobody(needs, points):
    rules = Rules("olsen", 3, moon_needs=needs)
    assert play_lowest(rigged(rules, CLUBS + " AD AH AS KS", aside="2H")).points == points


@pytest.mark.parametrize("holder", range(4))
def test_the_holder_of_the_two_of_clubs_leads_a_hand_with_no_pass(holder):
    game = rigged(Rules(), *[""] * holder, "2C")
    assert (game.turn, names(game.legal), game.view().passing) == (holder, ["2C"], False)


def test_the_first_leader_is_found_anew_in_a_matchs_no_pass_hand():
    game = Game(Rules(pass_cycle=[1, 0], rounds=20), seed=0)
    while not game.over:
        if game.play(game.legal[0]) and not game.over and game.view().pass_offset == 0:
            assert NUMBER["2C"] in game.view().hand and not game.view().passing
    assert [hand.pass_offset for hand in game.history] == [1, 0] * 10


@pytest.mark.parametrize("offset", [1, 2, 3])
def test_the_two_of_clubs_leads_from_where_it_was_passed(offset):
    game = rigged(Rules(), *ONE_SUIT_EACH, pass_offset=offset)
    play(game, "2C 3C 4C 2D 3D 4D 2H 3H 4H 2S 3S 4S")
    assert (game.turn, names(game.legal)) == (offset, ["2C"])


def test_the_lowest_dealt_club_leads_when_lower_ones_are_set_aside():
    game = rigged(Rules("olsen", 5), "", "", "", "4C", aside="2C 3C")
    assert (game.turn, names(game.legal)) == (3, ["4C"])


def test_a_card_cannot_be_passed_twice():
    game = play(rigged(Rules(), *ONE_SUIT_EACH, pass_offset=1), "AC")
    before = game.record()
    with pytest.raises(IllegalMoveError, match="AC cannot be passed: it has been passed"):
        play(game, "AC")
    assert game.record() == before and NUMBER["AC"] not in game.legal


def test_received_cards_cannot_be_seen_or_passed_on():
    game = play(rigged(Rules(), *ONE_SUIT_EACH, pass_offset=1), "QC KC AC")
    assert game.turn == 1 and game.view().received == ()
    assert game.legal == game.view().hand == parse_cards(DIAMONDS)
    with pytest.raises(IllegalMoveError, match="it is not in the hand"):
        play(game, "AC")
    play(game, "2D 3D 4D 2H 3H 4H 2S 3S 4S")
    assert names(game.view(1).received) == ["QC", "KC", "AC"]


@pytest.mark.parametrize("card", ["QS", "AH"])
def test_no_points_may_fall_on_the_first_trick(card):
    game = play(rigged(Rules(), "2C", "QS 5D " + without(HEARTS, "2H 3H")), "2C")
    assert names(game.legal) == ["5D"]
    with pytest.raises(IllegalMoveError, match="first trick"):
        play(game, card)


def test_a_hand_of_nothing_but_penalty_cards_may_play_any_to_the_first_trick():
    game = play(rigged(Rules(), "2C", "QS " + without(HEARTS, "2H")), "2C")
    assert game.legal == game.view().hand


def test_the_jack_of_diamonds_is_no_penalty_card_on_the_first_trick():
    assert NUMBER["JD"] in play(rigged(Rules("omnibus"), *ONE_SUIT_EACH), "2C").legal


def won_first_trick_holding(cards, **options):
    game = rigged(Rules(**options), "2C", "AC " + cards)
    for _ in range(4):
        game.play(game.legal[0])
    assert game.turn == 1 and not game.view().hearts_broken
    return game


def test_a_leader_with_only_hearts_may_lead_one_which_breaks_them():
    game = won_first_trick_holding(without(HEARTS, "2H"))
    assert game.legal == game.view().hand
    assert play(game, "3H").view().hearts_broken


def test_a_leader_with_only_hearts_and_the_queen_must_lead_the_queen():
    cards = without(HEARTS, "2H 3H") + " QS"
    game = won_first_trick_holding(cards)
    assert names(game.legal) == ["QS"] and not play(game, "QS").view().hearts_broken
    assert len(won_first_trick_holding(cards, lead_hearts_over_queen=True).legal) == 12


def test_spot_and_partnership_moons():
    assert play_lowest(rigged(Rules("spot"), *ONE_SUIT_EACH)).points == (0, 129, 129, 129)
    hand = play_lowest(rigged(Rules("partnership"), *ONE_SUIT_EACH))
    assert (hand.shooters, hand.points) == ((0, 2), (0, 26, 0, 26))


# For each option: another value, and what else must be set for it to matter.
CHANGES = {
    "deck": ("2C 3C 4C 5C 2D 3D 4D 5D 2H 3H 4H 5H 2S 3S 4S QS", {}),
    "extras": ("aside", {"players": 5}),
    "pass_count": (2, {}),
    "pass_cycle": ([2], {}),
    "first_trick_safe": (False, {}),
    "must_break_hearts": (False, {}),
    "queen_breaks_hearts": (True, {}),
    "lead_hearts_over_queen": (True, {"pass_count": 0}),
    "opening_lead": ("any_club", {}),
    "card_points": ({"JD": -10}, {}),
    "no_trick_bonus": (-5, {}),
    "moon": ("subtract", {}),
    "moon_needs": ("dealt", {"variant": "olsen", "players": 5}),
    "target": (30, {}),
    "rounds": (2, {}),
    "play_off_ties": (True, {"rounds": 1}),
    "teams": (True, {}),
}


def test_every_option_has_a_case_below():
    assert set(CHANGES) == set(OPTIONS) and len(fields(Rules)) == len(OPTIONS) + 2


@pytest.mark.parametrize("option", CHANGES)
def test_no_option_is_accepted_and_ignored(option):
    value, base = CHANGES[option]
    usual, changed = Rules(**base), Rules(**base, **{option: value})

    def course(rules, attempt):
        rng, shape = rng_for(attempt), ("strong", "penalties")[attempt % 2]
        own_deal = option in ("deck", "extras")
        deal = None if own_deal else make_deal(reference.options(**base), rng, shape)
        game, legal_sets = Game(rules, attempt, deal=deal and as_text(deal)), []
        while not game.over:
            legal_sets.append(game.legal)
            game.play(min(game.legal, key=lambda card: (rules.points[card] > 0, DECK[card])))
        return legal_sets, game.scores

    assert any(course(usual, attempt) != course(changed, attempt) for attempt in range(60))
    one, other = (encode(Game(rules, 0).view(0)) for rules in (usual, changed))
    assert (one != other).any()
