"""Magnetic mirror descent (Sokota and others, arXiv 2206.05825).

Each update maximises, at every decision, the expected advantage less two penalties:

    E[advantage] − magnet × KL(policy ‖ uniform) − proximity × KL(policy ‖ last policy)

The paper solves that exactly in a table. Here it gets a few gradient steps, and the expectation is
estimated from the card that was played.
"""

from typing import Any, ClassVar

from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class MMD(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"magnet": 0.002, "final_magnet": 0.001}

        magnet: float = Field(default=0.04, ge=0, le=10)
        """The pull towards the uniform policy, at the start."""
        final_magnet: float = Field(default=0.005, ge=0, le=10)
        """The same at the end."""
        proximity: float = Field(default=0.2, ge=0, le=100)
        """The pull towards the policy that played the hands."""
        gae_lambda: float = Field(default=0.55, ge=0, le=1)
        """The λ of the returns."""
        value_weight: float = Field(default=0.3, ge=0, le=100)
        """The weight of the value loss."""

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.network.predict(turns)
        return logits, {"values": values, "old_logits": logits}

    def learn(self, decisions: Decisions) -> None:
        returns = decisions.lambda_returns(decisions.values, self.settings.gae_lambda)
        decisions = decisions.add(returns=returns, advantages=returns - decisions.values)
        for batch in self.minibatches(decisions):
            self.step(self.loss, batch)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        settings, (logits, values) = self.settings, self.network(batch)
        chances, log_chances = logits.softmax(1), logits.log_softmax(1)
        ratio = (log_chances.gather(1, batch.cards[:, None])[:, 0] - batch.log_chances).exp()

        policy_loss = -ratio * batch.advantages
        entropy = -(chances * log_chances).sum(1)
        from_magnet = batch.mask().sum(1).log() - entropy
        from_last = (chances * (log_chances - batch.old_logits.log_softmax(1))).sum(1)
        value_loss = (values - batch.returns).square()
        magnet = self.schedule(settings.magnet, settings.final_magnet)
        loss = policy_loss + magnet * from_magnet + settings.proximity * from_last
        return loss + settings.value_weight * value_loss, {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": from_last,
        }
