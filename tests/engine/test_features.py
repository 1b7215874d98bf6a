"""Version 1 of the card features never changes, and its columns hold what their names say."""

import json
from pathlib import Path

import numpy as np
import pytest

from hearts_env import FEATURE_NAMES, Batch, Rules, Views, card_name
from hearts_env.encoding.features_v1 import CARD_WIDTH, TABLE_WIDTH, write_features
from hearts_env.envs.spaces import observation_space
from hearts_env.game.views import rows_of
from hearts_env.policy.networks.packing import Packed

from .support import EVERY_GAME, NUMBER, play, rigged
from .test_observation import EXTREME_RULES

PINNED_GAMES = [
    *EVERY_GAME,
    {"no_trick_bonus": -5, "moon": "subtract", "rounds": 3},
    {"players": 5, "moon": "off", "queen_breaks_hearts": True, "target": 30},
    {"variant": "partnership", "players": 6, "extras": "aside", "no_trick_bonus": 4},
    {"players": 3, "pass_count": 5, "must_break_hearts": False, "card_points": {"QS": 0}},
    {"card_points": {"2C": -3, "5D": 2, "JH": -60, "3S": -2, "AS": 7}, "rounds": 2},
]


def write_legal(rows, tables, cards):
    legal = rows["legal"].copy()
    write_features(rows, legal, Packed(rows, legal).first, 1, True, tables, cards)


def column_sums():
    """Each column's sum over many decisions, weighted so that no two positions can trade values."""
    batch = Batch([Rules(**game) for game in PINNED_GAMES], 2 * len(PINNED_GAMES), seed=0)
    sums = {"table": np.zeros(TABLE_WIDTH), "cards": np.zeros(CARD_WIDTH)}
    for step in range(200):
        rows, masks = rows_of(batch.views()), batch.masks()
        tables = np.zeros((len(rows), TABLE_WIDTH), np.float32)
        cards = np.zeros((masks.sum(), CARD_WIDTH), np.float32)
        write_legal(rows, tables, cards)
        for name, part in (("table", tables), ("cards", cards)):
            sums[name] += (1.5 + np.sin(step + 7.0 * np.arange(len(part)))) @ part
        # Not NumPy's generator, whose streams may change between its releases.
        preference = (step * 31 + np.arange(masks.size).reshape(masks.shape) ** 2) % 101
        batch.step((masks * (1 + preference)).argmax(axis=1))
        batch.reset(batch.done)
    return sums


def test_every_column_has_the_first_releases_values():
    """Any change here makes every stored network misread its input."""
    pinned = json.loads(Path(__file__).with_name("features-v1.json").read_text(encoding="utf-8"))
    for name, sums in column_sums().items():
        assert sums.tolist() == pytest.approx(pinned[name], rel=1e-6, abs=2e-3)
    # A column that is always 0 here would not be pinned. No card's own suit can be void.
    assert (pinned["table"] + pinned["cards"]).count(0) == 1


def test_users_get_the_pinned_values_with_a_row_for_each_legal_card():
    batch = Batch([Rules(**game) for game in PINNED_GAMES], len(PINNED_GAMES), seed=1)
    for _ in range(150):
        features, legal = batch.views().features(), batch.masks() == 1
        rows = rows_of(batch.views())
        tables, cards = np.zeros_like(features["table"]), np.zeros_like(features["cards"][legal])
        write_legal(rows, tables, cards)
        assert np.array_equal(features["table"], tables)
        assert np.array_equal(features["cards"][legal], cards)
        assert not features["cards"][~legal].any()
        batch.step(batch.act("random"))


def named(view, card=None):
    features = Views.of(view).features()
    row = features["table"][0] if card is None else features["cards"][0, NUMBER[card]]
    return dict(zip(FEATURE_NAMES["cards" if card else "table"], row.tolist(), strict=True))


def test_the_names_fit_a_known_position():
    game = rigged(Rules(), "2C 3C 9C QC 2S 5S QS AS 2H 3H 4H 5H 6H", "AC 4C", "5C 7C", "6C TC")
    view = play(game, "2C AC 5C 6C 4C").view(2)
    assert named(view)["right_winning"] == named(view)["clubs_led"] == 1
    view = play(game, "7C TC").view()
    assert list(map(card_name, view.legal)) == ["3C", "9C", "QC"]
    expected = {"diamonds_void": 1, "hearts_held": 5 / 3, "spades_points": 1, "own_has_queen": 1}
    expected |= {"queen_guards": 2 / 3, "held_above_queen": 1, "last_to_play": 1, "can_duck": 1}
    expected |= {"queen_out": 0, "leading": 0, "moon_open": 1, "scores_shown": 0}
    assert {name: named(view)[name] for name in expected} == pytest.approx(expected)
    expected = {"club": 1, "rank": 10 / 6 - 1, "held_below": 1, "on_top": 1, "suit_held": 1}
    assert {name: named(view, "QC")[name] for name in expected} == pytest.approx(expected)
    assert [named(view, card)["highest_duck"] for card in ("3C", "9C", "QC")] == [0, 1, 0]


def test_a_seat_that_has_passed_and_waits_has_nothing_more_to_pass():
    game = play(rigged(Rules(), "2C 3C 4C", "QS", pass_offset=1), "2C 3C 4C")
    columns = ["own_has_queen", "pass_1_more", "pass_2_more", "pass_3_more"]
    assert [named(game.view(0))[name] for name in columns] == [0, 0, 0, 0]
    assert [named(game.view(1))[name] for name in columns] == [1, 0, 0, 1]


def test_every_seats_features_keep_to_the_space_whatever_the_rules():
    games = [*EXTREME_RULES, *(Rules(**game) for game in PINNED_GAMES)]
    batch, space = Batch(games, 2 * len(games), seed=0), observation_space("features")
    for step in range(200):
        for views in (batch.views(), batch.views(step % 3)):
            for name, values in views.features().items():
                assert ((space[name].low <= values) & (values <= space[name].high)).all()
        batch.step(batch.act("random"))
