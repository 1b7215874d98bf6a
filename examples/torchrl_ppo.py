"""Train TorchRL's PPO, with masks, on the native vector environment against random opponents.

pip install torchrl
python examples/torchrl_ppo.py
"""

import argparse

import gymnasium
import torch
from gymnasium.spaces import Box, Dict
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import TransformObservation
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from hearts_env import OBSERVATION_SIZE, PolicyAgent
from training import evaluate

TABLES, MOVES = 128, 16


def make_env() -> GymWrapper:
    envs = gymnasium.make_vec(
        "hearts_env:Hearts-v0", TABLES, opponents="random", episode="hand", on_illegal="raise"
    )
    space = Dict(observation=envs.single_observation_space, mask=Box(0, 1, (52,), bool))
    masked = TransformObservation(
        envs,
        lambda rows: {"observation": rows, "mask": envs.action_masks() == 1},
        single_observation_space=space,
    )
    # TorchRL resets each finished table at once, by `reset_mask`, so none ever resets itself.
    masked.autoreset_mode = AutoresetMode.DISABLED
    return GymWrapper(masked, categorical_action_encoding=True)


def train(steps: int, seed: int) -> MLP:
    torch.manual_seed(seed)
    env = make_env()
    env.set_seed(seed)
    network = MLP(OBSERVATION_SIZE, 52, num_cells=[64])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(OBSERVATION_SIZE, 1, num_cells=[64]), in_keys=["observation"])
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.003)
    optimizer = torch.optim.Adam(loss.parameters(), lr=1e-3)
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
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    network = train(args.steps, args.seed)

    def best_cards(observations, masks):
        logits = network(torch.from_numpy(observations))
        return logits.masked_fill(torch.from_numpy(masks == 0), -torch.inf).argmax(1).numpy()

    result = evaluate(PolicyAgent(best_cards, batched=True), "random")
    print(f"Margin over random: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
