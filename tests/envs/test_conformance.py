"""The libraries' own checkers. Any warning fails, but for those named where they arise."""

import warnings
from functools import partial

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env

from hearts_env import hearts_v0, olsen_v0

from .helpers import GAMES, single, vector

with warnings.catch_warnings():
    # The checkers import PettingZoo's own games in a way that it has deprecated.
    warnings.filterwarnings("ignore", "The old environment creation API", DeprecationWarning)
    from pettingzoo import test as checkers
    from pettingzoo.test.state_test import state_test

# Some checkers ignore masks, and so draw the one warning of on_illegal="penalize".
EXPECTED = [".*A random legal card is played instead"]
if pettingzoo.__version__.startswith("1.26."):
    # This checker warns of every dict observation, but for a list of PettingZoo's own games.
    EXPECTED += ["Observation is not a NumPy array", "Observation space for each agent probably"]
pytestmark = pytest.mark.filterwarnings("error", *(f"ignore:{text}" for text in EXPECTED))
every_game = pytest.mark.parametrize(("variant", "players"), GAMES)


def makers(variant, players, **arguments):
    module = olsen_v0 if variant == "olsen" else hearts_v0
    arguments |= {"variant": variant, "players": players}
    return partial(module.env, **arguments), partial(module.parallel_env, **arguments)


@every_game
def test_pettingzoo_api_and_seed(variant, players):
    env, parallel_env = makers(variant, players, episode="hand")
    checkers.api_test(env())
    checkers.seed_test(env)
    checkers.parallel_api_test(parallel_env())


@pytest.mark.parametrize("reward", ["relative", "points", "win"])
@pytest.mark.parametrize("variant", ["hearts", "olsen"])
def test_pettingzoo_api_and_seed_over_whole_matches(variant, reward):
    env, parallel_env = makers(variant, 4, reward=reward)
    checkers.api_test(env())
    checkers.seed_test(env, num_cycles=40)
    checkers.parallel_api_test(parallel_env(), num_cycles=300)


@every_game
def test_pettingzoo_state_and_parallel_seed(variant, players):
    env, parallel_env = makers(variant, players, on_illegal="penalize")
    state_test(env(), parallel_env(), num_cycles=25)
    checkers.parallel_seed_test(parallel_env, num_cycles=8)


@every_game
def test_pettingzoo_render(variant, players):
    checkers.render_test(makers(variant, players)[0])


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came in 1.27")
@pytest.mark.parametrize("kind", ["aec", "parallel"])
@pytest.mark.parametrize("variant", ["hearts", "olsen"])
def test_pettingzoo_registry(kind, variant):
    env = pettingzoo.make(kind, f"hearts_env/{variant}-v0", players=3)
    assert (str(env), env.rules.variant, env.max_num_agents) == (f"{variant}_v0", variant, 3)


@every_game
def test_gymnasium_checker(variant, players):
    name = "hearts_env:Olsen-v0" if variant == "olsen" else "hearts_env:Hearts-v0"
    arguments = {} if variant == "olsen" else {"variant": variant}
    env = gymnasium.make(name, players=players, seat="random", **arguments)
    assert env.rules.variant == variant
    check_env(env)


@every_game
def test_stable_baselines_checker(variant, players):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    check_for_sb3(single(variant=variant, players=players))


@pytest.mark.filterwarnings(
    # PettingZoo's checker warns of any observation that is a dict within the usual dict.
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably",
)
@pytest.mark.parametrize("observation", ["features", "features+history", "text"])
@pytest.mark.parametrize("variant", ["hearts", "olsen"])
def test_the_other_observations_pass_the_checkers(variant, observation):
    env, parallel_env = makers(variant, 4, observation=observation, info_mask=False, rounds=2)
    checkers.api_test(env())
    checkers.seed_test(env)
    checkers.parallel_api_test(parallel_env())
    check_env(single(variant=variant, observation=observation))


def test_gymnasium_vector_wrappers():
    wrappers = gymnasium.wrappers.vector
    envs = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(vector(3, variant="olsen")))
    observations, infos = envs.reset(seed=0)
    for _ in range(4 * 13):
        observations, *_, infos = envs.step([info["action_mask"].argmax() for info in infos])
        assert observations in envs.observation_space
    assert [info["episode"]["l"] for info in infos] == [52, 52, 52]
