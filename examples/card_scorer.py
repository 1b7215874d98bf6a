"""The small network that these examples share. It reads `observation="features"`."""

import torch
from torch import nn

from hearts_env import FEATURE_NAMES, PolicyAgent
from training import evaluate


class CardScorer(nn.Module):
    """The same layers score each legal card, from its own features and those of the table."""

    def __init__(self):
        super().__init__()
        self.table = nn.Sequential(nn.Linear(len(FEATURE_NAMES["table"]), 128), nn.ReLU())
        self.context, self.card = nn.Linear(128, 64), nn.Linear(len(FEATURE_NAMES["cards"]), 64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
        self.value = nn.Linear(128, 1)

    def forward(self, features, masks):
        """Logits `[row, 52]`, which rule out illegal cards, and values `[row]`."""
        table = self.table(torch.as_tensor(features["table"]))
        legal = torch.as_tensor(masks).nonzero(as_tuple=True)
        cards = self.card(torch.as_tensor(features["cards"])[legal])
        scores = self.score(cards + self.context(table)[legal[0]])
        logits = table.new_full((len(table), 52), -1e9).index_put(legal, scores[:, 0])
        return logits, self.value(table)[:, 0]


def judge(network: CardScorer) -> None:
    def best_cards(features, masks):
        return network(features, masks)[0].argmax(1).numpy()

    result = evaluate(PolicyAgent(best_cards, batched=True, observation="features"), "heuristic")
    print(f"Margin over heuristic: {result.margin:+.2f} ({result.low:+.2f} to {result.high:+.2f})")
