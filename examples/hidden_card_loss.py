"""The built-in network, with a loss and a critic of your own that see the hidden cards.

hearts train quick network.class=examples/hidden_card_loss.py:Guesser
hearts eval runs/quick --allow examples/hidden_card_loss.py
"""

import torch
from torch import Tensor, nn

from training import CardScorer


class Guesser(CardScorer):
    """Only training calls the two methods, so the policy never sees `hands`.

    `summary` is the trunk's output `[n, width]`. `hands[n, place, card]` is 1 where that place
    holds that card. It has six places, counted leftwards from the seat to act, which is 0.
    """

    def __init__(self, weight: float = 0.1) -> None:
        super().__init__()
        self.loss_weight = weight
        self.holders = nn.Linear(self.width, 5 * 52)
        self.critic = nn.Sequential(nn.Linear(self.width + 6 * 52, 64), nn.ReLU(), nn.Linear(64, 1))

    def extra_loss(self, summary: Tensor, hands: Tensor) -> Tensor:
        """For each decision, the mean cross-entropy of a guess at each hidden card's holder."""
        hidden = hands[:, 1:]
        guess = self.holders(summary).view(-1, 5, 52).log_softmax(1)
        return -self.loss_weight * (guess * hidden).sum((1, 2)) / hidden.sum((1, 2))

    def critic_value(self, summary: Tensor, hands: Tensor) -> Tensor:
        """The advantages come from these values, in place of those that see only the view."""
        return self.critic(torch.cat([summary, hands.flatten(1)], 1))
