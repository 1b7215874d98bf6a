"""The shipped agents: their files never change, and they play as the model card says."""

import hashlib
import re
import zlib

import numpy as np
import pytest

from benchmarks.common import GAMES
from benchmarks.plain import misses, positions
from hearts_env import Batch, Game, Rules
from hearts_env.agents.names import resolve
from hearts_env.agents.trained import PRETRAINED
from hearts_env.cards import card_names
from hearts_env.rules.presets import PRESETS
from training import evaluate, load_agent
from training.config import load_config
from training.runs.sizing import sized

from ..engine.support import PRESET_GAMES, label
from ..runs.support import ROOT


def test_the_files_are_the_ones_on_the_model_card():
    card = (ROOT / "docs/pretrained.md").read_text(encoding="utf-8")
    files = [path.read_bytes() for path in PRETRAINED]
    assert all(hashlib.sha256(file).hexdigest() in card for file in files)
    assert sum(map(len, files)) < 15e6


@pytest.mark.parametrize(("name", "stage"), [("v0", "pretrained"), ("v1", "pretrained-v1")])
def test_it_came_from_the_bundled_config(name, stage):
    metadata, config = load_agent(f"pretrained-{name}").checkpoint.metadata, load_config(stage)
    assert [game.rules for game in metadata.games] == list(config.rules)
    assert (metadata.seed, metadata.objective) == (config.seed, config.objective)
    assert metadata.progress.hands == config.budget.hands
    network = load_config("pretrained-base").network
    if name == "v1":
        network = load_config("pretrained-v1-guess").network.grown_from(network)
        network = load_config("pretrained-v1-wide").grow.applied_to(network)
    assert metadata.network == network


def test_version_2_is_what_the_command_on_the_model_card_trains():
    card = (ROOT / "docs/pretrained.md").read_text(encoding="utf-8")
    keys = re.search(r"^hearts train strong (.+)$", card, re.MULTILINE)[1].split()
    config = sized(load_config("strong", keys))
    metadata = load_agent("pretrained-v2").checkpoint.metadata
    assert config.init is None and config.workers * config.budget.seconds <= 24 * 3600
    assert [game.rules for game in metadata.games] == list(config.rules)
    assert (metadata.seed, metadata.objective) == (config.seed, config.objective)
    assert metadata.network == config.network
    assert metadata.progress.seconds["total"] == pytest.approx(config.budget.seconds, abs=60)


def test_version_3_is_what_its_bundled_config_trains():
    config, metadata = load_config("pretrained-v3"), load_agent("pretrained-v3").checkpoint.metadata
    assert [game.rules for game in metadata.games] == list(config.rules)
    assert {rules.variant for rules in config.rules} == set(PRESETS)
    assert (metadata.seed, metadata.objective) == (config.seed, config.objective)
    assert metadata.progress.hands == config.budget.hands
    assert metadata.network == load_agent(config.init).checkpoint.metadata.network


def test_bare_names_mean_the_newest_and_the_expert_is_the_network_looking_ahead():
    newest, expert = resolve("pretrained"), resolve("expert")
    assert (newest.name, expert.name) == ("pretrained-v3", "expert-v2")
    assert expert.agent.sha256 == newest.agent.sha256
    assert (newest.agent.lookahead, expert.agent.lookahead) == (0, 256)


def test_it_seldom_misses_a_plain_move_in_any_game():
    agent, plain = load_agent("pretrained"), positions(GAMES, hands=400, seed=1)
    assert len(plain) == 4 and min(map(len, plain.values())) > 25
    for kind, found in plain.items():
        assert misses(agent.act_batch, found) <= 0.05 * len(found), kind
        assert misses(load_agent("random").act_batch, found) > 0.15 * len(found), kind


@pytest.mark.parametrize("game", PRESET_GAMES, ids=label)
def test_it_beats_the_heuristic(game):
    result = evaluate("pretrained", "heuristic", rules=Rules(**game), deals=120)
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


# The seeds avoid near ties between cards, which processors could round either way.
@pytest.mark.parametrize(
    ("version", "seed", "checksum"),
    [(0, 0, 1454344477), (1, 8, 2322642606), (2, 7, 2223781941), (3, 8, 2401586667)],
)
def test_each_version_keeps_its_play_in_every_game_and_in_mid_match(version, seed, checksum):
    games = [*GAMES, Rules(moon="off"), Rules("omnibus", moon="subtract", rounds=9)]
    batch, agent, moves = Batch(games, 46, seed), load_agent(f"pretrained-v{version}"), []
    for _ in range(140):
        moves += agent.act_batch(batch.views(), np.arange(46)).tolist()
        batch.step(moves[-46:])
    assert zlib.crc32(bytes(moves)) == checksum


@pytest.mark.parametrize(
    ("version", "checksum"), [(0, 4293158332), (1, 2254290299), (2, 1804483687)]
)
def test_each_expert_keeps_its_play(version, checksum):
    batch, agent, moves = Batch(GAMES[::3], 7, 0), load_agent(f"expert-v{version}"), []
    for step in range(90):  # Into the second hand, where it plays for the match.
        if step % 10 == 5:
            moves += agent.act_batch(batch.views(), np.arange(7)).tolist()
        batch.step(batch.act("heuristic"))
    assert zlib.crc32(bytes(moves)) == checksum
