"""Self-play through PettingZoo: all four seats learn, and share one MaskablePPO policy.

pip install sb3-contrib
python examples/sb3_self_play.py
"""

import argparse

import numpy as np
import torch
from card_scorer import judge
from sb3_features import learn, scorer_of
from stable_baselines3.common.vec_env import VecEnv

from hearts_env import hearts_v0


class EverySeat(VecEnv):
    """Each seat of each parallel environment is one of Stable-Baselines3's environments."""

    def __init__(self, tables):
        self.tables, first = tables, tables[0]
        space, count = first.observation_space("player_0"), len(tables) * first.max_num_agents
        super().__init__(count, space["observation"], first.action_space("player_0"))

    def reset(self):
        seeds = self._seeds[: len(self.tables)]
        self._reset_seeds()
        return self._stack([t.reset(seed)[0] for t, seed in zip(self.tables, seeds, strict=True)])

    def step_async(self, actions):
        self.actions = actions.reshape(len(self.tables), -1)

    def step_wait(self):
        observed, rewards, dones = [], [], []
        for table, cards in zip(self.tables, self.actions, strict=True):
            seen, paid, ended, _, _ = table.step(dict(zip(table.agents, cards, strict=True)))
            observed.append(seen if table.agents else table.reset()[0])
            rewards += paid.values()
            dones += ended.values()
        return self._stack(observed), np.float32(rewards), np.array(dones), [{} for _ in dones]

    def _stack(self, observed):
        seats = [seat for table in observed for seat in table.values()]
        self.masks = np.array([seat["action_mask"] for seat in seats])
        # A waiting seat's action is ignored. With only one choice, it teaches the policy nothing.
        self.masks[:, 0] |= ~self.masks.any(axis=1)
        features = [seat["observation"] for seat in seats]
        return {name: np.array([seat[name] for seat in features]) for name in features[0]}

    def env_method(self, name, *args, **kwargs):
        assert name == "action_masks"  # The only one that MaskablePPO calls.
        return self.masks

    def get_attr(self, name, indices=None):
        return [None] * self.num_envs

    set_attr = env_is_wrapped = close = lambda *args: None  # The library requires them to exist.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Self-play with MaskablePPO and PettingZoo.")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)
    tables = [hearts_v0.parallel_env(episode="hand", observation="features") for _ in range(16)]
    # A seat moves on one step in four, so these are the other example's settings, stretched.
    model = learn(
        EverySeat(tables), args.steps, args.seed, n_steps=128, batch_size=1024, gae_lambda=0.95
    )
    judge(scorer_of(model))
