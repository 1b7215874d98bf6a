"""sb3-contrib's MaskablePPO on the card features, with one small network shared by all cards.

pip install sb3-contrib
python examples/sb3_features.py
"""

import argparse

import gymnasium
import torch
from card_scorer import CardScorer, judge
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class Outputs(BaseFeaturesExtractor):
    """A logit for each of the 52 cards, and then the value."""

    def __init__(self, space):
        super().__init__(space, features_dim=52 + 1)
        self.scorer = CardScorer()

    def forward(self, features):
        # Only a legal card has a row, whose first column counts its suit and so is never 0.
        return torch.column_stack(self.scorer(features, features["cards"][:, :, 0]))


class CardPolicy(MaskableMultiInputActorCriticPolicy):
    """The scorer's outputs as they are, in place of the library's last layers."""

    def __init__(self, *args):
        super().__init__(*args, [], ortho_init=False, features_extractor_class=Outputs)
        del self.action_net, self.value_net
        self.action_net, self.value_net = (lambda out: out[:, :52]), (lambda out: out[:, 52:])


def learn(envs, steps: int, seed: int, **settings) -> MaskablePPO:
    settings = {"n_steps": 32, "batch_size": 256, "gae_lambda": 0.8, "ent_coef": 0.003} | settings
    return MaskablePPO(
        CardPolicy, envs, lambda left: 2e-3 * left, n_epochs=1, gamma=1.0, seed=seed, **settings
    ).learn(steps)


def scorer_of(model: MaskablePPO) -> CardScorer:
    return model.policy.features_extractor.scorer


def make_env() -> gymnasium.Env:
    return gymnasium.make("hearts_env:Hearts-v0", episode="hand", observation="features")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train MaskablePPO against `heuristic`.")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)
    judge(scorer_of(learn(make_vec_env(make_env, n_envs=64), args.steps, args.seed)))
