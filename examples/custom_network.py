"""Networks of your own, in the bundled trainer.

hearts train quick network.class=examples/custom_network.py:PerCard network.inputs=features
hearts eval runs/quick --allow examples/custom_network.py
"""

from torch import Tensor, nn

from hearts_env import FEATURE_NAMES, OBSERVATION_SIZE


class PerCard(nn.Module):
    """Scores each legal card from its own features and from a summary of the table."""

    def __init__(self, width: int = 64) -> None:
        """It gets `network.args`."""
        super().__init__()
        self.table = nn.Sequential(nn.Linear(len(FEATURE_NAMES["table"]), width), nn.ReLU())
        self.card = nn.Linear(len(FEATURE_NAMES["cards"]), width)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )
        self.context, self.value = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, observation: dict[str, Tensor], mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits `[n, 52]` and values `[n]`. The trainer rules out the illegal cards itself."""
        table, (rows, cards) = self.table(observation["table"]), mask.nonzero(as_tuple=True)
        hidden = self.card(observation["cards"][rows, cards]) + self.context(table)[rows]
        logits = table.new_zeros(mask.shape).index_put((rows, cards), self.score(hidden)[:, 0])
        return logits, self.value(table)


class Mlp(nn.Module):
    """For comparison: a plain network on the flat observation, which learns far more slowly."""

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(width, 52), nn.Linear(width, 1)

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(observation)
        return self.policy(hidden), self.value(hidden).squeeze(1)
