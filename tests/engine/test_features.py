"""Version 1 of the card features never changes, and its columns hold what their names say."""

import json
from pathlib import Path

import numpy as np
import pytest

from hearts_env import Batch, Rules
from hearts_env.encoding.features_v1 import CARD_WIDTH, TABLE_WIDTH, write_features
from hearts_env.views import rows_of

from .support import EVERY_GAME

PINNED_GAMES = [
    *EVERY_GAME,
    {"no_trick_bonus": -5, "moon": "subtract", "rounds": 3},
    {"players": 5, "moon": "off", "queen_breaks_hearts": True, "target": 30},
    {"variant": "partnership", "players": 6, "extras": "aside", "no_trick_bonus": 4},
    {"players": 3, "pass_count": 5, "must_break_hearts": False, "card_points": {"QS": 0}},
    {"card_points": {"2C": -3, "5D": 2, "JH": -60, "3S": -2, "AS": 7}, "rounds": 2},
]


def column_sums():
    """Each column's sum over many decisions, weighted so that no two positions can trade values."""
    batch = Batch([Rules(**game) for game in PINNED_GAMES], 2 * len(PINNED_GAMES), seed=0)
    sums = {"table": np.zeros(TABLE_WIDTH), "cards": np.zeros(CARD_WIDTH)}
    for step in range(200):
        rows, masks = rows_of(batch.views()), batch.masks()
        tables = np.zeros((len(rows), TABLE_WIDTH), np.float32)
        cards = np.zeros((masks.sum(), CARD_WIDTH), np.float32)
        write_features(rows, rows["legal"].copy(), True, tables, cards)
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
