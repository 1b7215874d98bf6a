"""A view as JSON, and a view from one seat's knowledge."""

import json
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hearts_env import Batch, Game, InputError, Rules, RulesError, SeatView, card_name

from .reference import DECK
from .support import EVERY_GAME, SMALL_GAMES, label, play_randomly, rng_for, rule_options, seeded
from .test_records import JSON_VALUES, places

# It must load for good, so never write it anew.
FROZEN = Path(__file__).parent / "views-v1.jsonl"
HEAD = {"format": "hearts-env-view", "version": 1}
# Seat 0 has passed left, and is second to play to the third trick.
KNOWN = HEAD | {
    "rules": {},
    "pass_offset": 1,
    "dealt": "3C 9C 2D 3D 4D 5D 6D 2H 3H AH 2S KS QS",
    "passed": "AH KS QS",
    "received": "7D 8D 4H",
    "plays": "2C 4C KC 3C AC 9C 5C 6C 7C",
}


def every_view(game, rng):
    while True:
        yield from (game.view(), game.view(rng.randrange(game.rules.players)))
        if game.over:
            return
        game.play(rng.choice(game.legal))


def assert_survives(view):
    assert SeatView.from_dict(json.loads(json.dumps(view.to_dict()))) == view


@pytest.mark.parametrize("options", EVERY_GAME + SMALL_GAMES, ids=label)
def test_views_survive_at_every_move(options):
    for view in every_view(Game(Rules(**options, rounds=2), seed=0), rng_for("json", options)):
        assert_survives(view)


@seeded(25)
@given(rule_options(), st.integers(0, 2**32), st.sampled_from(["match", "hand"]))
def test_views_survive_under_any_rules(options, seed, episode):
    try:
        game, rng = Game(Rules(**options), seed, episode=episode), rng_for(seed)
    except RulesError:
        assume(False)
    for _ in range(30):
        assert_survives(play_randomly(game, rng, 7).view(rng.randrange(game.rules.players)))
    assert_survives(play_randomly(game, rng).view(0))


def test_views_survive_a_play_off_that_falls_back_under_its_target():
    rules = {"variant": "omnibus", "play_off_ties": True, "card_points": {"JD": -25}}
    view = SeatView.from_dict(KNOWN | {"rules": rules, "scores": [0, 0, 0, 100], "hand_number": 8})
    assert view.to_dict()["playing_off"]
    games = [play_randomly(Game.sample(view, seed), rng_for(seed), 43) for seed in range(20)]
    assert any(game.over and max(game.scores) < 100 for game in games)
    for game in games:
        assert_survives(game.view(0))


def test_the_views_of_a_batch_and_of_a_match_that_was_cut_off_survive():
    batch = Batch("partnership", 5, seed=0, episode="hand")
    for _ in range(30):
        batch.step(batch.masks().argmax(axis=1))
    cut_off = play_randomly(Game(Rules(target=10**6), 0, hand_number=999), rng_for("cut"))
    assert cut_off.truncated
    for view in (*batch.views(), cut_off.view(1)):
        assert_survives(view)


@pytest.mark.parametrize("options", EVERY_GAME + SMALL_GAMES, ids=label)
def test_the_seats_own_knowledge_is_enough(options):
    game, rng = Game(Rules(**options), seed=1), rng_for("own", options)
    while not game.history:
        full = (view := game.view()).to_dict()
        keys = ("rules", "seat", "pass_offset", "passed", "received")
        known = HEAD | {key: full[key] for key in keys}
        cards = " ".join(name for _, name in full["plays"]).lower()
        assert SeatView.from_dict(known | {"dealt": full["dealt"], "plays": cards}) == view
        assert SeatView.from_dict(known | {"hand": full["hand"], "plays": full["plays"]}) == view
        game.play(rng.choice(game.legal))


def test_the_keys_say_what_the_view_says():
    for view in every_view(Game(Rules("omnibus", rounds=2), seed=2), rng_for("keys")):
        data = view.to_dict()
        for key in ("dealt", "passed", "received", "hand", "legal"):
            assert data[key] == list(map(card_name, getattr(view, key)))
        for key in ("plays", "trick"):
            assert data[key] == [[seat, card_name(card)] for seat, card in getattr(view, key)]
        for key in ("seat", "turn", "passing", "pass_offset", "hand_number", "hearts_broken"):
            assert data[key] == getattr(view, key)
        assert (data["scores"], data["hand_points"]) == ([*view.scores], [*view.hand_points])
        data["rules"]["pass_cycle"].clear()  # Which must not reach the next one.


def test_the_frozen_sample_loads_and_is_written_the_same():
    lines = FROZEN.read_text(encoding="utf-8").splitlines()
    views = [SeatView.from_dict(json.loads(line)) for line in lines]
    assert [json.dumps(view.to_dict()) for view in views] == lines
    assert [(view.passing, len(view.plays), view.turn is None) for view in views] == [
        (True, 0, False),
        (False, 22, False),
        (False, 50, True),
    ]


