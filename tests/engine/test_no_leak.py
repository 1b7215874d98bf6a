"""Reshuffling what a seat cannot see changes nothing that it, or an agent in it, is given."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from hearts_env import (
    Batch,
    Game,
    HandRecord,
    IllegalMoveError,
    Rules,
    Views,
    load_agent,
)
from hearts_env.game.replaying import replay

from .support import EVERY_GAME, NUMBER, Position, label, numbers, play_randomly, rng_for
from .twins import ASIDE, differ, holders, twin_of, twin_pairs

every_game = pytest.mark.parametrize("options", EVERY_GAME, ids=label)


@cache
def _pairs(index):
    return list(twin_pairs(EVERY_GAME[index], rng_for("leak", index), 16))


def pairs(options):
    return _pairs(EVERY_GAME.index(options))


def batches_to_act(options):
    """Whole tables, hidden cards and all: the true games, and their twins for the seat to act."""
    acting = pairs(options)[::2]
    return (
        Batch.from_games(position.in_engine() for _, position, _ in acting),
        Batch.from_games(twin.in_engine() for _, _, twin in acting),
    )


def after_every_seats_view(game):
    """The view of the seat to act comes last, so that anything left from the others' would show."""
    return Views.of(*map(game.view, range(game.rules.players)), game.view())


def test_twins_move_hands_passes_and_cards_set_aside():
    moved_hands = moved_passes = moved_aside = 0
    for options in EVERY_GAME:
        assert sum(differ(position, twin) for _, position, twin in pairs(options)) >= 10
        for seat, position, twin in pairs(options):
            one, other = position.in_reference(), twin.in_reference()
            before, after = holders(one, seat), holders(other, seat)
            moved_hands += one.held != other.held
            moved_aside += any(before[c] == ASIDE != after[c] for c in before)
            giver = (seat - one.pass_offset) % len(one.seats)
            moved_passes += one.passing and one.passed[giver] != other.passed[giver]
    assert moved_hands > 300 and moved_passes > 10 and moved_aside > 40


@every_game
def test_the_view(options):
    for seat, position, twin in pairs(options):
        one, other = position.in_engine(seed=1), twin.in_engine(seed=2)
        # Equal pickles mean equal bytes in all that can be reached from a view.
        assert pickle.dumps(one.view(seat)) == pickle.dumps(other.view(seat))
        if differ(position, twin):
            seats = range(one.rules.players)
            assert [one.view(s) for s in seats] != [other.view(s) for s in seats]


@every_game
def test_later_hands_of_a_match(options):
    rng = rng_for("later", options)
    game = Game(Rules(**options, rounds=3), seed=4)
    while not game.history:
        play_randomly(game, rng, 1)
    record = play_randomly(game, rng, 30).record()
    position = Position.of(options, record.hands[-1])
    twin = twin_of(position, game.turn, rng)
    hand = twin.in_reference()
    last = HandRecord(
        deal=tuple(map(numbers, hand.dealt)),
        pass_offset=hand.pass_offset,
        passes=tuple(map(numbers, hand.passed)),
        plays=tuple(NUMBER[card] for _, card in hand.plays),
        points=None,
    )
    *_, other = replay(replace(record, hands=(record.hands[0], last)))
    assert differ(position, twin) and other.view() == game.view()


@every_game
def test_batch(options):
    def seen_in_batch(position, seat, seed):
        batch = Batch(Rules(**options), episode="hand")
        batch.reset(seed=seed, options=position.start())
        for card in position.moves:
            batch.step([NUMBER[card]])
        arrays = batch.observations(), batch.masks(), batch.hand_points, batch.scores, batch.turn
        arrays += tuple(batch.views().features().values())
        return batch.views(seat)[0], [array.tolist() for array in arrays]

    for seat, position, twin in pairs(options)[:8:2]:
        assert seen_in_batch(position, seat, 1) == seen_in_batch(twin, seat, 2)


@every_game
def test_error_messages(options):
    def refusal(game, card):
        with pytest.raises(IllegalMoveError) as caught:
            game.play(card)
        return str(caught.value)

    for _, position, twin in pairs(options)[:4:2]:
        one, other = position.in_engine(), twin.in_engine()
        for card in set(range(52)) - set(one.legal):
            assert refusal(one, card) == refusal(other, card)


@every_game
def test_a_sampled_batch_has_no_trace_of_the_true_cards(options):
    one, other = batches_to_act(options)
    assert not np.array_equal(one.hands(), other.hands())
    one, other = (Batch.sample(batch.views(), 2, seed=0).state() for batch in (one, other))
    assert np.array_equal(one, other)


@pytest.mark.parametrize(
    "name", ["random", "heuristic", "shooter", "stranger", "search,effort=4", "pretrained"]
)
def test_agents_seated_at_whole_tables(name):
    agent = load_agent(name)
    for options in EVERY_GAME:
        one, other = batches_to_act(options)
        for given in (name, agent):  # Our own agents and users' are asked in different ways.
            assert one.act(given).tolist() == other.act(given).tolist()


def test_nothing_carries_over_from_other_seats_views_in_the_same_call():
    """The kernels reuse their scratch arrays, and self-play puts many seats' views together."""
    for options in EVERY_GAME:
        for _, position, twin in pairs(options)[::2]:
            one, other = (after_every_seats_view(each.in_engine()) for each in (position, twin))
            assert np.array_equal(one.observations()[-1], other.observations()[-1])
            for name, features in one.features().items():
                assert np.array_equal(features[-1], other.features()[name][-1])
