"""Train RLlib's PPO, with masks: one seat against `heuristic`, or every seat in self-play.

pip install "ray[rllib]"
python examples/rllib_ppo.py
python examples/rllib_ppo.py --self-play
"""

import argparse
import os

# Ray reads these on import. Left alone, it reports usage and listens on the outside address.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On Linux too: one machine, on loopback.

import gymnasium
import ray
from card_scorer import CardScorer, judge
from gymnasium.spaces import Box, Dict
from gymnasium.wrappers import TransformObservation
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

from hearts_env import hearts_v0

STEPS_PER_UPDATE = 2048
GAME = {"episode": "hand", "observation": "features"}


def one_seat(config: dict) -> gymnasium.Env:
    """With the mask in the observation, as PettingZoo has it."""
    env = gymnasium.make("hearts_env:Hearts-v0", **GAME)
    space = Dict(observation=env.observation_space, action_mask=Box(0, 1, (52,), "int8"))
    return TransformObservation(
        env, lambda seen: {"observation": seen, "action_mask": env.action_masks()}, space
    )


def every_seat(config: dict) -> PettingZooEnv:
    """RLlib checks the environment with a move that ignores the mask, so that must not raise."""
    return PettingZooEnv(hearts_v0.env(on_illegal="penalize", **GAME))


class Module(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.scorer = CardScorer()

    def outputs(self, batch):
        return self.scorer(batch["obs"]["observation"], batch["obs"]["action_mask"])

    def _forward(self, batch, **kwargs):
        return {"action_dist_inputs": self.outputs(batch)[0]}

    def compute_values(self, batch, embeddings=None):
        return self.outputs(batch)[1]


def train(steps: int, seed: int, self_play: bool) -> CardScorer:
    register_env("hearts", every_seat if self_play else one_seat)
    config = (
        PPOConfig()
        .environment("hearts")
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .rl_module(rl_module_spec=RLModuleSpec(Module))
        .training(
            train_batch_size_per_learner=STEPS_PER_UPDATE,
            minibatch_size=256,
            num_epochs=2,
            gamma=1.0,
            lambda_=0.8,
            lr=2e-3,
            use_kl_loss=False,
        )
        .debugging(seed=seed)
    )
    if self_play:
        config.multi_agent(policies={"shared"}, policy_mapping_fn=lambda *args, **kwargs: "shared")
    algorithm = config.build_algo()
    for _ in range(0, steps, STEPS_PER_UPDATE):
        algorithm.train()
    trained = algorithm.get_module("shared" if self_play else "default_policy")
    algorithm.stop()
    return trained.scorer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train RLlib's PPO on Hearts.")
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--self-play", action="store_true")
    args = parser.parse_args()
    ray.init("local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1")
    network = train(args.steps, args.seed, args.self_play)
    ray.shutdown()
    judge(network)
