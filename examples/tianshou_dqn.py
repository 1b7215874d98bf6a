"""Train Tianshou's DQN, with masks, against random opponents.

pip install tianshou
python examples/tianshou_dqn.py
"""

import argparse

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Dict, MultiBinary
from gymnasium.wrappers import TransformObservation
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from hearts_env import OBSERVATION_SIZE, PolicyAgent
from training import evaluate

TABLES = 32


def make_env() -> gymnasium.Env:
    """Tianshou looks for the mask in the observation, under `mask`."""
    env = gymnasium.make(
        "hearts_env:Hearts-v0", opponents="random", episode="hand", on_illegal="raise"
    )
    space = Dict(obs=env.observation_space, mask=MultiBinary(52))
    return TransformObservation(env, lambda obs: {"obs": obs, "mask": env.action_masks()}, space)


def train(steps: int, seed: int) -> DiscreteQLearningPolicy:
    np.random.seed(seed)
    torch.manual_seed(seed)
    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed)
    network = Net(state_shape=OBSERVATION_SIZE, action_shape=52, hidden_sizes=[128])
    policy = DiscreteQLearningPolicy(
        model=network, action_space=envs.action_space[0], eps_training=0.2
    )
    # The reward comes when the hand ends, up to 16 of the learner's moves later.
    algorithm = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=3e-4), gamma=1.0, n_step_return_horizon=16
    )
    buffer = VectorReplayBuffer(20_000, TABLES)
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
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train Tianshou's DQN on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    policy = train(args.steps, args.seed)

    def best_cards(observations, masks):
        return policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act

    result = evaluate(PolicyAgent(best_cards, batched=True), "random")
    print(f"Margin over random: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
