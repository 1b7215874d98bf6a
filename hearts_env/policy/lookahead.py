"""Trying cards on guessed deals, against a model of the other seats. It reads only views."""

from dataclasses import dataclass

import numpy as np

from ..core.layout import CALLER, PASSING, VIEW, Doubles, Floats, Ints, Rows
from ..core.stepping import make_moves
from ..game.views import Views, rows_of
from ..rules.options import MAX_SEATS
from .choosing import best_cards, cards_to_play, next_decisions
from .networks.base import Predictor
from .others import Others
from .sifting import likely_deals
from .values import hand_values, in_mid_match, match_values

MAX_DEALS = 100_000
_TABLES_AT_ONCE = 8192
_FIRST_DEALS, _TRUSTED_DEALS = 16, 64
_LEAST_PASS_CHANCE, _PASS_SHARE = 0.03, 4  # A pass costs most and gains least.
_FADING = 1.6  # How quickly the hope of overtaking falls, for each standard error behind.
_MATCH_SIMULATIONS = 32


@dataclass(frozen=True)
class Lookahead:
    """docs/lookahead.md describes the method and these settings."""

    network: Predictor
    others: Others
    plays_for_match: bool = False
    passes: bool = True  # Whether it looks ahead in the pass too.
    trust: float = 0.85  # λ: the weight of what follows each later turn, against its value there.
    depth: int = 5  # The seat's later turns that are played, at most.
    anchor: float = 0.08  # What one unit of logit is worth, in values, against one deal's evidence.
    most_cards: int = 3
    least_chance: float = 0.005  # Cards that the policy finds less likely are not tried.
    draws: int = 6  # Deals drawn for each one that is kept.
    doubt: float = 2.0  # A card this many standard errors behind is tried no more.
    toll: float = 0.0  # And so is one of which a further deal promises less than this, in values.

    def choose(self, views: Views, choices: Ints, deals: int, seeds: Ints) -> Ints:
        """Each view's best candidate after at most `deals` deals, in rounds of doubling size."""
        logits, _ = self.network.predict(rows_of(views), choices)
        chances, passing = _softmax(logits), rows_of(views)["board"]["phase"] == PASSING
        least = np.where(passing, _LEAST_PASS_CHANCE, self.least_chance)
        open_ = chances >= np.maximum(np.sort(chances)[:, -self.most_cards], least)[:, None]
        best, tried = best_cards(logits, choices), 0
        returns = np.zeros((open_.sum(), 0), np.float32)  # A row for each open card.
        while tried < deals:
            going = open_.sum(axis=1) > 1
            if not self.passes or tried * _PASS_SHARE >= deals:
                going &= ~passing
            if not going.any():
                break
            which, (owners, cards) = np.flatnonzero(going), np.nonzero(open_[going])
            numbers = np.arange(tried, min(deals, max(2 * tried, _FIRST_DEALS)))
            found = self.returns(views[which], owners, cards, numbers, seeds[which])
            returns = np.hstack([returns[going[np.nonzero(open_)[0]]], found])
            tried, open_[~going] = returns.shape[1], False
            merits = np.full((len(which), 52), -np.inf)
            opinions = logits[which[owners], cards]
            merits[owners, cards] = self.merits(returns.mean(axis=1), opinions, tried)
            best[which] = merits.argmax(axis=1)
            # What all cards share on a deal is luck, and would hide their differences.
            variances = np.zeros_like(merits)
            leaders = returns[cards == best[which][owners]]
            variances[owners, cards] = (returns - leaders[owners]).var(axis=1)
            # A few deals often miss a rare large swing, so half is taken from the widest spread.
            errors = np.sqrt((variances + variances.max(axis=1, keepdims=True)) / (2 * tried))
            behind = merits.max(axis=1, keepdims=True) - merits
            hopes = errors * np.exp(-_FADING * behind / (errors + 1e-9))
            open_[which] = (behind <= self.doubt * errors) & (hopes >= self.toll * tried)
            returns = returns[open_[which][owners, cards]]
        return best

    def merits(self, means: np.ndarray, logits: Floats, deals: int) -> Floats:
        """More deals make the policy's opinion count less, until the guess is what errs most."""
        return means + self.anchor / np.sqrt(min(deals, _TRUSTED_DEALS)) * logits

    def returns(self, views: Views, owners: Ints, cards: Ints, deals: Ints, seeds: Ints) -> Floats:
        """`[try, deal]`: what `cards[try]` earns the seat of `views[owners[try]]`, as a value.

        `owners` rise. A view's cards share its deals, which follow from its seed and `deals`.
        """
        returns, rows = np.empty((len(cards), len(deals)), np.float32), rows_of(views)
        group = max(1, _TABLES_AT_ONCE // (len(deals) * max(self.draws, np.bincount(owners).max())))
        for first in range(0, len(views), group):
            own, tries = (
                slice(first, first + group),
                slice(*owners.searchsorted([first, first + group])),
            )
            for part in np.array_split(np.arange(len(deals)), -(-len(deals) // 1024)):
                drawn, styles = likely_deals(
                    self.network, self.others, rows[own], seeds[own], deals[part], self.draws
                )
                mine = owners[tries] - first
                tables, styles = drawn.take(mine, axis=0).ravel(), np.concatenate(styles[mine])
                make_moves(tables, np.arange(len(tables)), cards[tries].repeat(len(part)))
                found = self._play_out(tables, styles, views[own], mine.repeat(len(part)))
                returns[tries, part] = found.reshape(-1, len(part))
        return returns

    def _play_out(self, tables: Rows, styles: Doubles, views: Views, owners: Ints) -> Floats:
        """The λ-return of each table to the seat of `views[owners[table]]`."""
        network, seats = self.network, rows_of(views)["seat"][owners]
        live, seen = np.arange(len(tables)), np.empty(len(tables), VIEW)
        earned, left = np.zeros(len(tables), np.float32), np.ones(len(tables), np.float32)
        turns, seating = np.zeros(len(tables), np.int64), np.full((len(tables), MAX_SEATS), CALLER)
        while True:
            live, movers, choices, seeds = next_decisions(
                tables, live, seating, network.alike, seen
            )
            if not len(live):
                break
            own, rest = np.flatnonzero(movers == seats[live]), np.flatnonzero(movers != seats[live])
            cards, mine, theirs = np.empty(len(live), np.int64), live[own], live[rest]
            if len(rest):
                how = styles[theirs, movers[rest]], seeds[rest]
                cards[rest] = self.others.play(seen.take(rest), choices[rest], *how)
            if len(own):
                logits, values = network.predict(seen.take(own), choices[own])
                cards[own] = best_cards(logits, choices[own])
                # Values are trained only at a seat's own turns, and the pass shows it nothing new.
                judged = seen["board"]["phase"][own] != PASSING
                turns[mine] += judged
                shares = np.where(turns[mine] < self.depth, 1 - self.trust, 1)
                weights = left[mine] * judged * shares
                earned[mine] += weights * values
                left[mine] -= weights
            going = turns[live] < self.depth
            cards = cards_to_play(seen, choices, cards, network.alike)
            live = live[going]
            make_moves(tables, live, cards[going])

        finals = hand_values(tables)
        for index in np.flatnonzero(in_mid_match(rows_of(views)) & self.plays_for_match).tolist():
            which = np.flatnonzero((owners == index) & (left > 0))
            finals[which] = match_values(tables, which, views[index].rules, _MATCH_SIMULATIONS)
        return earned + left * finals[np.arange(len(tables)), seats]


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
