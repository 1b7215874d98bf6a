"""Clone the pretrained agent: `collect` its play in pieces, and imitate its probabilities.

python examples/clone.py
"""

import argparse

import torch
from card_scorer import CardScorer, judge
from torch import nn

from hearts_env import collect_pieces


def clone(teacher: str, hands: int, seed: int) -> CardScorer:
    torch.manual_seed(seed)
    student = CardScorer()
    optimizer = torch.optim.Adam(student.parameters(), lr=3e-3)
    for piece in collect_pieces(teacher, hands, seed, piece=200, observation="features"):
        for rows in torch.randperm(len(piece["action"])).split(512):
            batch = {name: torch.from_numpy(array)[rows] for name, array in piece.items()}
            logits, _ = student(batch, batch["mask"])
            loss = nn.functional.cross_entropy(logits, batch["probabilities"])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return student


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Clone the pretrained agent.")
    parser.add_argument("--hands", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    judge(clone("pretrained-v1", args.hands, args.seed))
