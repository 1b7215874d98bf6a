"""What the environment tests share."""

import gymnasium
import numpy as np

from hearts_env import hearts_v0
from hearts_env.rules.presets import PRESETS

GAMES = [(variant, players) for variant in PRESETS for players in PRESETS[variant].table_sizes]
RANKS = "23456789TJQKA"
# Each seat holds one whole suit. With no pass, seat 0 leads clubs throughout and shoots the moon.
SUITS_DEAL = [" ".join(rank + suit for rank in RANKS) for suit in "CDHS"]
MOON = {"deal": SUITS_DEAL, "pass_offset": 0}


def single(**arguments):
    return gymnasium.make("hearts_env:Hearts-v0", **arguments)


def vector(count, **arguments):
    return gymnasium.make_vec("hearts_env:Hearts-v0", count, **arguments)


MAKERS = {
    "aec": hearts_v0.env,
    "parallel": hearts_v0.parallel_env,
    "single": single,
    "vector": lambda **arguments: vector(3, **arguments),
}


def plain(value):
    """Nested results as values that `==` compares."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == "O":
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    return value


def advance(env, steps):
    """Play the lowest legal card in any kind of environment, through resets; return all results."""
    results = []
    for _ in range(steps):
        if isinstance(env, gymnasium.vector.VectorEnv):
            results.append(env.step(env.action_masks().argmax(axis=1)))
        elif isinstance(env, gymnasium.Env):
            results.append(env.step(env.action_masks().argmax()))
            if results[-1][2]:
                results.append(env.reset())
        elif not env.agents:
            results.append(env.reset())
        elif isinstance(env, hearts_v0.raw_env):
            results.append(env.last())
            env.step(None if results[-1][2] else results[-1][0]["action_mask"].argmax())
        else:
            legal = {agent: env.view(agent).legal for agent in env.agents}
            results.append(env.step({agent: cards[0] for agent, cards in legal.items() if cards}))
    return plain(results)


def play_out(env):
    """Finish an AEC episode with the lowest legal cards; return each agent's total reward."""
    totals = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated or truncated else observation["action_mask"].argmax())
    return list(totals.values())
