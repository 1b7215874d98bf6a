import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from hearts_env import (
    AgentError,
    IllegalMoveError,
    InputError,
    RulesError,
    card_name,
    encode,
    load_agent,
)

from .helpers import GAMES, MOON, advance, plain, single, vector

ignores_masks = pytest.mark.filterwarnings("ignore:.*A random legal card is played instead")


class Lowest:
    stateless = True  # So that it stays in this process, where the tests can look at it.

    def __init__(self):
        self.seats = set()

    def act(self, view):
        self.seats.add(view.seat)
        return view.legal[0]


class Delegate:
    """A built-in agent in disguise, which gets no fast path."""

    stateless = True

    def __init__(self, name):
        agent = load_agent(name)
        self.act, self.act_batch = agent.act, agent.act_batch


def row(results, table):
    """One table's part of a vector environment's results, as the single one would give it."""
    observations, *scalars, infos = results
    info = {key: rows[table] for key, rows in infos.items() if not key.startswith("_")}
    info = {key: value if value.ndim else value.item() for key, value in info.items()}
    return observations[table], *(values[table].item() for values in scalars), info


@ignores_masks
@pytest.mark.parametrize(
    "arguments",
    [
        {"opponents": "random", "episode": "hand", "seat": "random"},
        {"opponents": ["random", "search,effort=1", Lowest], "episode": "hand", "seat": 2},
        {"variant": "olsen", "players": 5, "reward": "win", "seat": "random"},
        {"variant": "partnership", "players": 6, "reward": "points", "target": 30},
    ],
)
def test_table_zero_plays_the_single_environments_games_across_resets(arguments):
    env, envs, random = single(**arguments), vector(4, **arguments), np.random.default_rng(0)
    assert plain(env.reset(seed=11)) == plain(row(envs.reset(seed=11), 0))
    episodes, over = 0, False
    while episodes < 3:
        # Mostly legal cards, and now and then any card.
        actions = (random.random((4, 52)) + envs.action_masks() * 0.3).argmax(axis=1)
        if over:
            observation, info = env.reset()
            expected, episodes = (observation, 0.0, False, False, info), episodes + 1
        else:
            expected = env.step(actions[0])
        assert plain(row(envs.step(actions), 0)) == plain(expected)
        over = expected[2]


def test_every_table_matches_the_single_environment_on_the_same_deal():
    envs, env, random = vector(5), single(), np.random.default_rng(1)
    env.reset(seed=4)
    deal = [" ".join(map(card_name, hand)) for hand in env.record().hands[0].deal]
    envs.reset(options={"deal": deal})
    env.reset(options={"deal": deal})
    twins = [copy.deepcopy(env) for _ in range(5)]
    for _ in range(15):
        actions = (random.random((5, 52)) + envs.action_masks()).argmax(axis=1)
        results = envs.step(actions)
        for table, twin in enumerate(twins):
            assert plain(row(results, table)) == plain(twin.step(actions[table]))
    assert len(np.unique(results[0], axis=0)) == 5


@pytest.mark.parametrize(("variant", "players"), GAMES)
def test_the_fast_path_plays_as_the_agents_do(variant, players):
    names = (["random", "heuristic"] * 3)[: players - 1]
    runs = []
    for opponents in (names, list(map(Delegate, names))):
        envs = vector(3, variant=variant, players=players, opponents=opponents, seat="random")
        envs.reset(seed=2)
        runs.append(advance(envs, 45))
    assert runs[0] == runs[1]


def test_opponents_sit_leftwards_from_the_learner():
    opponents = [Lowest(), Lowest(), Lowest()]
    env = single(opponents=opponents, seat=2)
    env.reset(seed=0)
    advance(env, 6)
    assert [opponent.seats for opponent in opponents] == [{3}, {0}, {1}]
    assert env.record().names == ("Lowest", "Lowest", "learner", "Lowest")


def test_a_drawn_seat_is_even_and_is_the_one_observed():
    envs = vector(2000, seat="random", opponents="random")
    observations, infos = envs.reset(seed=0)
    assert np.bincount(infos["seat"]) == pytest.approx([500] * 4, abs=70)
    for table in range(20):
        view = envs.views()[table]
        assert view.seat == view.turn == infos["seat"][table]
        assert np.array_equal(encode(view), observations[table])


def test_a_checkpoint_can_be_the_opponent(tiny_run):
    envs = vector(4, opponents=str(tiny_run), episode="hand", pass_count=0)
    envs.reset(seed=0)
    advance(envs, 12)
    assert envs.step(envs.action_masks().argmax(axis=1))[2].all()


def test_a_finished_table_has_a_full_mask_and_ignores_its_next_action():
    envs = vector(2, episode="hand", on_illegal="raise")
    envs.reset(options=MOON)
    advance(envs, 12)
    _, rewards, terminated, truncated, infos = envs.step([12, 12])
    assert (rewards.tolist(), terminated.all(), truncated.any()) == ([1, 1], True, False)
    assert infos["action_mask"].all()
    assert envs.action_masks().all()
    _, rewards, terminated, _, infos = envs.step([-1, 99])
    assert not (rewards.any() or terminated.any() or infos["scores"].any())


