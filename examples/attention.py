"""A network that attends to the order of play. It is a start for research, not an improvement.

hearts train quick network.class=examples/attention.py:Attentive network.inputs=features+history
hearts eval runs/quick --allow examples/attention.py
"""

import torch
from torch import Tensor, nn

from hearts_env import FEATURE_NAMES, HISTORY_SIZES


class Attentive(nn.Module):
    """The table asks the history a few questions, and the answers help to score each legal card."""

    def __init__(self, width: int = 64, event_width: int = 16, heads: int = 4) -> None:
        super().__init__()
        # One table holds the three columns and an event's 85 ages, so that one call sums them.
        sizes = torch.tensor([*HISTORY_SIZES.values(), 85])
        self.events = nn.EmbeddingBag(int(sizes.sum()), event_width, mode="sum")
        nn.init.normal_(self.events.weight, std=0.3)
        self.starts, self.heads = (sizes.cumsum(0) - sizes).tolist(), heads
        self.table = nn.Sequential(nn.Linear(len(FEATURE_NAMES["table"]), width), nn.ReLU())
        self.ask = nn.Linear(width, heads * event_width)
        self.mix = nn.Sequential(nn.Linear(width + heads * event_width, width), nn.ReLU())
        self.card = nn.Linear(len(FEATURE_NAMES["cards"]), width)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )
        self.context, self.value = nn.Linear(width, width), nn.Linear(width, 1)

    def read(self, history: Tensor, table: Tensor) -> Tensor:
        """Each head's answer, side by side."""
        seen = history[..., 0] > 0
        counts, (rows, slots) = seen.sum(1), seen.nonzero(as_tuple=True)
        codes = torch.column_stack([history[rows, slots], counts[rows] - 1 - slots])
        events = table.new_zeros(len(table), int(seen.any(0).sum()), self.events.embedding_dim)
        events[rows, slots] = self.events(codes + codes.new_tensor(self.starts)).to(events.dtype)
        scores = self.ask(table).unflatten(1, (self.heads, -1)) @ events.mT
        weights = scores.masked_fill(~seen[:, None, : events.shape[1]], -1e4).softmax(2)
        return (weights @ events).flatten(1)

    def forward(self, observation: dict[str, Tensor], mask: Tensor) -> tuple[Tensor, Tensor]:
        table, (rows, cards) = self.table(observation["table"]), mask.nonzero(as_tuple=True)
        table = table + self.mix(torch.cat([table, self.read(observation["history"], table)], 1))
        hidden = self.card(observation["cards"][rows, cards]) + self.context(table)[rows]
        logits = table.new_zeros(mask.shape).index_put((rows, cards), self.score(hidden)[:, 0])
        return logits, self.value(table)