NO_PASS = {"pass_offset": 0, "passed": None, "received": None}
ASIDE = {"rules": {"variant": "olsen", "players": 5}, "dealt": "3C 2D 3D 4D 5D 2H 3H 4H 2S 3S"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "newer version 2"),
        ({"format": "hearts-env-record"}, "not a view"),
        ({"pas_offset": 1}, "did you mean 'pass_offset'"),
        ({"pass_offset": None}, "needs the key 'pass_offset'"),
        ({"rules": {"pass_cycle": [2, 0]}}, "not in the pass cycle"),
        ({"seat": 4}, "seat must be a whole number from 0 to 3"),
        ({"dealt": None}, "needs the key 'dealt'"),
        ({"dealt": "3C 9C"}, "has 13 cards, not 2"),
        ({"dealt": "3C 3C"}, "dealt: 3C is there twice"),
        ({"plays": "2C 4C 2C"}, "plays: 2C is there twice"),
        ({"plays": "2C 1C"}, "'1C' is not a card"),
        ({"passed": "AH KS AS"}, "AS was passed, but it is not in the dealt hand"),
        ({"passed": "AH KS"}, "3 cards are passed, not 2"),
        ({"received": None}, "3 cards are received, not 0"),
        ({"received": "7D 8D QS"}, "QS is seen twice"),
        ({"pass_offset": 0}, "this hand has no pass"),
        ({"plays": "2C 3C 9C"}, "play 3, 9C, falls to seat 1, but .* seen twice: seat 0 held it"),
        ({"plays": "2C 4C KC 3C KS"}, "play 5, KS, falls to seat 3, .* seat 1 held it"),
        ({"plays": "2C 4C KC 2D"}, "play 4, by seat 0: 2D .* suit must be followed .*3C 9C"),
        ({"plays": "2C 4C KC 3C AC 5C"}, "play 6, by seat 0: 5C .* not in the hand"),
        ({"plays": "2C AD KC 3C AC 9C 5C 6C"}, r"play 2, by seat 2: .*followed \(it held 6C\)"),
        ({"plays": "2C 4C KC 3C AS 2S AD"}, r"play 7, by seat 1: .*followed \(it held QS KS\)"),
        (
            {"plays": "2C 4C KC 3C 5H"},
            "no deal fits .* can only be with seat 1 or seat 2, with room",
        ),
        ({"plays": "2C 4C KC 5C"}, "none of the first trick"),
        ({"plays": "5C"}, "play 1, by seat 3: .*must be led with 2C"),
        ({"plays": "5D"}, "seat 0 does not hold 2C"),
        ({"plays": ""}, "seat 0 does not hold 2C"),
        ({"plays": [[1, "2C"], [3, "4C"]]}, "play 2, 4C, falls to seat 2, not to seat 3"),
        ({"plays": "2C 9D TD 3C 9C JD QD KD"}, "no deal fits .*: 4C 5C .* can be in no hand"),
        ({"scores": [100, 0, 0, 0]}, "the match is over"),
        ({"scores": [1, 2]}, "each of the 4 seats"),
        ({"legal": ["QS"]}, "legal does not fit"),
        ({"turn": 3}, "turn does not fit"),
        ({"hearts_broken": True}, "hearts_broken does not fit"),
        ({"hearts_broken": "no"}, "hearts_broken: .*boolean"),
        ({"plays": "", "received": "", "seat": 3}, "needs the cards received"),
        ({"plays": "", "received": "", "seat": 2, "turn": 1}, "has passed 0 cards by now"),
        (NO_PASS | {"rules": {"players": 3}, "dealt": DECK[:17], "plays": ""}, "2D is removed"),
        (NO_PASS | ASIDE | {"plays": "4C"}, "no deal fits"),
    ],
    ids=str,
)
def test_an_impossible_position_is_refused_with_the_reason(changes, message):
    SeatView.from_dict(KNOWN)
    with pytest.raises(InputError, match=message):
        SeatView.from_dict(KNOWN | changes)


def assert_possible_or_refused(data):
    """Whatever is accepted must be what some real game shows: one that replays from its deal."""
    try:
        view = SeatView.from_dict(data)
    except InputError as error:
        assert len(str(error)) < 400
        return False
    hand = Game.sample(view, 0).record().hands[-1]
    deal = [" ".join(map(card_name, cards)) for cards in hand.deal]
    game = Game(view.rules, 0, episode="hand", deal=deal, pass_offset=hand.pass_offset)
    for card in hand.moves:
        game.play(card)
    seen = game.view(view.seat)
    for key in ("dealt", "passed", "received", "hand", "legal", "plays", "hand_points"):
        assert getattr(seen, key) == getattr(view, key)
    assert_survives(view)
    return True


def test_a_position_with_two_cards_swapped_is_possible_or_refused():
    rng, accepted = rng_for("changed"), []
    for seed, options in enumerate(EVERY_GAME * 30):
        game = play_randomly(Game(Rules(**options), seed), rng, rng.randrange(15, 48))
        data = game.view().to_dict()
        keys = ("dealt", "passed", "received")
        cards = {key: data[key] for key in keys} | {"plays": [card for _, card in data["plays"]]}
        one, other = rng.sample(DECK, 2)
        swap = {one: other, other: one}
        swapped = {key: [swap.get(card, card) for card in value] for key, value in cards.items()}
        known = HEAD | {key: data[key] for key in ("rules", "seat", "pass_offset")}
        accepted.append(assert_possible_or_refused(known | swapped))
    assert 100 < sum(accepted) < len(accepted) - 100


SAMPLES = [json.loads(line) for line in FROZEN.read_text(encoding="utf-8").splitlines()]


@seeded(400)
@given(st.data(), JSON_VALUES | st.integers(-2, 60) | st.sampled_from(DECK))
def test_any_value_anywhere(data, value):
    view = holder = json.loads(json.dumps(data.draw(st.sampled_from(SAMPLES))))
    *parents, last = data.draw(st.sampled_from(list(places(view))))
    for key in parents:
        holder = holder[key]
    holder[last] = value
    assert_possible_or_refused(view)
