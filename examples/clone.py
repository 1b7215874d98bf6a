"""Clone the pretrained agent: `collect` its play in pieces, and imitate its probabilities.

python examples/clone.py
"""

import argparse

import torch
from torch import nn

from hearts_env import FEATURE_NAMES, PolicyAgent, collect_pieces
from training import evaluate


class Student(nn.Module):
    """One small network scores each legal card, from the card's features and the table's."""

    def __init__(self):
        super().__init__()
        self.table = nn.Linear(len(FEATURE_NAMES["table"]), 128)
        self.card = nn.Linear(len(FEATURE_NAMES["cards"]), 128)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, features, mask):
        table, cards = torch.as_tensor(features["table"]), torch.as_tensor(features["cards"])
        legal = torch.as_tensor(mask).nonzero(as_tuple=True)
        scores = self.score(self.table(table)[legal[0]] + self.card(cards[legal]))
        return torch.full(mask.shape, -1e9).index_put(legal, scores[:, 0])


def clone(teacher: str, hands: int, seed: int) -> Student:
    torch.manual_seed(seed)
    student = Student()
    optimizer = torch.optim.Adam(student.parameters(), lr=3e-3)
    for piece in collect_pieces(teacher, hands, seed, piece=200, observation="features"):
        for rows in torch.randperm(len(piece["action"])).split(512):
            batch = {name: torch.from_numpy(array)[rows] for name, array in piece.items()}
            loss = nn.functional.cross_entropy(
                student(batch, batch["mask"]), batch["probabilities"]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return student


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Clone the pretrained agent.")
    parser.add_argument("--hands", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    student = clone("pretrained", args.hands, args.seed)
    agent = PolicyAgent(
        lambda *inputs: student(*inputs).argmax(1).numpy(), batched=True, observation="features"
    )
    result = evaluate(agent, "heuristic")
    print(f"Margin over heuristic: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
