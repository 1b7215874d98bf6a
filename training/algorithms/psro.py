"""Policy-space response oracles (Lanctot and others, arXiv 1711.00832).

1. A response learns in one seat, while every other seat draws a member of the population.
2. It joins the population, and is measured against each member.
3. The table of those payoffs is solved as a game, which gives the chances of the draw.

All seats share one population, and a payoff is one member's margin among copies of another. The
response learns by a policy gradient, and goes on from the last one. The result is the mixture of
members, which no network holds. So the agent imitates members that are drawn for a whole hand.
"""

from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions

_SOLVER_ROUNDS, _RARE = 1000, 0.02


class PSRO(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"entropy": 0.001}

        response_updates: int = Field(default=20, ge=1)
        """A response learns for so many before it joins the population, and teaches the agent."""
        population: int = Field(default=8, ge=2, le=100)
        """The most members. Beyond that, a new one replaces the least played."""
        payoff_deals: int = Field(default=100, ge=2, le=1_000_000)
        """The deals for each payoff. They do not count against a budget in hands."""
        imitation_share: float = Field(default=0.2, gt=0, lt=1)
        """The share of the hands in which the learning seat plays a member, to imitate."""
        entropy: float = Field(default=0.02, ge=0, le=10)
        """The response's entropy bonus."""
        gae_lambda: float = Field(default=0.55, ge=0, le=1)
        """The λ of the returns."""

    def begin(self) -> None:
        self.response, self.members = self.network.copy(), [self.network.copy()]
        self.payoffs, self.mixture = np.zeros((1, 1)), np.ones(1)

    def opponents(self) -> dict[Any, float]:
        return dict(zip(self.members, self.mixture.tolist(), strict=True))

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        """The seat plays the response for a whole hand, or else a member for the agent to copy."""
        draw, low = turns.coin / self.settings.imitation_share, 0.0
        logits, values = self.response.predict(turns, where=draw >= 1)
        for member, chance in self.opponents().items():
            if chance:
                plays, low = (low <= draw) & (draw < min(low + chance, 1)), low + chance
                own_logits, own_values = member.predict(turns, where=plays)
                logits = torch.where(plays[:, None], own_logits, logits)
                values = torch.where(plays, own_values, values)
        return logits, {"responds": draw >= 1, "chances": logits.softmax(1), "values": values}

    def learn(self, decisions: Decisions) -> None:
        returns = decisions.lambda_returns(decisions.values, self.settings.gae_lambda)
        for batch in self.minibatches(decisions.add(returns=returns)[decisions.responds]):
            self.step(self.response_loss, batch, self.response)
        for batch in self.minibatches(decisions[~decisions.responds]):
            self.step(self.loss, batch)
        if (self.updates + 1) % self.settings.response_updates == 0:
            self.admit(self.response.copy())
        self.log(members_played=(self.mixture > 0).sum())

    def admit(self, new: Any) -> None:
        """In a full population, it replaces the oldest of the least played."""
        kept = np.sort(np.argsort(self.mixture, kind="stable")[1 - self.settings.population :])
        self.members, deals = [self.members[at] for at in kept], self.settings.payoff_deals
        self.payoffs = np.pad(self.payoffs[np.ix_(kept, kept)], (0, 1))
        self.payoffs[-1, :-1] = [self.measure(new, old, deals) for old in self.members]
        self.payoffs[:-1, -1] = [self.measure(old, new, deals) for old in self.members]
        self.members.append(new)
        self.mixture = equilibrium(self.payoffs)
        self.network.follow(new, float(self.mixture[-1]))  # A head start for the imitation.

    def response_loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.response(batch)
        log_chances = logits.log_softmax(1)
        ratio = (log_chances.gather(1, batch.cards[:, None])[:, 0] - batch.log_chances).exp()
        gain = ratio.clamp(max=2) * (batch.returns - batch.values)
        entropy = -(logits.softmax(1) * log_chances).sum(1)
        value_loss = (values - batch.returns).square()
        loss = value_loss - gain - self.settings.entropy * entropy
        return loss, {"value_loss": value_loss, "entropy": entropy}

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.network(batch)
        imitation_loss = -(batch.chances * logits.log_softmax(1)).sum(1)
        return imitation_loss + (values - batch.values).square(), {"imitation_loss": imitation_loss}


def equilibrium(payoffs: np.ndarray) -> np.ndarray:
    """Regret matching against itself, on average. Each member costs time, so rare ones get 0."""
    mixture = np.ones(len(payoffs)) / len(payoffs)
    regrets, total = np.zeros_like(mixture), np.zeros_like(mixture)
    for round_ in range(1, _SOLVER_ROUNDS):
        worths = payoffs @ mixture
        regrets = np.maximum(regrets + worths - mixture @ worths, 0)
        mixture = regrets / regrets.sum() if regrets.any() else mixture
        total = total + round_ * mixture
    total = total * (total >= _RARE * total.max())
    return total / total.sum()
