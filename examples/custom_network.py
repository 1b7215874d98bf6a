"""A network of your own, in the bundled trainer.

hearts train quick network.class=examples/custom_network.py:Mlp network.args.width=128
hearts eval runs/quick --allow examples/custom_network.py
"""

from torch import Tensor, nn

from hearts_env import OBSERVATION_SIZE


class Mlp(nn.Module):
    """The constructor gets `network.args`."""

    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(width, 52), nn.Linear(width, 1)

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits `[n, 52]` and values `[n]`. The trainer rules out the illegal cards itself."""
        hidden = self.trunk(observation)
        return self.policy(hidden), self.value(hidden).squeeze(1)
