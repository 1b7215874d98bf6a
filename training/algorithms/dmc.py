"""Deep Monte Carlo, as in DouZero (Zha and others, arXiv 2106.06135).

It plays ε-greedily by its action values, and fits them to the whole return of each hand.

The paper has a network for each seat, and actors that run ahead of the learner. Here one network
plays every seat, in step with its learning, and ε falls over the run. An action value is the best
card's value less a gap that the logits give, so that the result plays as any checkpoint does.
"""

from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class DMC(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"epsilon": 0.02, "logit_worth": 0.005}

        epsilon: float = Field(default=0.3, ge=0, le=1)
        """The chance of a random card, at the start."""
        final_epsilon: float = Field(default=0.02, ge=0, le=1)
        """The same at the end."""
        logit_worth: float = Field(default=0.05, gt=0, le=10)
        """The difference in action value that one unit of logit stands for."""

    mixes = False

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, _ = self.network.predict(turns)
        epsilon = self.schedule(self.settings.epsilon, self.settings.final_epsilon)
        mask, best = turns.mask(), logits.argmax(1, keepdim=True)
        greedy = torch.zeros_like(logits).scatter(1, best, 1 - epsilon)
        return (greedy + epsilon * mask / mask.sum(1, keepdim=True) + 1e-30).log(), {}

    def learn(self, decisions: Decisions) -> None:
        returns = decisions.lambda_returns(torch.zeros_like(decisions.rewards), 1.0)
        for batch in self.minibatches(decisions.add(returns=returns)):
            self.step(self.loss, batch)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.network(batch)
        gaps = logits.amax(1) - logits.gather(1, batch.cards[:, None])[:, 0]
        value_loss = (values - self.settings.logit_worth * gaps - batch.returns).square()
        return value_loss, {"value_loss": value_loss}
