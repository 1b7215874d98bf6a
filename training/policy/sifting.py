"""Deals that fit a view: drawn from the network's guess, and sifted by the plays they explain."""

import numpy as np
from numpy.typing import NDArray

from hearts_env.core.layout import TABLE, VIEW, Ints, Rows

from ..kernels.beliefs import draw_deals
from ..kernels.decisions import card_chances
from ..kernels.hindsight import next_plays, take_back
from ..networks.base import Predictor

# Strict inference would collapse against strangers. So any play may have been a random one, the
# evidence is discounted, and no deal becomes more than `draws` times as likely as it was guessed.
_SLIPS, _DISCOUNT = 0.2, 0.7
_TRICKS = 2  # Earlier plays and the passes cost more time than they add to the guess.


def likely_deals(network: Predictor, views: Rows, seeds: Ints, numbers: Ints, draws: int) -> Rows:
    """Tables `[view, number]`, kept out of `draws` times as many. They follow from the seeds."""
    drawn = np.zeros((len(views), draws * len(numbers)), TABLE)
    spread = (draws * numbers[:, None] + np.arange(draws)).ravel()
    draw_deals(views, network.guess(views), seeds, spread, drawn)
    fits = log_likelihoods(network, drawn.ravel(), views["seat"].repeat(len(spread)))
    # With Gumbel noise, the best few are a weighted draw without replacement.
    luck = -np.log(-np.log((drawn["deal_key"] % 2**30 + 0.5) / 2**30))
    kept = np.argsort(_DISCOUNT * fits.reshape(drawn.shape) + luck)[:, -len(numbers) :]
    return drawn.take(np.sort(kept) + len(spread) * np.arange(len(views))[:, None])


def log_likelihoods(network: Predictor, tables: Rows, viewers: Ints) -> NDArray[np.float64]:
    """How likely the network, in all seats but the viewer's, was to make the latest plays."""
    fits, views = np.zeros(len(tables)), np.empty(len(tables), VIEW)
    replays = tables.take(np.arange(len(tables)))
    take_back(replays, _TRICKS)
    while (found := next_plays(replays, tables, viewers, network.alike, views, fits)).size:
        which, choices, cards, legal = found
        seen = views[: len(which)]
        chances = card_chances(seen, choices, network.predict(seen, choices)[0])
        over_random = chances[np.arange(len(which)), cards] * legal
        fits[which] += np.log((1 - _SLIPS) * over_random + _SLIPS)
    return fits
