"""Proximal policy optimization (Schulman and others, arXiv 1707.06347), with λ-returns.

It departs from the paper in learning from only a share of the decisions, without bias.
"""

from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class PPO(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"entropy": 0.005, "final_entropy": 0.003}

        clip: float = Field(default=0.15, gt=0, le=10)
        """The clip range."""
        gae_lambda: float = Field(default=0.55, ge=0, le=1)
        """The λ of the returns."""
        entropy: float = Field(default=0.11, ge=0, le=10)
        """The entropy bonus at the start."""
        final_entropy: float = Field(default=0.025, ge=0, le=10)
        """The same at the end."""
        value_weight: float = Field(default=1.0, ge=0, le=100)
        """The weight of the value loss."""
        decision_share: float = Field(default=0.5, ge=0.01, le=1)
        """The share of the decisions that each epoch learns from."""

    def learn(self, decisions: Decisions) -> None:
        returns = decisions.lambda_returns(decisions.values, self.settings.gae_lambda)
        advantages = returns - decisions.values
        if len(decisions):  # One of many workers may have none.
            variance = advantages.var(correction=0)
            self.log(explained_variance=1 - variance / (returns.var(correction=0) + 1e-8))
            advantages = (advantages - advantages.mean()) / (variance.sqrt() + 1e-8)
        # A gradient grows with the advantage, and with how unlikely the card was. The value and
        # the entropy learn from sure cards and small advantages too.
        worth = advantages.abs() * (1.2 - decisions.log_chances.exp()) + 0.02
        decisions = decisions.add(returns=returns, advantages=advantages)
        for batch in self.minibatches(decisions, self.settings.decision_share, worth):
            self.step(self.loss, batch)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        settings, (logits, values) = self.settings, self.network(batch)
        log_chances = logits.log_softmax(1)
        log_ratio = log_chances.gather(1, batch.cards[:, None])[:, 0] - batch.log_chances
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)

        policy_loss = -torch.min(ratio * batch.advantages, clipped * batch.advantages)
        value_loss = (values - batch.returns).square()
        entropy = -(logits.softmax(1) * log_chances).sum(1)
        bonus = self.schedule(settings.entropy, settings.final_entropy)
        return policy_loss + settings.value_weight * value_loss - bonus * entropy, {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": ratio - 1 - log_ratio,
            "clip_fraction": clipped != ratio,
        }
