"""How well a run plays as it learns."""

from collections.abc import Mapping

from hearts_env.agents.names import Entrant

from ..evaluation import evaluate
from ..policy.agent import NetworkAgent
from ..selfplay.learner import Learner
from .job import Job

_FIRST_MONITORED_UPDATE = 10


class ProgressMonitor:
    """The margin over a fixed opponent, on deals that neither training nor evaluation uses."""

    def __init__(self, job: Job) -> None:
        self._settings, self._rules = job.config.monitor, job.config.rules[0]
        self._opponent = job.entrant(self._settings.against)

    def due(self, updates: int, last: bool) -> bool:
        settings = self._settings
        scheduled = updates % settings.every_updates == 0 or updates == _FIRST_MONITORED_UPDATE
        return (settings.deals > 0 or settings.exact) and (scheduled or last)

    def rehearse(self, learner: Learner) -> None:
        if self._settings.deals:
            self._margin(learner, deals=2)

    def measure(self, learner: Learner) -> dict[str, float]:
        return self._margin(learner, self._settings.deals) if self._settings.deals else {}

    def summary(self, figures: Mapping[str, float]) -> str:
        if "exploitability" in figures:
            return f", exploitability {figures['exploitability']:.3f}"
        return f", {figures['margin']:+.2f} over {self._settings.against}"

    def _margin(self, learner: Learner, deals: int) -> dict[str, float]:
        result = evaluate(
            Entrant("learner", NetworkAgent(learner.model.working.eval())),
            self._opponent,
            rules=self._rules,
            deals=deals,
            seats=self._settings.seats,
            purpose="monitoring",
        )
        return {"margin": result.margin, "margin_low": result.low, "margin_high": result.high}
