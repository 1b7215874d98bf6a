"""Presets, and the refusal of impossible rules and set-ups."""

import pickle

import pytest
from hypothesis import given

from hearts_env import Batch, Game, InputError, Rules, RulesError

from . import reference
from .reference import DECK
from .support import (
    PRESET_GAMES,
    SMALL_PRESETS,
    label,
    names,
    play_randomly,
    rng_for,
    rule_options,
    seeded,
)

HEARTS = [card for card in DECK if card[1] == "H"]
DEAL = [" ".join(DECK[seat::4]) for seat in range(4)]


@pytest.mark.parametrize("options", PRESET_GAMES + SMALL_PRESETS, ids=label)
def test_presets_have_the_references_values(options):
    rules, expected = Rules(**options), vars(reference.options(**options))
    assert dict(zip(DECK, rules.points, strict=True)) == expected.pop("worth")
    assert names(rules.deck) == expected.pop("deck")
    assert {name: rules.to_dict()[name] for name in expected} == expected
    assert set(DECK) - set(names(rules.removed)) == set(reference.options(**options).deck)
    assert rules.changes() == {}


@pytest.mark.parametrize(
    ("options", "at_fault", "message"),
    [
        ({"variant": "harts"}, "variant", "did you mean 'hearts'"),
        ({"pass_cuont": 2}, "pass_cuont", "did you mean 'pass_count'"),
        ({"players": 2}, "players", "from 3 to 6"),
        ({"players": 7}, "players", "from 3 to 6"),
        ({"players": "4"}, "players", "whole number"),
        ({"variant": "olsen", "players": 6}, "players", "3 or 4 or 5"),
        ({"variant": "partnership", "players": 5}, "players", "4 or 6"),
        ({"teams": True, "players": 3}, "teams", "4 or 6"),
        ({"card_points": dict.fromkeys([*HEARTS, "QS"], 0)}, "card_points", "no penalty card"),
        ({"card_points": {"2D": 1}, "players": 3}, "card_points", "2D, which is removed"),
        ({"card_points": {"4C": -1}, "players": 6}, "card_points", "4C, which is removed"),
        ({"card_points": {"JD": -26}}, "card_points", "sum to 0"),
        ({"card_points": {"JD": 1001}}, "card_points", "1,000"),
        ({"card_points": {"JD": 0.5}}, "card_points", "whole number"),
        ({"card_points": {"JD": 1, "j♦": 2}}, "card_points", "JD twice"),
        ({"card_points": {"JX": 1}}, "card_points", "not a card"),
        ({"card_points": ["JD"]}, "card_points", "must map"),
        ({"target": 50, "rounds": 3}, "rounds", "not both"),
        ({"target": 0}, "target", "from 1"),
        ({"target": 1_000_001}, "target", "1,000,000"),
        ({"target": float("nan")}, "target", "nan"),
        ({"target": 10**5000}, "target", "huge"),
        ({"rounds": 0}, "rounds", "from 1"),
        ({"rounds": 1001}, "rounds", "1,000"),
        ({"pass_count": 14}, "pass_count", "0 to 13"),
        ({"pass_count": 9, "players": 6}, "pass_count", "0 to 8"),
        ({"pass_count": -1}, "pass_count", "0 to 13"),
        ({"pass_count": True}, "pass_count", "whole number"),
        ({"pass_cycle": [1, 4]}, "pass_cycle", "0 to 3"),
        ({"pass_cycle": [-1]}, "pass_cycle", "0 to 3"),
        ({"pass_cycle": []}, "pass_cycle", "1 to 12"),
        ({"pass_cycle": [1] * 13}, "pass_cycle", "1 to 12"),
        ({"pass_cycle": "130"}, "pass_cycle", "list"),
        ({"no_trick_bonus": -1001}, "no_trick_bonus", "1,000"),
        ({"moon": "substract"}, "moon", "did you mean 'subtract'"),
        ({"moon": True}, "moon", "add, subtract, off"),
        ({"moon_needs": 1}, "moon_needs", "all, dealt"),
        ({"extras": "kitty"}, "extras", "remove, aside"),
        ({"opening_lead": "2C"}, "opening_lead", "lowest_club"),
        ({"variant": "tiny", "players": 4}, "players", "by 3 players"),
        ({"variant": "tiny", "deck": "2D 2H QS"}, "deck", "needs a club"),
        ({"variant": "olsen", "deck": "2C 2D 2H 3H QS"}, "deck", "2 clubs, since 1 may lie aside"),
        ({"deck": "2C 3C 2H 3H QS"}, "deck", "5 cards does not divide among 4"),
        ({"deck": "2C 2H"}, "deck", "cannot give a card to each"),
        ({"deck": ""}, "deck", "cannot give a card to each"),
        ({"deck": "2C 2H QS q♠"}, "deck", "repeats QS"),
        ({"deck": DECK * 10_000}, "deck", "repeats 2C"),
        ({"deck": "2C 2H QS 1S"}, "deck", "'1S' is not a card"),
        ({"deck": 32}, "deck", "must be cards"),
        ({"deck": [0, 1, 2, 52]}, "deck", "0 to 51"),
        ({"variant": "tiny", "deck": "2C 3D KS"}, "deck", "no penalty card"),
        ({"deck": "♣2345 ♥2345"}, "pass_count", "hands of 2, pass_count .* 0 to 2, not 3"),
        ({"variant": "tiny", "card_points": {"JD": -1}}, "card_points", "JD, which is not in"),
        ({"deck": "♣234567 ♥234567", "queen_breaks_hearts": True}, "queen_breaks_hearts", "QS"),
        ({"first_trick_safe": "false"}, "first_trick_safe", "true or false"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_impossible_rules_are_refused_with_the_reason(options, at_fault, message):
    with pytest.raises(RulesError, match=message) as caught:
        Rules(**options)
    assert caught.value.option == at_fault


def test_giving_one_match_length_clears_the_other():
    assert (Rules(rounds=3).target, Rules("olsen", target=50).rounds) == (None, None)
    assert Rules(rounds=3, card_points={"JD": -26}).penalty_total == 26


def test_names_ignore_case_and_none_means_the_preset():
    assert Rules(" Omnibus", 4.0, moon="OFF", target=None) == Rules("omnibus", moon=False)


def test_a_deck_is_the_same_however_it_is_written():
    tiny = Rules("tiny")
    for deck in ("AS KS QS AH KH QH AC KC QC", "AKQ.AKQ..AKQ", names(tiny.deck), tiny.deck):
        assert Rules("tiny", deck=deck) == tiny
    assert Rules(players=3, deck=DECK) == Rules(players=3)
    assert "deck" not in Rules(players=3).to_dict()
    assert Rules(**Rules("tiny", deck=DECK).to_dict()).hand_size == 17


def test_rules_cannot_be_changed():
    with pytest.raises(AttributeError):
        Rules().players = 9


@seeded(100)
@given(rule_options() | rule_options(most_cards=52))
def test_rules_survive_every_way_of_writing_them_down(options):
    try:
        rules = Rules(**options)
    except RulesError:
        return
    changed = Rules(rules.variant, rules.players, **rules.changes())
    copies = [
        Rules(**rules.to_dict()),
        changed,
        eval(repr(rules)),
        pickle.loads(pickle.dumps(rules)),
    ]
    assert all(copy == rules and hash(copy) == hash(rules) for copy in copies)


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        (Rules(), {"deal": DEAL[:3]}, "each of the 4 seats"),
        (Rules(), {"deal": " ".join(DEAL)}, "each of the 4 seats"),
        (Rules(), {"deal": [DEAL[0][3:], DEAL[1] + " 2C", *DEAL[2:]]}, "seat 0 has 12 cards"),
        (Rules(), {"deal": [DEAL[0].replace("2C", "3C"), *DEAL[1:]]}, "repeats 3C"),
        (Rules(), {"deal": [DEAL[0].replace("2C", "6C"), *DEAL[1:]]}, "repeats 6C"),
        (Rules(), {"deal": [DEAL[0].replace("2C", "1C"), *DEAL[1:]]}, "'1C' is not a card"),
        (Rules(), {"deal": [list(range(13))] * 4}, "one string"),
        (Rules(players=3), {"deal": [" ".join(DECK[s:51:3]) for s in range(3)]}, "2D, removed"),
        (Rules("tiny"), {"deal": ["♣QKA", "♥QKA", "♠JKA"]}, "JS, not in the deck"),
        (Rules(pass_cycle=[1, 0]), {"pass_offset": 2}, "not in the pass cycle"),
        (Rules("olsen"), {"pass_offset": 1}, "not in the pass cycle"),
        (Rules(), {"pass_offset": 4}, "0 to 3"),
        (Rules(), {"scores": [0, 0, 0]}, "each of the 4 seats"),
        (Rules(), {"scores": [0, 0, 0, 0.5]}, "whole number"),
        (Rules(), {"scores": [0, 0, 0, -(2**31)]}, "whole number"),
        (Rules(), {"scores": [0, 100, 0, 0]}, "already reached the target"),
        (Rules("partnership"), {"scores": [5, 5, 9, 9]}, "partners"),
        (Rules(), {"hand_number": -1}, "0 to 999"),
        (Rules(), {"hand_number": 1000}, "0 to 999"),
        (Rules("olsen"), {"hand_number": 4}, "0 to 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_impossible_set_ups_are_refused_and_change_nothing(rules, options, message):
    with pytest.raises(InputError, match=message):
        Game(rules, **options)
    batch, untouched = Batch(rules, 2, seed=1), Batch(rules, 2, seed=1)
    with pytest.raises(InputError, match=message):
        batch.reset(seed=2, options=options)
    assert list(batch.views()) == list(untouched.views())
    batch.reset()
    untouched.reset()
    assert list(batch.views()) == list(untouched.views())


def test_a_misspelt_reset_option_is_refused():
    with pytest.raises(InputError, match="did you mean 'scores'"):
        Batch().reset(options={"score": [0, 0, 0, 0]})


@pytest.mark.parametrize(
    ("start", "offsets"),
    [
        ({}, [1, 3, 2, 0, 1, 3]),
        ({"pass_offset": 2}, [2, 0, 1, 3, 2, 0]),
        ({"hand_number": 3}, [0, 1, 3]),
        ({"hand_number": 3, "pass_offset": 3}, [3, 2, 0]),
    ],
)
def test_the_pass_cycle_goes_on_from_the_start(start, offsets):
    game = play_randomly(Game(Rules(rounds=6), seed=0, **start), rng_for("cycle"))
    assert [hand.pass_offset for hand in game.history] == offsets
