import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from hearts_env import (
    OBSERVATION_LAYOUT,
    OBSERVATION_SIZE,
    Batch,
    InputError,
    Views,
    encode,
    hearts_v0,
    olsen_v0,
    parse_cards,
    replay,
)

from .helpers import MAKERS, MOON, SUITS_DEAL, advance, plain, play_out


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("relative", [1, -1 / 3, -1 / 3, -1 / 3]),
        ("points", [0, -26, -26, -26]),
        ("win", [3 / 4, -1 / 4, -1 / 4, -1 / 4]),
    ],
)
def test_rewards_of_a_moon(reward, expected):
    env = hearts_v0.env(episode="hand", reward=reward)
    env.reset(options=MOON)
    assert play_out(env) == pytest.approx(expected)


def test_reset_options_set_up_the_first_hand():
    env = hearts_v0.env()
    options = {"deal": SUITS_DEAL, "pass_offset": 2, "scores": [1, 2, 3, 99], "hand_number": 5}
    env.reset(options=options)
    view = env.unwrapped.view("player_2")
    assert (view.hand, view.pass_offset) == (parse_cards(SUITS_DEAL[2]), 2)
    assert (view.scores, view.hand_number) == ((1, 2, 3, 99), 5)
    env.reset()
    assert env.view("player_2").scores == (0, 0, 0, 0)


@pytest.mark.parametrize("kind", MAKERS)
def test_an_unknown_reset_option_is_refused_and_changes_nothing(kind):
    env, twin = MAKERS[kind](), MAKERS[kind]()
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(InputError, match="did you mean 'pass_offset'"):
        env.reset(seed=1, options={"pass_ofset": 0})
    assert advance(env, 5) == advance(twin, 5)


def test_every_agents_observation_and_info_are_current():
    env = hearts_v0.env(variant="omnibus", players=5)
    env.reset(seed=1)
    for _ in range(80):
        for seat, agent in enumerate(env.agents):
            view, seen, info = env.view(agent), env.observe(agent), env.infos[agent]
            assert np.array_equal(seen["observation"], encode(view))
            assert tuple(np.flatnonzero(seen["action_mask"])) == view.legal
            assert bool(view.legal) == (agent == env.agent_selection)
            assert plain(info) == plain(
                {
                    "action_mask": seen["action_mask"],
                    "illegal": False,
                    "hand_points": np.array(view.hand_points),
                    "scores": np.array(view.scores),
                    "seat": seat,
                }
            )
        advance(env, 1)


def test_episodes_are_those_of_a_batchs_first_table():
    env, batch = hearts_v0.env(), Batch(seed=5)
    for seed in (5, None, None):
        env.reset(seed=seed)
        assert env.view("player_0") == batch.views(0)[0]
        batch.reset()


def test_a_finished_game_has_empty_masks_and_a_record():
    env = olsen_v0.env(players=3)
    env.reset(seed=2)
    advance(env, 3 * 51)
    assert all(env.terminations.values())
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
    *_, final = replay(env.record())
    assert final.scores == tuple(env.infos["player_0"]["scores"])
    with pytest.raises(ValueError, match="only valid action is None"):
        env.step(0)
    play_out(env)
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_a_match_that_goes_on_too_long_is_truncated():
    env = hearts_v0.env()
    env.reset(options=MOON | {"hand_number": 999})
    advance(env, 52)
    assert env.last()[2:4] == (False, True)


def test_state_is_seat_zeros_observation_then_all_hands_then_all_passes():
    env = hearts_v0.env(players=3)
    env.reset(seed=0)
    advance(env, 14)
    public, (hands, passed) = (
        env.state()[:OBSERVATION_SIZE],
        env.state()[OBSERVATION_SIZE:].reshape(2, 6, 52),
    )
    assert np.array_equal(public, env.observe("player_0")["observation"])
    assert np.array_equal(public[OBSERVATION_LAYOUT["hand"]], hands[0])
    for seat, view in enumerate(map(env.view, env.agents)):
        assert tuple(np.flatnonzero(hands[seat])) == view.hand
        assert tuple(np.flatnonzero(passed[seat])) == view.passed
    assert not hands[3:].any()


def test_parallel_ignores_waiting_seats_and_needs_the_mover():
    env, turns = hearts_v0.parallel_env(episode="hand"), hearts_v0.env(episode="hand")
    env.reset(seed=3)
    turns.reset(seed=3)
    with pytest.raises(InputError, match=f"a card for {turns.agent_selection}"):
        env.step({})
    while env.agents:
        mover = turns.agent_selection
        card = turns.view(mover).legal[0]
        results = env.step(dict.fromkeys(env.agents, "junk") | {mover: card})
        turns.step(card)
        seen = {agent: turns.observe(agent) for agent in turns.agents}
        expected = seen, turns.rewards, turns.terminations, turns.truncations, turns.infos
        assert plain(results) == plain(expected)
    assert any(results[1].values())


def test_parallel_flags_an_illegal_move_on_its_own_step_only():
    env = hearts_v0.parallel_env(on_illegal="penalize")
    env.reset(options=MOON)
    with pytest.warns(UserWarning, match="AS cannot be played"):
        _, rewards, *_, infos = env.step({"player_0": 51})
    assert list(rewards.values()) == [-1, 0, 0, 0]
    assert [info["illegal"] for info in infos.values()] == [True, False, False, False]
    assert not env.step({"player_1": 13})[-1]["player_0"]["illegal"]


@pytest.mark.parametrize("method", ["last", "state", "agent_iter", "record"])
def test_calls_before_reset_say_so(method):
    with pytest.raises(ResetNeeded):
        getattr(hearts_v0.env(), method)()


@pytest.mark.parametrize("agent", ["player_4", 0, [], None])
def test_an_unknown_agent_is_refused(agent):
    env = hearts_v0.env()
    env.reset()
    with pytest.raises(InputError, match="is no agent"):
        env.observe(agent)


def test_opponents_are_refused_with_a_reason():
    with pytest.raises(InputError, match="is for Gymnasium"):
        hearts_v0.env(opponents="random")


@pytest.mark.parametrize("make", [hearts_v0.env, hearts_v0.parallel_env])
def test_without_info_mask_the_mask_is_in_the_observation_alone(make):
    usual, env = make(), make(info_mask=False)
    for each in (usual, env):
        each.reset(seed=0)
    (before,), (after,) = advance(usual, 1), advance(env, 1)
    for info in before[-1].values() if make is hearts_v0.parallel_env else before[-1:]:
        del info["action_mask"]
    assert after == before
    with pytest.raises(InputError, match="info_mask"):
        make(info_mask="no")


def test_every_seat_gets_the_features_of_its_own_view():
    env = hearts_v0.parallel_env(players=5, episode="hand", observation="features")
    observations, _ = env.reset(seed=0)
    while env.agents:
        masks = {agent: seen["action_mask"] for agent, seen in observations.items()}
        observations, *_ = env.step({agent: mask.argmax() for agent, mask in masks.items()})
        for agent, seen in observations.items():
            features = Views.of(env.view(agent)).features()
            assert plain(seen["observation"]) == plain({k: v[0] for k, v in features.items()})
            assert np.array_equal(seen["action_mask"], seen["observation"]["cards"].any(axis=1))
            assert seen in env.observation_space(agent)
