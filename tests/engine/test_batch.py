"""What a researcher's own algorithm or search asks of `Batch` and `Views`."""

import pickle

import numpy as np
import pytest

from hearts_env import (
    AgentError,
    Batch,
    Game,
    InputError,
    PolicyAgent,
    Rules,
    SeatView,
    Views,
    hearts_v0,
    load_agent,
)

from .support import EVERY_GAME, Position, label, play_randomly, rng_for

MIXED = [Rules(), Rules("olsen", 3), Rules("partnership", 6), Rules(players=5, extras="aside")]


def played(batch, moves, agent="random"):
    for _ in range(moves):
        batch.step(batch.act(agent))
    return batch


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (slice(3), [0, 1, 2]),
        (slice(None, None, -4), [5, 1]),
        ([0, 5, 5, -2], [0, 5, 5, 4]),
        (np.array([2], np.uint8), [2]),
        (np.arange(6) % 3 == 1, [1, 4]),
        ([True, False, False, False, False, True], [0, 5]),
        ([], []),
        (np.zeros(6, bool), []),
    ],
    ids=repr,
)
def test_views_are_indexed_as_an_array_is(index, expected):
    views = played(Batch(MIXED, 6, seed=0), 20).views()
    some = views[index]
    assert [(view, view.rules) for view in some] == [(views[i], views[i].rules) for i in expected]
    assert np.array_equal(some.observations(), views.observations()[expected])
    assert np.array_equal(some.features()["cards"], views.features()["cards"][expected])
    assert some.masks().shape == (len(expected), 52)


def test_one_number_gives_one_view_and_a_bad_index_is_refused():
    views = Batch(MIXED, 3, seed=0).views()
    assert isinstance(views[-1], SeatView) and views[-1] == views[np.int8(2)] == views[np.array(2)]
    for index in (3, [3], [True], [[0]], [0.0], 1.0, None, "0", (0, 1)):
        with pytest.raises(IndexError):
            views[index]


@pytest.mark.parametrize("name", ["random", "heuristic", "search,effort=1"])
def test_act_plays_tables_of_different_lengths_to_their_ends(name):
    by_name, by_object = (Batch(MIXED, 8, seed=1, episode="hand") for _ in range(2))
    agent, uneven = load_agent(name), False
    while not by_name.done.all():
        uneven |= by_name.done.any()
        by_name.step(by_name.act(name))
        by_object.step(by_object.act(agent))
    assert uneven and by_name.record(7) == by_object.record(7)
    assert by_name.act(name).tolist() == [0] * 8


def test_act_chooses_what_the_agent_does_and_moves_nothing():
    batch, agent = played(Batch(MIXED, 8, seed=2), 30), load_agent("heuristic")
    before = list(batch.views())
    assert batch.act(agent).tolist() == [agent.act(view) for view in before]
    lowest = PolicyAgent(lambda observation, mask: mask.argmax())
    assert batch.act(lowest).tolist() == [view.legal[0] for view in before]
    assert list(batch.views()) == before


def test_act_blames_the_agent_for_an_illegal_card():
    with pytest.raises(AgentError, match="chose an illegal card") as caught:
        Batch(tables=2, seed=0).act(PolicyAgent(lambda observation, mask: mask.argmin()))
    assert caught.value.record.hands


def test_hands_go_leftwards_from_the_seat_to_act():
    batch = Batch(MIXED, 4, seed=3)
    for _ in range(12):
        hands = played(batch, 7).hands()
        assert (hands.shape, hands.dtype) == ((4, 6, 52), np.int8)
        for table, rules in enumerate(MIXED):
            seats = np.roll(np.arange(rules.players), -batch.turn[table])
            expected = [batch.views(np.minimum(seat, [3, 2, 5, 4]))[table].hand for seat in seats]
            expected += [()] * (6 - rules.players)
            assert [tuple(np.flatnonzero(cards)) for cards in hands[table]] == expected


