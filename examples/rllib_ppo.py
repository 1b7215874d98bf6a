"""Train RLlib's PPO, with masks, against random opponents.

pip install "ray[rllib]"
python examples/rllib_ppo.py
"""

import argparse
import os

# Ray reads these on import. Left alone, it reports usage and listens on the outside address.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On Linux too: one machine, on loopback.

import gymnasium
import numpy as np
import ray
import torch
from gymnasium.spaces import Box, Dict
from gymnasium.wrappers import TransformObservation
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModule, RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

from hearts_env import PolicyAgent
from training import evaluate

STEPS_PER_UPDATE = 2048


def make_env(config: dict) -> gymnasium.Env:
    """RLlib's masking module wants these two keys, and the mask as floats."""
    env = gymnasium.make("hearts_env:Hearts-v0", opponents="random", episode="hand")
    return TransformObservation(
        env,
        lambda obs: {"observations": obs, "action_mask": env.action_masks().astype(np.float32)},
        Dict(observations=env.observation_space, action_mask=Box(0, 1, (52,))),
    )


def train(steps: int, seed: int) -> RLModule:
    register_env("hearts", make_env)
    module = RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64]})
    algorithm = (
        PPOConfig()
        .environment("hearts")
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .rl_module(rl_module_spec=module)
        .training(
            train_batch_size_per_learner=STEPS_PER_UPDATE,
            minibatch_size=256,
            num_epochs=2,
            gamma=1.0,
            lambda_=0.95,
            lr=1e-3,
        )
        .debugging(seed=seed)
        .build_algo()
    )
    for _ in range(0, steps, STEPS_PER_UPDATE):
        algorithm.train()
    trained = algorithm.get_module()
    algorithm.stop()
    return trained


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train RLlib's PPO on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    ray.init("local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1")
    module = train(args.steps, args.seed)
    ray.shutdown()

    def best_cards(observations, masks):
        rows = {
            "observations": torch.tensor(observations),
            "action_mask": torch.tensor(masks * 1.0),
        }
        return module.forward_inference({"obs": rows})["action_dist_inputs"].argmax(1).numpy()

    result = evaluate(PolicyAgent(best_cards, batched=True), "random")
    print(f"Margin over random: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
