"""Regularised Nash dynamics, as in DeepNash (Perolat and others, arXiv 2206.15378).

1. Each card's reward is lowered by eta × log(policy / anchor), for a frozen anchor policy.
2. Neural replicator dynamics (NeuRD) move the policy towards that game's equilibrium.
3. Every so often the anchor becomes the policy that has been reached.

The paper's game has two players, each of whom gains the other's penalty. Here a seat only pays its
own. The hands are fresh, so λ-returns stand in for V-trace. The anchor changes at once and is not
blended in. The agent is the network that learns, not the target, and its policy is not rounded.
"""

from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class RNaD(Algorithm):
    class Settings(Algorithm.Settings):
        eta: float = Field(default=0.02, ge=0, le=10)
        """The pull towards the anchor policy."""
        anchor_every: int = Field(default=3, ge=1)
        """The updates between changes of the anchor."""
        averaging: float = Field(default=0.7, gt=0, le=1)
        """How far the target network moves towards the agent in each update."""
        logit_limit: float = Field(default=2.0, gt=0)
        """A logit is pushed no further than this from their mean."""
        advantage_limit: float = Field(default=10_000.0, gt=0)
        """An advantage is clipped to this."""
        gae_lambda: float = Field(default=0.55, ge=0, le=1)
        """The λ of the returns."""
        value_weight: float = Field(default=1.0, ge=0, le=100)
        """The weight of the value loss."""

    def begin(self) -> None:
        self.target, self.anchor = self.network.copy(), self.network.copy()

    def explore(self, turns: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        logits, _ = self.network.predict(turns)
        return logits, {"old_logits": logits}

    def learn(self, decisions: Decisions) -> None:
        settings, cards = self.settings, decisions.cards[:, None]
        anchors = self.anchor.predict(decisions)[0].log_softmax(1)
        penalties = (
            settings.eta * (decisions.old_logits.log_softmax(1) - anchors) * decisions.mask()
        )
        values, own = self.target.predict(decisions)[1], penalties.gather(1, cards)[:, 0]
        returns = decisions.add(rewards=decisions.rewards - own).lambda_returns(
            values, settings.gae_lambda
        )
        # Every card's worth beyond the value. Its penalty is known. What follows is seen only for
        # the card that was played, and counts for more the rarer that card is.
        seen = (returns + own - values) / decisions.log_chances.exp()
        worths = (-penalties).scatter_add(1, cards, seen[:, None])
        for batch in self.minibatches(decisions.add(returns=returns, worths=worths)):
            self.step(self.loss, batch)
        self.target.follow(self.network, settings.averaging)
        if (self.updates + 1) % settings.anchor_every == 0:
            self.anchor.follow(self.target)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        settings, (logits, values), mask = self.settings, self.network(batch), batch.mask()
        chances, count = logits.detach().softmax(1), mask.sum(1, keepdim=True)
        advantages = batch.worths - (chances * batch.worths).sum(1, keepdim=True)
        advantages = advantages.clamp(-settings.advantage_limit, settings.advantage_limit)
        centred = (logits - (logits * mask).sum(1, keepdim=True) / count) * mask

        # NeuRD pushes each logit by its advantage, however unlikely its card, up to a limit.
        free = centred.detach() * advantages.sign() < settings.logit_limit
        policy_loss = -(centred * advantages * free).sum(1)
        value_loss = (values - batch.returns).square()
        return policy_loss + settings.value_weight * value_loss, {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": -(chances * logits.log_softmax(1)).sum(1),
        }
