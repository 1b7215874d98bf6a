"""An algorithm of your own: REINFORCE, with a baseline that it keeps from update to update.

hearts train quick algorithm=examples/reinforce.py:Reinforce reinforce.entropy=0.02
"""

from pydantic import Field
from torch import Tensor

from training import Algorithm, Decisions


class Reinforce(Algorithm):
    class Settings(Algorithm.Settings):
        """The config's section `reinforce`, which also has the keys that all algorithms share."""

        entropy: float = Field(default=0.05, ge=0)
        """The entropy bonus."""

    def begin(self) -> None:
        self.baseline = 0.0  # Like any attribute, it is saved and resumed.

    def learn(self, decisions: Decisions) -> None:
        returns = decisions.lambda_returns(decisions.values, 1.0)
        for batch in self.minibatches(decisions.add(advantages=returns - self.baseline)):
            self.step(self.loss, batch)
        if len(decisions):
            self.baseline += 0.1 * (returns.mean() - self.baseline)
        self.log(baseline=self.baseline)

    def loss(self, batch: Decisions) -> tuple[Tensor, dict[str, Tensor]]:
        """A loss for each decision, and figures for the metrics."""
        logits, _ = self.network(batch)
        log_chances = logits.log_softmax(1)
        played = log_chances.gather(1, batch.cards[:, None])[:, 0]
        entropy = -(log_chances.exp() * log_chances).sum(1)
        return -played * batch.advantages - self.settings.entropy * entropy, {"entropy": entropy}
