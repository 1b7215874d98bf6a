"""Who sits with the learner, and the crowd of strangers that it can meet."""

import zlib

import numpy as np
import pytest
import torch

from hearts_env import Batch, InputError, Rules, load_agent
from hearts_env.core.layout import CALLER
from training import evaluate, exploit
from training.config import load_config
from training.selfplay.rollout import Games, Hands

from .support import learner_for


@pytest.mark.parametrize("sides", [2, 3, 4, 5, 6])
def test_one_kind_of_stranger_takes_half_a_table_or_more(sides):
    league, random = learner_for()._league, np.random.default_rng(0)
    seating = league.seat(np.full(4000, sides), np.arange(4000) % 2 == 0, None, random)
    players = seating.players[:, :sides]
    learns, kinds = players == CALLER, players.max(axis=1, keepdims=True)
    assert (learns | (players == kinds)).all()
    assert learns[1::2].all() and set(kinds[::2, 0]) == {0, 1}
    mixed = learns[::2]
    assert set(mixed.sum(axis=1)) == set(range(1, sides // 2 + 1))
    assert np.ptp(mixed.mean(axis=0)) < 0.06  # Every seat alike.


def test_strangers_come_late_and_only_to_the_games_that_want_them():
    games = [{"variant": "hearts"}, {"variant": "tiny", "strangers": False}]
    games = Games(load_config("strong", {"games": games}), torch.device("cpu"))
    early, late = (Hands(games, range(4000), done, np.random.default_rng(0)) for done in (0.7, 0.8))
    assert not early.with_strangers.any() and not late.with_strangers[late.sides == 3].any()
    assert late.with_strangers[late.sides == 4].mean() == pytest.approx(0.4, abs=0.03)
    assert load_config("strong", ["init=pretrained"]).stranger_after == 0


def test_a_stranger_lies_between_the_heuristic_and_its_network():
    assert evaluate("stranger", "heuristic", deals=300).low > 0
    assert evaluate("stranger", "pretrained-v0", deals=300).high < 0


def test_strangers_stop_moons_at_least_as_well_as_the_heuristic():
    shot = [
        evaluate("shooter", name, deals=300, seats=1).style.moons_shot
        for name in ("stranger", "heuristic")
    ]
    assert shot[0] < shot[1]


def test_a_strangers_play_is_frozen():
    batch, agent, moves = Batch([Rules(), Rules("olsen", 3)], 8, 0), load_agent("stranger-v0"), []
    for step in range(50):
        moves += agent.act_batch(batch.views(), 8 * step + np.arange(8)).tolist()
        batch.step(moves[-8:])
    assert zlib.crc32(bytes(moves)) == 936005454


def test_a_stranger_is_not_taken_for_its_network_in_an_exact_figure():
    with pytest.raises(InputError, match="drawn deals or styles"):
        exploit("stranger", exact=True, variant="tiny")