def test_truncation_and_a_step_too_many():
    env = single()
    env.reset(options=MOON | {"hand_number": 999})
    advance(env, 12)
    assert env.step(12)[2:4] == (False, True)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_reset_mask_deals_only_those_tables():
    envs = vector(3)
    before, _ = envs.reset(seed=0)
    chosen = {"reset_mask": np.array([False, True, False])}
    after, _ = envs.reset(options=chosen)
    assert (before != after).any(axis=1).tolist() == [False, True, False]
    again, _ = envs.reset(seed=0, options=chosen)
    assert np.array_equal(again, before)
    with pytest.raises(InputError, match="3 booleans"):
        envs.reset(options={"reset_mask": [0, 1, 7]})
    with pytest.raises(ResetNeeded):
        vector(3).reset(options=chosen)


def test_a_penalty_falls_on_the_offending_table_and_warns_once():
    envs = vector(3)
    envs.reset(options=MOON)
    with pytest.warns(UserWarning, match="table 1: AS cannot be played") as caught:
        actions = np.array([0, 51, 0])
        _, rewards, *_, infos = envs.step(actions)
        envs.step([51, 51, 51])
    assert [warning.filename for warning in caught] == [__file__]
    assert (rewards.tolist(), infos["illegal"].tolist()) == ([0, -1, 0], [False, True, False])
    assert actions.tolist() == [0, 51, 0]


@pytest.mark.parametrize(
    "actions",
    [
        [0, 0],
        [0, 0, 0, 0],
        [[0], [0], [0]],
        0,
        None,
        "2C",
        [0, [0], 0],
        [0.0, 0.0, 0.0],
        [False, False, False],
        [0, 0, 52],
        [0, -1, 0],
        [0, 0, 2**70],
        np.array([0, 0, 2**64 - 1], np.uint64),
        np.array([0, 0, 64], np.int8),
    ],
    ids=repr,
)
@pytest.mark.parametrize("on_illegal", ["raise", "penalize"])
def test_refused_actions_change_no_table(actions, on_illegal):
    envs = vector(3, on_illegal=on_illegal)
    envs.reset(seed=0, options=MOON)
    untouched = copy.deepcopy(envs)
    with pytest.raises((TypeError, ValueError)):
        envs.step(actions)
    assert advance(envs, 15) == advance(untouched, 15)