@pytest.mark.parametrize("rules", MIXED, ids=str)
def test_state_is_pettingzoos(rules):
    batch, env = Batch([rules, "hearts"], 2, seed=4), hearts_v0.env(**rules.to_dict())
    env.reset(seed=4)
    for _ in range(30):
        cards = batch.act("random")
        batch.step(cards)
        env.step(cards[0])
        assert batch.state().dtype == np.float32 and np.array_equal(batch.state()[0], env.state())


@pytest.mark.parametrize("options", EVERY_GAME[::3], ids=label)
def test_sampled_tables_fit_the_view_and_can_be_played_out(options):
    rng = rng_for("batch", options)
    for position in (Position.at_random(options, rng, left) for left in (None, None, 40)):
        view = position.in_engine().view(rng.randrange(3))
        batch = Batch.sample(view, 12, seed=5)
        assert list(batch.views(view.seat)) == [view] * 12
        assert batch.record(0) == Game.sample(view, seed=5).record()
        dealt = batch.hands()
        assert np.array_equal(dealt, Batch.sample(view, 12, seed=5).hands())
        assert played(batch, 100).done.all()
    assert len(np.unique(dealt, axis=0)) == 12
    assert not np.array_equal(Batch.sample(view, 12).hands(), Batch.sample(view, 12).hands())


def test_each_of_many_views_gets_its_tables_and_equal_views_get_equal_deals():
    views = played(Batch(MIXED, 3, seed=6), 25).views()[[0, 1, 0]]
    batch = Batch.sample(views, 5, seed=0)
    assert list(batch.views()) == [view for view in views for _ in range(5)]
    assert [batch.rules(table).players for table in (4, 5, 10)] == [4, 3, 4]
    assert np.array_equal(batch.hands()[:5], batch.hands()[10:])


def test_a_sample_of_a_match_can_end_with_the_hand():
    view = Game(seed=0).view()
    assert not played(Batch.sample(view, 3, 0), 64).done.any()
    assert played(Batch.sample(view, 3, 0, episode="hand"), 64).done.all()


def test_games_go_on_in_a_batch_as_they_would_alone():
    games = [play_randomly(Game(rules, 7), rng_for(n), 30 * n) for n, rules in enumerate(MIXED)]
    games.append(play_randomly(Game("olsen", 7), rng_for("over")))
    before = [game.record() for game in games]
    batch = pickle.loads(pickle.dumps(Batch.from_games(games, keep_records=True)))
    played(batch, 100, "heuristic")
    assert [game.record() for game in games] == before
    for table, game in enumerate(games):
        for _ in range(100):
            if not game.over:
                game.play(load_agent("heuristic").act(game.view()))
        assert (batch.record(table), batch.done[table]) == (game.record(), game.over)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Batch.sample(Game().view(), 0), InputError, "tables"),
        (lambda: Batch.sample(Game().view(), 10**7), InputError, "tables"),
        (lambda: Batch.sample(Game().view(), 1, -1), InputError, "seed"),
        (lambda: Batch.sample(Game().view(), episode="trick"), InputError, "episode"),
        (lambda: Batch.sample(Views.of(Game().view())[:0]), InputError, "one or more"),
        (lambda: Batch.sample(Game()), TypeError, "SeatView"),
        (lambda: Batch.from_games([]), InputError, "number of games"),
        (lambda: Batch.from_games([Game().view()]), TypeError, "Game objects"),
        (lambda: Batch.from_games([Game(), Game(episode="hand")]), InputError, "all matches"),
        (lambda: Batch().act("heuristik"), InputError, "did you mean"),
        (lambda: Batch().views().features(version=2), InputError, "only version 1"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_copies_of_an_unseeded_batch_keep_its_games_and_then_go_their_own_ways():
    first, second = (pickle.loads(data) for data in [pickle.dumps(Batch(tables=3))] * 2)
    assert np.array_equal(played(first, 70).state(), played(second, 70).state())
    first.reset()
    second.reset()
    assert not np.array_equal(first.hands(), second.hands())
