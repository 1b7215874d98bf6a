"""What an agent would do with a view, what each choice costs, and where the hidden cards may be."""

from dataclasses import replace

import numpy as np

import hearts_env
from hearts_env import Rules, SeatView, card_name
from hearts_env.agents.names import Entrant
from hearts_env.cards import QUEEN_OF_SPADES, SUITS
from hearts_env.core.layout import TABLE
from hearts_env.game.snapshot import row_of
from hearts_env.policy.beliefs import draw_deals

from ..play.coach import DEALS, Coach
from ..play.scenes import Json, named
from ..play.seated import SeatedAgent
from .typed import TypedHand, seat_names

FORMAT = "hearts-advice"
VERSION = 1

_DEALS_FOR_VOIDS = 2_000


class Adviser:
    def __init__(self, entrant: Entrant, rules: Rules, deals: int | None, seed: int) -> None:
        self._entrant, self._deals, self._seed = entrant, deals, seed
        self._coach = Coach(entrant, rules, seed=seed)
        self.caution = self._coach.caution

    def advise(self, hand: TypedHand) -> Json:
        """As `docs/play.md` describes it. It must be the person's turn."""
        view, seated = hand.view(), SeatedAgent(self._entrant, self._seed, "adviser")
        # A pass has the most choices, and each is played out for longest.
        self._coach.deals = self._deals or (DEALS // 2 if view.passing else DEALS)
        prices = dict.fromkeys(self._coach.prices(view).values())
        if self._entrant is self._coach.entrant:
            card, chances = seated.choose(view), [price.probability for price in prices]
        else:
            opinion = seated.advise(view)
            shares = opinion.shares
            card = seated.choose(view) if opinion.graded else max(shares, key=shares.__getitem__)
            chances = [sum(shares[one] for one in price.cards) for price in prices]
        whole_pass = (*hand.passed, card)
        while view.passing and len(whole_pass) < view.rules.pass_count:
            whole_pass += (seated.choose(replace(hand, passed=whole_pass).view()),)
        return {
            "format": FORMAT,
            "version": VERSION,
            "package_version": hearts_env.__version__,
            "agent": self._entrant.name,
            "card": card_name(card),
            "pass": named(whole_pass) if view.passing else None,
            "choices": [
                {
                    "cards": named(price.cards),
                    "probability": min(chance, 1.0),
                    "cost": price.cost,
                    "error": price.error,
                }
                for price, chance in zip(prices, chances, strict=True)
            ],
            "others": self._others(view),
            "priced_by": self._coach.entrant.name,
            "deals": self._coach.deals,
            "seed": self._seed,
            "view": view.to_dict(),
        }

    def _others(self, view: SeatView) -> list[Json]:
        agent, rows = self._coach.entrant.agent, row_of(view).copy()
        # The cards of a suit are not independent, so voids are counted over whole deals.
        tables, numbers = np.zeros((1, _DEALS_FOR_VOIDS), TABLE), np.arange(_DEALS_FOR_VOIDS)
        draw_deals(rows, agent.network.guess(rows), np.zeros(1, np.int64), numbers, tables)
        suits = tables["hands"][0, :, :, None] >> 13 * np.arange(4) & 2**13 - 1
        voids, chances = (suits == 0).mean(axis=0), agent.beliefs(view)
        return [
            {
                "place": place,
                "name": name,
                "queen_of_spades": round(float(chances[place, QUEEN_OF_SPADES]), 6),
                "void": dict(zip(SUITS, voids[place].tolist(), strict=True)),
            }
            for place, name in enumerate(seat_names(view.rules))
            if place
        ]
