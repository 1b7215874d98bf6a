"""Self-play REINFORCE with a baseline, in plain PyTorch on `Batch`: one network in every seat.

python examples/torch_self_play.py
"""

import argparse

import numpy as np
import torch
from card_scorer import CardScorer, judge
from torch.distributions import Categorical

from hearts_env import Batch


def play_hands(network, batch):
    """Play one hand at every table. Return each decision's terms, and its own seat's reward."""
    batch.reset()
    decisions, returns = [], np.zeros(batch.scores.shape, np.float32)
    while not batch.done.all():
        masks = batch.masks()
        cards = masks.argmax(axis=1)
        if len(tables := np.flatnonzero(masks.sum(axis=1) > 1)):  # Not finished, and not forced.
            logits, values = network(batch.views()[tables].features(), masks[tables])
            policy = Categorical(logits=logits, validate_args=False)
            cards[tables] = chosen = policy.sample()
            places = map(torch.from_numpy, (tables, batch.turn[tables]))
            decisions.append((policy.log_prob(chosen), policy.entropy(), values, *places))
        returns += batch.step(cards)
    *terms, tables, seats = map(torch.cat, zip(*decisions, strict=True))
    return *terms, torch.from_numpy(returns)[tables, seats]


def train(updates: int, seed: int) -> CardScorer:
    torch.manual_seed(seed)
    network = CardScorer()
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    batch = Batch("hearts", tables=128, seed=seed, episode="hand")
    for _ in range(updates):
        log_chances, entropies, values, returns = play_hands(network, batch)
        errors = returns - values
        gain = log_chances * errors.detach() + 0.003 * entropies
        optimizer.zero_grad()
        (0.5 * errors.square() - gain).mean().backward()
        optimizer.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Self-play in plain PyTorch.")
    parser.add_argument("--updates", type=int, default=80)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    judge(train(args.updates, args.seed))
