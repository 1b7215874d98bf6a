"""ESCHER (McAleer and others, arXiv 2206.04122): deep CFR with no importance sampling.

1. One seat of each hand samples its cards evenly. The others play by regret matching.
2. A history value function, which sees all hands, gives that seat's regret for every card.
3. One network fits the mean of all regrets so far. The agent fits the mean of all the policies.

The paper has a regret network for each seat, trains its networks anew in each iteration, and plays
further hands for the values. Here an iteration is an update, the networks go on learning, and the
values come from the sampling seat by Q(λ). They are a critic's, as in `dmc`, plus `hindsight`.
"""

from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn

from training import Algorithm, Decisions


class ESCHER(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"exploration": 0.1, "logit_worth": 0.005}

        exploration: float = Field(default=1.0, gt=0, le=1)
        """The share of even chances in the sampling policy. Only at 1 is it fixed."""
        q_lambda: float = Field(default=0.5, ge=0, le=1)
        """The λ of the history values' targets."""
        logit_worth: float = Field(default=0.05, gt=0, le=10)
        """The difference in regret that one unit of logit stands for."""
        reservoir: int = Field(default=100_000, ge=1, le=2_000_000)
        """The decisions in each of its two memories, at about 0.8 kB each."""

    def begin(self) -> None:
        self.critic, self.regrets = self.network.copy(), self.network.copy()
        self.hindsight = nn.Sequential(nn.Linear(7 * 52, 64), nn.ReLU(), nn.Linear(64, 52))
        for weight in self.hindsight[-1].parameters():
            nn.init.zeros_(weight)
        self.hindsight.to(self.network.device)
        self.past_regrets = self.buffer(self.settings.reservoir, reservoir=True)
        self.past_policies = self.buffer(self.settings.reservoir, reservoir=True)

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        mask, (logits, tops) = turns.mask(), self.regrets.predict(turns)
        positive = self.regrets_from(logits, tops, mask).clamp(min=0)
        # With no positive regret, the greatest is played.
        positive = positive + 1e-12 * (logits == logits.amax(1, keepdim=True))
        policy = positive / positive.sum(1, keepdim=True)
        place = (turns.seats - turns.tables) % max(rules.players for rules in self.rules)
        even = self.settings.exploration * (place == 0)[:, None]
        chances = (1 - even) * policy + even * mask / mask.sum(1, keepdim=True)
        return (chances + 1e-30).log(), {"policy": policy, "place": place}

    def learn(self, decisions: Decisions) -> None:
        settings = self.settings
        decisions = decisions.add(iteration=torch.full_like(decisions.rewards, self.updates + 1))
        own, next_seat = decisions[decisions.place == 0], decisions[decisions.place == 1]
        logits, best = self.critic.predict(own)
        seen = best[:, None] - settings.logit_worth * gaps(logits, own.mask())
        hands = own.hands()[..., None].bitwise_right_shift(torch.arange(52, device=seen.device)) & 1
        own = own.add(history=torch.cat([hands.flatten(1), seen * own.mask()], 1), seen=seen)
        worths = seen + self.hindsight(own.history).detach()
        values = (own.policy * worths).sum(1)
        errors = own.lambda_returns(values, 0) - played(worths, own)
        later = own.add(rewards=errors).lambda_returns(torch.zeros_like(errors), settings.q_lambda)
        for batch in self.minibatches(own.add(returns=played(worths, own) + later)):
            self.step(self.critic_loss, batch, self.critic)
            self.step(self.hindsight_loss, batch, self.hindsight, pace=1 / 8)

        regrets = (worths - values[:, None]) * own.mask()
        self.past_regrets.add(own.only("iteration").add(regrets=regrets))
        values = self.critic.predict(next_seat)[1]  # For the agent's hints and its look-ahead.
        self.past_policies.add(next_seat.only("iteration", "policy").add(values=values))
        size = len(own) // settings.minibatches + 1
        for _ in range(settings.epochs * settings.minibatches):
            self.step(self.regret_loss, self.recall(self.past_regrets, size), self.regrets)
            self.step(self.loss, self.recall(self.past_policies, size))

    def recall(self, memory: Any, size: int) -> Decisions:
        """As in linear CFR, an iteration counts as much as its number."""
        batch = memory.draw(size, self.random)
        return batch.add(weights=batch.iteration * 2 / (self.updates + 1))

    def regrets_from(self, logits: Tensor, tops: Tensor, mask: Tensor) -> Tensor:
        return self.settings.logit_worth * (tops[:, None] - gaps(logits, mask)) * mask

    def critic_loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, best = self.critic(batch)
        worths = best - self.settings.logit_worth * played(gaps(logits, batch.mask()), batch)
        value_loss = (worths - batch.returns).square()
        return value_loss, {"value_loss": value_loss}

    def hindsight_loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        worths = played(batch.seen + self.hindsight(batch.history), batch)
        return (worths - batch.returns).square(), {}

    def regret_loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        (logits, tops), mask = self.regrets(batch), batch.mask()
        regret_loss = (self.regrets_from(logits, tops, mask) - batch.regrets).square().sum(1)
        return regret_loss, {"regret_loss": regret_loss}

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.network(batch)
        imitation_loss = -(batch.policy * logits.log_softmax(1)).sum(1)
        return imitation_loss + (values - batch.values).square(), {"imitation_loss": imitation_loss}


def gaps(logits: Tensor, mask: Tensor) -> Tensor:
    """How far each candidate's logit lies below the best."""
    return (logits.amax(1, keepdim=True) - logits) * mask


def played(by_card: Tensor, decisions: Decisions) -> Tensor:
    return by_card.gather(1, decisions.cards[:, None])[:, 0]
