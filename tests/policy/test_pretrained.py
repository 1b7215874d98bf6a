"""The shipped agent: its file never changes, and it plays as its model card says."""

import hashlib
import re
import zlib

import numpy as np
import pytest

from hearts_env import Batch, Game, Rules
from hearts_env.cards import card_names
from hearts_env.presets import PRESETS
from training import evaluate, load_agent
from training.config import load_config
from training.policy.agent import PRETRAINED_V0

from ..engine.support import PRESET_GAMES, label
from ..running.support import ROOT


def test_the_file_is_the_one_on_the_model_card():
    digest = hashlib.sha256(PRETRAINED_V0.read_bytes()).hexdigest()
    assert digest in (ROOT / "docs/pretrained.md").read_text(encoding="utf-8")
    assert PRETRAINED_V0.stat().st_size < 10**7


def test_it_came_from_the_bundled_config():
    metadata, config = load_agent("pretrained").checkpoint.metadata, load_config("pretrained")
    assert [game.rules for game in metadata.games] == list(config.rules)
    assert (metadata.seed, metadata.objective) == (config.seed, config.objective)
    assert metadata.progress.hands == config.budget.hands
    assert metadata.network == load_config("pretrained-base").network


def test_each_command_on_the_model_card_goes_on_from_the_last():
    card = (ROOT / "docs/pretrained.md").read_text(encoding="utf-8")
    stages = re.findall(r"^\| `hearts train (.*?)(?: --out (.*))?` \| (\d+) \| (\S+)", card, re.M)
    previous = None
    for name, out, seed, hands in stages:
        config = load_config(name)
        assert (config.init, config.seed) == (previous, int(seed))
        assert f"{config.budget.hands:,}" == hands
        previous = out
    assert stages[-1][0] == "pretrained"


@pytest.mark.parametrize("game", PRESET_GAMES, ids=label)
def test_it_beats_the_heuristic(game):
    result = evaluate("pretrained", "heuristic", rules=Rules(**game), deals=400)
    assert result.low > 0 and not any("not trained" in note for note in result.notes)


def test_its_expected_margin_ignores_the_score():
    level, late = Game(seed=0), Game(seed=0, scores=[20, 60, 58, 95])
    first, second = (load_agent("pretrained").assess(game.view())[1] for game in (level, late))
    assert first == second and abs(first) < 26


def test_it_plays_to_the_score():
    agent = load_agent("pretrained")

    def first_passes(scores):
        games = (Game(seed=seed, scores=scores, hand_number=8) for seed in range(100))
        return [agent.act(game.view()) for game in games]

    leading, trailing = first_passes([20, 60, 58, 95]), first_passes([85, 60, 58, 62])
    assert sum(one != other for one, other in zip(leading, trailing, strict=True)) >= 10


def test_version_0_keeps_its_play():
    agent, game = load_agent("pretrained-v0"), Game(seed=0, scores=[20, 60, 58, 95], hand_number=8)
    cards = []
    for _ in range(24):
        cards.append(agent.act(game.view()))
        game.play(cards[-1])
    assert card_names(cards[:12]) == "AS 8D 5D JH 8C KH 4D 2D 4C 8H 7D 7C"  # The passes.
    assert card_names(cards[12:]) == "2C 8D 8C TC 7S 4S 5S 2S AC 5C 5D JC"


def test_version_0_keeps_its_play_in_every_game_and_in_mid_match():
    games = [Rules(name, size) for name, preset in PRESETS.items() for size in preset.table_sizes]
    games += [Rules(moon="off"), Rules("omnibus", moon="subtract", rounds=9)]
    batch, agent, moves = Batch(games, 46, 0), load_agent("pretrained-v0"), []
    for _ in range(140):
        moves += agent.act_batch(batch.views(), np.arange(46)).tolist()
        batch.step(moves[-46:])
    assert zlib.crc32(bytes(moves)) == 1454344477
