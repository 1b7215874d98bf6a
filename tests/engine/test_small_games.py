"""Small decks work wherever the full one does."""

from itertools import permutations

import numpy as np
import pytest

from hearts_env import (
    FEATURE_NAMES,
    Batch,
    Game,
    Rules,
    SeatView,
    Views,
    load_agent,
    load_records,
    save_records,
)
from hearts_env.encoding.observation import OBSERVATION_HIGH, OBSERVATION_LOW
from hearts_env.envs.spaces import observation_space

from .support import SMALL_GAMES, SMALL_PRESETS, label, names, play_randomly, rng_for
from .twins import twin_pairs

small_games = pytest.mark.parametrize("options", SMALL_GAMES, ids=label)
GOOD_AT_SMALL_GAMES = ["heuristic", "search", "pretrained", "pretrained-v1,lookahead=2"]


def test_a_deck_sets_the_hand_size_and_the_penalty_total():
    assert (Rules("tiny").hand_size, Rules("mini", players=3).hand_size) == (3, 4)
    piquet = Rules("hearts", deck="♣7-A ♦7-A ♥7-A ♠7-A")
    assert (piquet.hand_size, piquet.penalty_total) == (8, 21)


def test_tiny_has_the_lines_of_play_that_another_program_counted():
    def lines(game, plays=0):
        if plays == 6:  # The last trick has no choice.
            return 1
        branches = [game.copy() for _ in game.legal]
        for branch, card in zip(branches, game.legal, strict=True):
            branch.play(card)
        return sum(lines(branch, plays + 1) for branch in branches)

    rules = Rules("tiny")
    lowest_club, *rest = names(rules.deck)
    deals = {
        tuple(" ".join(sorted(hand)) for hand in ((lowest_club, *order[:2]), order[2:5], order[5:]))
        for order in permutations(rest)
    }
    assert len(deals) == 560
    assert sum(lines(Game(rules, 0, episode="hand", deal=deal)) for deal in deals) == 28_944


@small_games
def test_views_and_records_survive_being_written_down(options, tmp_path):
    rng, game, records = rng_for(options), Game(Rules(**options, rounds=2), seed=0), []
    while not game.over:
        records.append(play_randomly(game, rng, 1).record())
        for view in map(game.view, range(game.rules.players)):
            assert SeatView.from_dict(view.to_dict()) == view
            assert Game.sample(view, 0).view(view.seat) == view
    save_records(tmp_path / "games.jsonl", records)
    assert load_records(tmp_path / "games.jsonl") == records


@small_games
def test_inputs_keep_to_their_spaces_and_count_the_hidden_cards_of_this_deck(options):
    batch, space = (
        Batch(Rules(**options), 40, seed=0, episode="hand"),
        observation_space("features"),
    )
    left = [name.endswith("_left_length") for name in FEATURE_NAMES["table"]]
    assert batch.views().features()["table"][:, left].sum(axis=1).mean() == pytest.approx(
        batch.rules(0).hand_size / 2, rel=0.02
    )
    while not batch.done.any():
        for views in (batch.views(), batch.views(1)):
            flat = views.observations()
            assert ((flat >= OBSERVATION_LOW) & (flat <= OBSERVATION_HIGH)).all()
            for name, values in views.features().items():
                assert ((space[name].low <= values) & (values <= space[name].high)).all()
        batch.step(batch.act("random"))


@small_games
def test_hidden_cards_change_no_input(options):
    for seat, *twins in twin_pairs(options, rng_for("leak", options), 12):
        views = Views.of(*(position.in_engine().view(seat) for position in twins))
        assert views[0] == views[1]
        for first, second in (views.observations(), *views.features().values()):
            assert np.array_equal(first, second)


@pytest.mark.parametrize("name", [*GOOD_AT_SMALL_GAMES, "pretrained-v2"])
def test_every_agent_plays_every_deck_and_the_good_ones_beat_random_play_at_the_presets(name):
    agent = load_agent(name)
    for options in SMALL_GAMES:
        judged = options in SMALL_PRESETS and name in GOOD_AT_SMALL_GAMES
        batches = [Batch(Rules(**options), 400 if judged else 10, 0, episode="hand") for _ in "ab"]
        while not batches[0].done.any():
            ours = batches[0].turn == 0
            batches[0].step(np.where(ours, batches[0].act(agent), batches[0].act("random")))
            batches[1].step(batches[1].act("random"))
        gains = batches[1].scores[:, 0] - batches[0].scores[:, 0]
        assert not judged or gains.mean() > 2 * gains.std() / np.sqrt(len(gains)), options
