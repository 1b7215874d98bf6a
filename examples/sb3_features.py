"""sb3-contrib's MaskablePPO on the card features, with one small network shared by all cards.

pip install sb3-contrib
python examples/sb3_features.py
"""

import argparse
import time

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from hearts_env import PolicyAgent
from training import evaluate


class CardScorer(BaseFeaturesExtractor):
    """A logit for each of the 52 cards, and then the value."""

    def __init__(self, space):
        super().__init__(space, features_dim=52 + 1)
        self.table = nn.Sequential(nn.Linear(space["table"].shape[0], 128), nn.ReLU())
        self.context, self.card = nn.Linear(128, 64), nn.Linear(space["cards"].shape[1], 64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
        self.value = nn.Linear(128, 1)

    def forward(self, observations):
        table, cards = self.table(observations["table"]), observations["cards"]
        # Only legal cards have rows. The first column counts the suit's cards, so it is never 0.
        legal = cards[:, :, 0].nonzero(as_tuple=True)
        scores = self.score(self.card(cards[legal]) + self.context(table)[legal[0]])
        logits = table.new_zeros(len(table), 52).index_put(legal, scores[:, 0])
        return torch.cat([logits, self.value(table)], dim=1)


class CardPolicy(MaskableMultiInputActorCriticPolicy):
    """The scorer's outputs as they are, in place of the library's last layers."""

    def __init__(self, *args):
        super().__init__(*args, [], ortho_init=False, features_extractor_class=CardScorer)
        del self.action_net, self.value_net
        self.action_net, self.value_net = (lambda out: out[:, :52]), (lambda out: out[:, 52:])


def learn_and_judge(envs, steps: int, seed: int, **settings) -> None:
    settings = {"n_steps": 32, "batch_size": 256, "gae_lambda": 0.8, "ent_coef": 0.003} | settings
    model = MaskablePPO(
        CardPolicy, envs, lambda left: 2e-3 * left, n_epochs=1, gamma=1.0, seed=seed, **settings
    ).learn(steps)
    print(f"Trained for {time.process_time():.0f} seconds of processor time.")

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    result = evaluate(PolicyAgent(policy, batched=True, observation="features"), "heuristic")
    print(f"Margin over heuristic: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")


def make_env() -> gymnasium.Env:
    return gymnasium.make("hearts_env:Hearts-v0", episode="hand", observation="features")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train MaskablePPO against `heuristic`.")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)
    learn_and_judge(make_vec_env(make_env, n_envs=64), args.steps, args.seed)
