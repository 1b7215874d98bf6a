"""A checkpoint as a coach: what each choice costs, and where it thinks the hidden cards are."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from hearts_env import Game, Rules, SeatView
from hearts_env.agents.names import Entrant, resolve
from hearts_env.agents.trained import CheckpointAgent
from hearts_env.game.rulebook import cards_aside

from ...evaluation.entries import trained_games
from ...evaluation.pricing import Price, cost_against, prices
from .scenes import Json, named, of_usual_length

DEALS = 64
CHECKS = 2  # A mistake is checked on so many times as many deals.
SMALLEST_MISTAKE = 0.2  # In points, at the low end of a cost's interval.


class Coach:
    """The agent itself if it is a checkpoint, and otherwise `pretrained`."""

    def __init__(self, agent: Entrant, rules: Rules, deals: int = DEALS, seed: int = 0) -> None:
        self.entrant = agent if isinstance(agent.agent, CheckpointAgent) else resolve("pretrained")
        self.deals, self._seed, self._game = deals, seed, of_usual_length(rules)

    @property
    def caution(self) -> str | None:
        """If it has not learned the game. A shorter or a longer match is still the same game."""
        if self._game in map(of_usual_length, trained_games(self.entrant)):
            return None
        return (
            f"The coach, {self.entrant.name}, was not trained on {self._game}, "
            "so its advice and its figures may be wrong."
        )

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

    def judge_play(
        self, view: SeatView, card: int, priced: dict[int, Price]
    ) -> tuple[Price, Json | None]:
        """The card's price, checked on fresh deals if it looks dear, and any mistake."""
        own, best = priced[card], next(iter(priced.values()))
        if own.cost <= own.error:
            return own, None
        cost, error = self._check(view, [card], best.cards[:1])
        return replace(own, cost=cost, error=error), mistake(view, [card], best.cards, cost, error)

    def judge_pass(self, view: SeatView, cards: Sequence[int]) -> Json | None:
        """The mistake that a whole pass is against the network's own, if it is one."""
        game, network = Game.sample(view, 0), self.without_lookahead().agent
        for _ in cards:
            game.play(int(network.assess(game.view())[0].argmax()))
        own = sorted(game.view(view.seat).passed)
        if own == sorted(cards):
            return None
        return mistake(view, sorted(cards), own, *self._check(view, sorted(cards), own))

    def beliefs(self, view: SeatView) -> list[list[int]]:
        """Each card's chance in percent: for each place after the seat's own, and for lying aside.

        Only a certainty becomes 0 or 100.
        """
        chances = self.entrant.agent.beliefs(view)
        aside = np.zeros(52)
        if cards_aside(view.rules):
            unplayed = list(set(view.rules.deck) - {card for _, card in view.plays})
            aside[unplayed] = (1 - chances.sum(axis=0)[unplayed]).round(5)
        chances = np.vstack([chances[1:], aside][: 1 + bool(cards_aside(view.rules))])
        percent = np.clip(np.rint(100 * chances), chances > 0, 99 + (chances > 1 - 1e-6))
        return percent.astype(int).tolist()

    def _check(
        self, view: SeatView, cards: Sequence[int], rival: Sequence[int]
    ) -> tuple[float, float]:
        return cost_against(view, cards, rival, self.entrant.agent, CHECKS * self.deals, self._seed)


def price_to_json(cost: float, error: float) -> Json:
    return {"cost": round(cost, 2), "error": round(error, 2)}


def mistake(
    view: SeatView, cards: Sequence[int], better: Sequence[int], cost: float, error: float
) -> Json | None:
    """`better` is a whole pass, or else cards that play alike."""
    if cost - error < SMALLEST_MISTAKE:
        return None
    return {
        "trick": None if view.passing else len(view.plays) // view.rules.players + 1,
        "cards": named(cards),
        "better": named(better),
        **price_to_json(cost, error),
    }
