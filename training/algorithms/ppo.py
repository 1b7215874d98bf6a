"""Proximal policy optimization (Schulman and others, arXiv 1707.06347), with λ-returns.

It departs from the paper in learning from only a share of the decisions, without bias. A network
that forecasts the parts of a hand's result learns those as it does its value.
"""

from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class PPO(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"entropy": 0.005, "final_entropy": 0.003}

        clip: float = Field(default=0.15, gt=0, le=10)
        gae_lambda: float = Field(default=0.55, ge=0, le=1)
        entropy: float = Field(default=0.11, ge=0, le=10)
        final_entropy: float = Field(default=0.025, ge=0, le=10)
        value_weight: float = Field(default=1.0, ge=0, le=100)
        decision_share: float = Field(default=0.5, ge=0.01, le=1)

    def explore(self, turns: Decisions) -> tuple[Any, dict[str, Any]]:
        logits, values, forecasts = self.network.predict_with_forecasts(turns)
        return logits, {"values": values, "forecasts": forecasts}

    def learn(self, decisions: Decisions) -> None:
        lam, forecasts = self.settings.gae_lambda, decisions.forecasts
        returns = decisions.lambda_returns(decisions.values, lam)
        foreseen = (
            decisions.lambda_returns(forecasts, lam, "outcomes") if forecasts.size else forecasts
        )
        advantages = returns - decisions.values
        if len(decisions):  # One of many workers may have none.
            self.log(explained_variance=1 - advantages.var() / (returns.var() + 1e-8))
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        # A gradient grows with the advantage, and with how unlikely the card was. The value and
        # the entropy learn from sure cards and small advantages too.
        worth = np.abs(advantages) * (1.2 - np.exp(decisions.log_chances)) + 0.02
        decisions = decisions.add(returns=returns, advantages=advantages, foreseen=foreseen)
        for batch in self.minibatches(decisions, self.settings.decision_share, worth):
            self.step(self.loss, batch)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        settings, (logits, values, forecasts) = self.settings, self.network.with_forecasts(batch)
        log_chances = logits.log_softmax(1)
        log_ratio = log_chances.gather(1, batch.cards[:, None])[:, 0] - batch.log_chances
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)

        policy_loss = -torch.min(ratio * batch.advantages, clipped * batch.advantages)
        value_loss = (values - batch.returns).square()
        estimate_loss = value_loss + (forecasts - batch.foreseen).square().sum(1)
        entropy = -(logits.softmax(1) * log_chances).sum(1)
        bonus = self.schedule(settings.entropy, settings.final_entropy)
        return policy_loss + settings.value_weight * estimate_loss - bonus * entropy, {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": ratio - 1 - log_ratio,
            "clip_fraction": clipped != ratio,
        }