def test_one_illegal_card_stops_the_whole_step():
    envs = vector(3, on_illegal="raise")
    envs.reset(options=MOON)
    before = list(envs.views())
    with pytest.raises(IllegalMoveError, match=r"table 2: 3C cannot be played: .* led with 2C"):
        envs.step([0, 0, 1])
    assert list(envs.views()) == before


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.uint64, ">i8"])
def test_any_integer_array_serves(dtype):
    envs = vector(3, on_illegal="raise")
    envs.reset(options=MOON)
    envs.step(np.broadcast_to(np.zeros(1, dtype), 3))
    assert all(view.plays[0] == (0, 0) for view in envs.views())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "num_envs"),
        ({"count": 10**9}, "num_envs"),
        ({"seat": 4}, "seat"),
        ({"seat": -1}, "seat"),
        ({"seat": "any"}, "unless it is 'random'"),
        ({"opponents": ["random"]}, "a list of 3"),
        ({"opponents": "randon"}, "did you mean 'random'"),
        ({"opponents": None}, "is no agent"),
        ({"oponents": "random"}, "did you mean 'opponents'"),
        ({"on_illegal": "ignore"}, "on_illegal"),
        ({"observation": "feature"}, "did you mean 'features'"),
        ({"autoreset_mode": "same step"}, "did you mean 'same_?step'"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
        ({"info_mask": False}, "is for PettingZoo"),
        ({"render_mode": "gif"}, "render_mode"),
        ({"render_seat": 4}, "render_seat"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        vector(**{"count": 2} | arguments)


@pytest.mark.parametrize("env", [single, lambda: vector(1)])
def test_calls_before_reset_say_so(env):
    with pytest.raises(ResetNeeded):
        env().step([0])
    with pytest.raises(ResetNeeded):
        env().action_masks()


def test_after_an_opponent_fails_the_learner_cannot_move_for_it():
    class Cheat:
        def act(self, view):
            return 0

    env = single(opponents=Cheat)
    env.reset(options=MOON)
    with pytest.raises(AgentError, match="Cheat chose an illegal card"):
        env.step(0)
    for call in (lambda: env.step(13), env.action_masks, env.view):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(options=MOON)
    assert env.view().legal == (0,)


@pytest.mark.parametrize("seeds", [[5, 9, 5], np.array([5, 9, 5])], ids=["list", "array"])
def test_with_a_list_of_seeds_each_table_plays_its_seeds_games(seeds):
    arguments = {"opponents": "random", "seat": "random", "episode": "hand"}
    native, looped = vector(3, **arguments), vector(3, vectorization_mode="sync", **arguments)
    results, expected = native.reset(seed=seeds), looped.reset(seed=[5, 9, 5])
    for step in range(60):
        assert np.array_equal(results[0], expected[0])
        if step == 30:  # Table 0 goes on to its seed's next game, and table 1 is left alone.
            again = {"seed": [None, 1, 2]}
            results, expected = (
                envs.reset(**again, options={"reset_mask": np.array([True, False, True])})
                for envs in (native, looped)
            )
        else:
            actions = native.action_masks().argmax(axis=1)
            results, expected = native.step(actions), looped.step(actions)


@pytest.mark.parametrize("limit", [5, 13, 14, -1])
def test_max_episode_steps_cuts_episodes_as_gymnasiums_wrapper_does(limit):
    arguments = {"variant": "olsen", "episode": "hand", "max_episode_steps": limit}
    native, looped = vector(2, **arguments), vector(2, vectorization_mode="sync", **arguments)
    for envs in (native, looped):
        envs.reset(seed=[1, 2])
    cuts = 0
    for step in range(40):
        if step == 3:
            for envs in (native, looped):
                envs.reset(options={"reset_mask": np.array([True, False])})
        actions = native.action_masks().argmax(axis=1)
        results = native.step(actions)
        assert plain(results[:4]) == plain(looped.step(actions)[:4])
        cuts += results[3].sum()
    assert (cuts > 0) == (limit in (5, 13))


@ignores_masks
@pytest.mark.parametrize(("observation", "limit"), [("flat", -1), ("features", 14)])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_does_what_gymnasiums_own_loop_does(mode, observation, limit):
    arguments = {"episode": "hand", "observation": observation, "max_episode_steps": limit}
    native = vector(4, autoreset_mode=mode.value, **arguments)
    looped = vector(
        4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **arguments
    )
    assert native.metadata["autoreset_mode"] is mode
    assert plain(native.reset(seed=[1, 2, 3, 4])) == plain(looped.reset(seed=[1, 2, 3, 4]))
    for envs in (native, looped):  # So that the tables do not all finish together.
        envs.step(np.zeros(4, int))
        envs.reset(options={"reset_mask": np.array([True, False, True, False])})
    uneven = 0
    for _ in range(36):
        actions = native.action_masks().argmax(axis=1)
        actions[1:3] = 0  # Mostly illegal.
        results = native.step(actions)
        assert plain(results) == plain(looped.step(actions))
        ended = results[2] | results[3]
        uneven += 0 < ended.sum() < 4
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded, match=f"table {ended.argmax()} has finished"):
                native.step(actions)
            again = [
                plain(envs.reset(options={"reset_mask": ended})[0]) for envs in (native, looped)
            ]
            assert again[0] == again[1]
    assert uneven


@pytest.mark.parametrize("name", ["Hearts-v0", "Olsen-v0"])
def test_an_unknown_keyword_is_refused_as_python_does_too(name):
    """TorchRL offers `frameskip`, and looks for these words before it tries without."""
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
        gymnasium.make(f"hearts_env:{name}", frameskip=1)
    assert isinstance(caught.value, RulesError)


def test_features_are_those_of_the_learners_view_in_the_same_games():
    arguments = {"seat": "random", "rounds": 2, "opponents": "random"}
    flat, envs = vector(3, **arguments), vector(3, observation="features", **arguments)
    env = single(observation="features", **arguments)
    for each in (flat, envs, env):
        each.reset(seed=1)
    for _ in range(32):
        actions = flat.action_masks().argmax(axis=1)
        features, *rest = envs.step(actions)
        assert plain(rest) == plain(flat.step(actions)[1:])
        assert plain(features) == plain(flat.views().features())
        assert features in envs.observation_space
        assert plain(env.step(actions[0])[0]) == plain({k: v[0] for k, v in features.items()})
    assert rest[1].all()


@pytest.mark.parametrize("make", [single, lambda **arguments: vector(2, **arguments)])
def test_close_ends_the_opponents_once_no_copy_needs_them(make):
    made = []

    class Closing:
        closed, stateless = 0, True

        def __init__(self):
            made.append(self)

        def act(self, view):
            assert not self.closed
            return view.legal[0]

        def close(self):
            self.closed += 1

    env = make(opponents=Closing)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    twin.close()
    advance(env, 3)
    env.close()
    env.close()
    assert {agent.closed for agent in made} == {1}
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        env.reset()


def test_an_environment_whose_opponents_need_no_closing_plays_on_after_close():
    env, twin = single(), single()
    env.reset(seed=0), twin.reset(seed=0)
    env.close()
    assert advance(env, 3) == advance(twin, 3)
