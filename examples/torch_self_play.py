"""Self-play REINFORCE with a baseline, in plain PyTorch on `Batch`: one network in every seat.

python examples/torch_self_play.py
"""

import argparse

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from hearts_env import OBSERVATION_SIZE, Batch, PolicyAgent
from training import evaluate


def decide(network, observations, masks):
    """A distribution over the legal cards, and a value, for each row."""
    outputs = network(torch.from_numpy(observations))
    logits = outputs[:, :52].masked_fill(torch.from_numpy(masks == 0), -1e9)
    return Categorical(logits=logits, validate_args=False), outputs[:, 52]


def play_hands(network, batch):
    """Play one hand at every table. Return each decision, with its own seat's reward."""
    batch.reset()
    decisions, returns = [], np.zeros(batch.scores.shape, np.float32)
    while not batch.done.all():
        observations, masks, seats = batch.observations(), batch.masks(), batch.turn
        with torch.no_grad():
            cards = decide(network, observations, masks)[0].sample().numpy()
        returns += batch.step(cards)
        real = np.flatnonzero(masks.sum(axis=1) > 1)  # Not finished, and not a forced move.
        decisions.append((observations[real], masks[real], cards[real], real, seats[real]))
    observations, masks, cards, tables, seats = map(np.concatenate, zip(*decisions, strict=True))
    return observations, masks, torch.from_numpy(cards), torch.from_numpy(returns[tables, seats])


def train(updates: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    network = nn.Sequential(nn.Linear(OBSERVATION_SIZE, 128), nn.ReLU(), nn.Linear(128, 52 + 1))
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    batch = Batch("hearts", tables=128, seed=seed, episode="hand")
    for _ in range(updates):
        observations, masks, cards, returns = play_hands(network, batch)
        policy, values = decide(network, observations, masks)
        errors = returns - values
        gain = policy.log_prob(cards) * errors.detach() + 0.003 * policy.entropy()
        optimizer.zero_grad()
        (0.5 * errors.square() - gain).mean().backward()
        optimizer.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Self-play in plain PyTorch.")
    parser.add_argument("--updates", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    network = train(args.updates, args.seed)
    agent = PolicyAgent(lambda *rows: decide(network, *rows)[0].mode.numpy(), batched=True)
    result = evaluate(agent, "random")
    print(f"Margin over random: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
