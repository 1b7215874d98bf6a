"""An agent in one seat: the card that it chooses, and what it thinks of the others."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass

from hearts_env import AgentError, SeatView, Views, card_name
from hearts_env.agents.base import BatchedAgent
from hearts_env.agents.names import Entrant
from hearts_env.cards import checked_card
from hearts_env.core.chance import root_key
from hearts_env.explain import why_illegal

from .scenes import Json


@dataclass(frozen=True)
class Advice:
    """`shares` has each legal card's probability. An agent that gives none puts 1 on its choice."""

    shares: dict[int, float]
    graded: bool
    value: float | None = None

    def to_json(self) -> Json:
        ranked = sorted(self.shares.items(), key=lambda item: -item[1])
        return {
            "shares": {card_name(card): round(share, 4) for card, share in ranked},
            "graded": self.graded,
            "value": None if self.value is None else round(self.value, 2),
        }


class Bot:
    """Asks an agent about one seat's views, and blames it for whatever goes wrong."""

    def __init__(self, entrant: Entrant, seed: int, role: str) -> None:
        self._entrant = entrant
        # Hashed, so that an agent cannot work out the deals from its seed.
        self._seed = root_key(seed, role) & 0x7FFFFFFF
        with self._running():
            self._agent = entrant.make() if entrant.make else entrant.agent
            if hasattr(self._agent, "reset"):
                self._agent.reset(self._seed)

    def choose(self, view: SeatView) -> int:
        with self._running():
            if isinstance(self._agent, BatchedAgent):
                # A seed for each position: asking for a hint then changes nobody's play.
                position = f"{view.hand_number} {len(view.passed)} {len(view.plays)}"
                seed = abs(root_key(self._seed, position))
                choice = self._agent.act_batch(Views.of(view), [seed])[0]
            else:
                choice = self._agent.act(view)
        try:
            card = checked_card(choice)
        except (TypeError, ValueError) as error:
            raise AgentError(self._entrant.name, f"chose no card: {error}") from None
        if card not in view.legal:
            reason = f"chose an illegal card: {why_illegal(view, card)}"
            raise AgentError(self._entrant.name, reason)
        return card

    def advise(self, view: SeatView) -> Advice:
        if not hasattr(self._agent, "assess"):
            choice = self.choose(view)
            return Advice({card: float(card == choice) for card in view.legal}, graded=False)
        with self._running():
            probabilities, value = self._agent.assess(view)
            shares = {card: float(probabilities[card]) for card in view.legal}
            value = None if value is None else float(value)
        if not all(map(math.isfinite, (*shares.values(), value or 0))):
            raise AgentError(self._entrant.name, "gave a probability or value that is not finite")
        return Advice(shares, graded=True, value=value)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (Exception, SystemExit) as error:
            raise AgentError(self._entrant.name, f"raised {error!r}") from error
