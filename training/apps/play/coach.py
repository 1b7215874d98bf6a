"""A checkpoint as a coach: what each choice costs, and where it thinks the hidden cards are."""

from copy import copy

import numpy as np

from hearts_env import SeatView, card_name
from hearts_env.agents.names import Entrant, resolve

from ...policy.agent import CheckpointAgent
from ...policy.pricing import Price, prices
from .scenes import Json, named

DEALS = 64
SMALLEST_MISTAKE = 0.1  # In points.


class Coach:
    """The agent itself if it is a checkpoint, and otherwise `pretrained`."""

    def __init__(self, agent: Entrant, deals: int = DEALS, seed: int = 0) -> None:
        self.entrant = agent if isinstance(agent.agent, CheckpointAgent) else resolve("pretrained")
        self.deals, self._seed = deals, seed

    def without_lookahead(self) -> Entrant:
        """Its network alone, whose opinion of a move takes no time."""
        if not self.entrant.agent.lookahead:
            return self.entrant
        agent = copy(self.entrant.agent)
        agent.lookahead = 0
        return Entrant(f"the network of {self.entrant.name}", agent)

    def prices(self, view: SeatView) -> dict[int, Price]:
        """The price of each legal card, the cheapest first."""
        choices = prices(view, self.entrant.agent, deals=self.deals, seed=self._seed)
        return {card: price for price in choices for card in price.cards}

    def beliefs(self, view: SeatView) -> list[list[int]]:
        """For each place after the seat's own, each card's chance in percent.

        Only a certainty becomes 0 or 100.
        """
        chances = self.entrant.agent.beliefs(view)[1 : view.rules.players]
        percent = np.clip(np.rint(100 * chances), chances > 0, 99 + (chances > 1 - 1e-6))
        return percent.astype(int).tolist()


def price_to_json(price: Price) -> Json:
    return {"cost": round(price.cost, 2), "error": round(price.error, 2)}


def mistake(view: SeatView, priced: dict[int, Price], card: int) -> Json | None:
    """None unless the whole interval of the card's cost lies above zero."""
    price, best = priced[card], next(iter(priced.values()))
    if price.cost <= max(price.error, SMALLEST_MISTAKE):
        return None
    return {
        "trick": None if view.passing else len(view.plays) // view.rules.players + 1,
        "card": card_name(card),
        "better": named(best.cards),
        **price_to_json(price),
    }
