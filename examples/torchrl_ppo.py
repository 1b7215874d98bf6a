"""Train TorchRL's PPO, with masks, on the native vector environment against `heuristic`.

pip install torchrl
python examples/torchrl_ppo.py
"""

import argparse

import gymnasium
import torch
from card_scorer import CardScorer, judge
from gymnasium.spaces import Box, Dict
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import TransformObservation
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

TABLES, MOVES = 128, 16


def make_env() -> GymWrapper:
    envs = gymnasium.make_vec(
        "hearts_env:Hearts-v0",
        TABLES,
        episode="hand",
        observation="features",
        on_illegal="raise",
        autoreset_mode=AutoresetMode.DISABLED,  # TorchRL resets each finished table itself.
    )
    masked = TransformObservation(
        envs,
        lambda rows: rows | {"mask": envs.action_masks() == 1},
        single_observation_space=Dict(**envs.single_observation_space, mask=Box(0, 1, (52,), bool)),
    )
    masked.autoreset_mode = envs.autoreset_mode
    return GymWrapper(masked, categorical_action_encoding=True)


class Head(torch.nn.Module):
    """One output of the network, for inputs with any leading dimensions."""

    def __init__(self, network: CardScorer, output: int):
        super().__init__()
        self.network, self.output = network, output

    def forward(self, table, cards, mask):
        features = {"table": table.flatten(0, -2), "cards": cards.flatten(0, -3)}
        return self.network(features, mask.flatten(0, -2))[self.output].view(*mask.shape[:-1], -1)


def train(steps: int, seed: int) -> CardScorer:
    torch.manual_seed(seed)
    env = make_env()
    env.set_seed(seed)
    network, inputs = CardScorer(), ["table", "cards", "mask"]
    actor = ProbabilisticActor(
        TensorDictModule(Head(network, 0), inputs, ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Head(CardScorer(), 1), inputs, ["state_value"])
    advantage = GAE(gamma=1.0, lmbda=0.8, value_network=critic, deactivate_vmap=True)
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.003)
    optimizer = torch.optim.Adam(loss.parameters(), lr=2e-3)
    size = TABLES * MOVES
    collector = Collector(
        env,
        actor,
        frames_per_batch=size,
        total_frames=-(-steps // size) * size,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            samples = advantage(rollout).reshape(-1)
        for rows in torch.randperm(size).split(256):
            terms = loss(samples[rows])
            optimizer.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimizer.step()
    collector.shutdown()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train TorchRL's PPO on Hearts-v0.")
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    judge(train(args.steps, args.seed))
