"""A look-ahead that first judges whether the other seats play as its network does."""

from dataclasses import replace

import numpy as np

from ..core.layout import TABLE, Ints, Rows
from ..game.views import Views, rows_of
from .beliefs import draw_deals
from .lookahead import Lookahead
from .networks.base import Predictor
from .others import Others, strangers
from .sifting import log_likelihoods

# Like the network; hardly like it; and mostly by rules of thumb.
_KINDS = (0.6, 0.0), (0.08, 0.0), (0.08, 1.5)
_DEALS = 16
_VIEWS_AT_ONCE = 512


class Either:
    """docs/lookahead.md gives the reasons for these settings."""

    def __init__(self, network: Predictor, basis: Predictor, plays_for_match: bool) -> None:
        self.network = network
        shared = Lookahead(network, Others(network, slips=0.1), plays_for_match, passes=False)
        shared = replace(shared, most_cards=4, draws=3, doubt=3.0)
        self.among_copies = replace(shared, least_chance=1e-7, anchor=0.03, toll=3e-4)
        model = replace(strangers(basis), firmness=1.0, tricks=4, overlap=0.55)
        self.among_strangers = replace(
            shared, others=model, least_chance=1e-4, anchor=0.05, toll=1e-4
        )

    def choose(self, views: Views, choices: Ints, deals: int, seeds: Ints) -> Ints:
        cards, like = np.empty(len(views), np.int64), np.empty(len(views), bool)
        for first in range(0, len(views), _VIEWS_AT_ONCE):
            part = slice(first, first + _VIEWS_AT_ONCE)
            like[part] = likeness(self.network, rows_of(views)[part], seeds[part]) > 0
        for thinker, which in (self.among_copies, like), (self.among_strangers, ~like):
            if len(own := np.flatnonzero(which)):
                cards[own] = thinker.choose(views[own], choices[own], deals, seeds[own])
        return cards


def likeness(network: Predictor, views: Rows, seeds: Ints) -> np.ndarray:
    """The log-odds that the others' plays in this hand are the network's. It is 0 before any."""
    drawn = np.zeros((len(views), _DEALS), TABLE)
    # Numbers below 0 give other deals than those on which the cards are then tried.
    draw_deals(views, network.guess(views), seeds, -1 - np.arange(_DEALS), drawn)
    judge = Others(network, _KINDS, tricks=52, slips=0.05)
    fits = log_likelihoods(judge, drawn.ravel(), views["seat"].repeat(_DEALS), network.alike)
    by_kind = np.logaddexp.reduce(fits.sum(axis=1).reshape(*drawn.shape, -1), axis=1)
    return -np.log(np.exp(by_kind[:, 1:] - by_kind[:, :1]).mean(axis=1))
