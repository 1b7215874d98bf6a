"""Train Tianshou's DQN, with masks, against `heuristic`.

pip install tianshou
python examples/tianshou_dqn.py
"""

import argparse

import gymnasium
import numpy as np
import torch
from card_scorer import CardScorer, judge
from gymnasium.spaces import Dict, MultiBinary
from gymnasium.wrappers import TransformObservation
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams

TABLES = 32


def make_env() -> gymnasium.Env:
    """Tianshou looks for the mask in the observation, under `mask`."""
    env = gymnasium.make(
        "hearts_env:Hearts-v0", episode="hand", observation="features", on_illegal="raise"
    )
    space = Dict(obs=env.observation_space, mask=MultiBinary(52))
    return TransformObservation(env, lambda obs: {"obs": obs, "mask": env.action_masks()}, space)


class ActionValues(torch.nn.Module):
    """Each card's score stands for its value."""

    def __init__(self):
        super().__init__()
        self.scorer = CardScorer()

    def forward(self, features, state=None, info=None):
        # Only a legal card has a row, whose first column counts its suit and so is never 0.
        return self.scorer(features, features["cards"][:, :, 0])[0], state


def train(steps: int, seed: int) -> CardScorer:
    np.random.seed(seed)
    torch.manual_seed(seed)
    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed)
    network = ActionValues()
    policy = DiscreteQLearningPolicy(
        model=network, action_space=envs.action_space[0], eps_training=0.2
    )
    # The reward comes when the hand ends, up to 16 of the learner's moves later.
    algorithm = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=16
    )
    buffer = VectorReplayBuffer(10_000, TABLES, ignore_obs_next=True)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=16 * TABLES,
            batch_size=256,
            update_step_num_gradient_steps_per_sample=1 / 128,
        )
    )
    return network.scorer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train Tianshou's DQN on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    judge(train(args.steps, args.seed))
