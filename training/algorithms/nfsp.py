"""Neural fictitious self-play (Heinrich and Silver, arXiv 1603.01121).

A second network learns a best response by Q-learning. The agent imitates an even sample of all the
cards that this response has ever chosen, which makes it the average of those responses.

The paper has two networks and two buffers for each seat, and steps them as it plays. Here the seats
share them, and they learn after each set of hands. Action values are laid out as in `dmc`.
"""

from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class NFSP(Algorithm):
    class Settings(Algorithm.Settings):
        from_weights: ClassVar[dict[str, Any]] = {"epsilon": 0.0, "logit_worth": 0.005}

        anticipation: float = Field(default=0.5, gt=0, le=1)
        """The chance that a seat plays the response in a hand."""
        epsilon: float = Field(default=0.1, ge=0, le=1)
        """The response's chance of a random card, at the start."""
        final_epsilon: float = Field(default=0.0, ge=0, le=1)
        """The same at the end."""
        logit_worth: float = Field(default=0.05, gt=0, le=10)
        """The difference in action value that one unit of logit stands for."""
        replay: int = Field(default=50_000, ge=1, le=1_000_000)
        """The decisions that the response learns from, at about 1 kB each in every worker."""
        reservoir: int = Field(default=100_000, ge=1, le=2_000_000)
        """The decisions that the agent learns from, at about 0.6 kB each in every worker."""
        target_every: int = Field(default=1, ge=1)
        """The updates between copies of the response to its target network."""

    def begin(self) -> None:
        self.response, self.target = self.network.copy(), self.network.copy()
        self.replay = self.buffer(self.settings.replay)
        self.reservoir = self.buffer(self.settings.reservoir, reservoir=True)

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        """A seat plays the response, ε-greedily, for a whole hand, or else the average."""
        responds, settings = turns.coin < self.settings.anticipation, self.settings
        logits, values = self.network.predict(turns, where=~responds)
        scores, best_values = self.response.predict(turns, where=responds)
        epsilon, mask = self.schedule(settings.epsilon, settings.final_epsilon), turns.mask()
        greedy = torch.zeros_like(scores).scatter(1, scores.argmax(1, keepdim=True), 1 - epsilon)
        chances = greedy + epsilon * mask / mask.sum(1, keepdim=True)
        logits = torch.where(responds[:, None], (chances + 1e-30).log(), logits)
        return logits, {"responds": responds, "values": torch.where(responds, best_values, values)}

    def learn(self, decisions: Decisions) -> None:
        settings, following = self.settings, decisions.following()
        later = decisions[following]
        self.replay.add(
            decisions.only("cards", "rewards").add(
                goes_on=following >= 0, next_views=later.views, next_choices=later.choices
            )
        )
        self.reservoir.add(decisions[decisions.responds].only("cards", "values"))
        size = len(decisions) // settings.minibatches + 1
        for _ in range(settings.epochs * settings.minibatches):
            batch = self.replay.draw(size, self.random)
            _, best = self.target.predict(
                Decisions(views=batch.next_views, choices=batch.next_choices)
            )
            batch = batch.add(returns=batch.rewards + batch.goes_on * best)
            self.step(self.response_loss, batch, self.response)
            self.step(self.loss, self.reservoir.draw(size // 2 + 1, self.random))
        if (self.updates + 1) % settings.target_every == 0:
            self.target.follow(self.response)

    def response_loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, values = self.response(batch)
        gaps = logits.amax(1) - logits.gather(1, batch.cards[:, None])[:, 0]
        value_loss = (values - self.settings.logit_worth * gaps - batch.returns).square()
        return value_loss, {"value_loss": value_loss}

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        """The agent takes the response's values too, which its hints and its look-ahead need."""
        logits, values = self.network(batch)
        imitation_loss = -logits.log_softmax(1).gather(1, batch.cards[:, None])[:, 0]
        return imitation_loss + (values - batch.values).square(), {"imitation_loss": imitation_loss}
