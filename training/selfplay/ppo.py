"""The loss of PPO (arXiv 1707.06347), with its diagnostics."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hearts_env.core.layout import Floats, Ints

from ..config.method import PpoConfig
from ..kernels.decisions import lambda_returns
from .rollout import Decisions
from .thinning import keep_chances

DIAGNOSTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


@dataclass(frozen=True)
class Targets:
    """What the loss needs to know of each decision."""

    cards: Tensor
    old_log_chances: Tensor
    advantages: Tensor
    returns: Tensor
    keep_chances: Tensor

    @classmethod
    def of(
        cls, decisions: Decisions, rewards: Floats, extra: Floats, settings: PpoConfig
    ) -> "Targets":
        values, lam = decisions.values, settings.gae_lambda
        returns = lambda_returns(decisions.tables, decisions.seats, values, extra, rewards, lam)
        advantages = returns - values
        keeping = np.ones_like(advantages)
        if len(decisions):  # A worker may have had no hand to play, or no choice in it.
            advantages = (advantages - advantages.mean()) / (advantages.std() + np.float32(1e-8))
            keeping = keep_chances(advantages, decisions.log_chances, settings.decision_share)
        columns = (decisions.cards, decisions.log_chances, advantages, returns, keeping)
        return cls(*map(torch.from_numpy, columns))

    def take(self, decisions: Ints, device: torch.device) -> "Targets":
        index = torch.from_numpy(decisions)
        return Targets(*(column[index].to(device) for column in vars(self).values()))


def ppo_loss(
    logits: Tensor, values: Tensor, targets: Targets, settings: PpoConfig, entropy_weight: float
) -> tuple[Tensor, Tensor]:
    """The loss to minimise, and the values named in DIAGNOSTICS."""
    log_chances = logits.log_softmax(1)
    log_ratio = log_chances.gather(1, targets.cards[:, None])[:, 0] - targets.old_log_chances
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    # Rarely kept decisions count for more, so that a mean over the kept stands for one over all.
    weights = settings.decision_share / targets.keep_chances

    def mean(terms: Tensor) -> Tensor:
        return (terms * weights).mean()

    policy_loss = -mean(torch.min(ratio * targets.advantages, clipped * targets.advantages))
    value_loss = mean((values - targets.returns).square())
    entropy = -mean((logits.softmax(1) * log_chances).sum(1))
    loss = policy_loss + settings.value_weight * value_loss - entropy_weight * entropy

    with torch.no_grad():
        kl, clip_fraction = mean(ratio - 1 - log_ratio), mean(clipped != ratio)
        return loss, torch.stack([policy_loss, value_loss, entropy, kl, clip_fraction])


def explained_variance(values: Floats, returns: Floats) -> float:
    return float(1 - (returns - values).var() / (returns.var() + 1e-8))
