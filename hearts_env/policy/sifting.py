"""Deals that fit a view: drawn from the network's guess, and sifted by the plays they explain."""

import numpy as np

from ..core.bits import count, lowest
from ..core.dealing import start_hand
from ..core.knowledge import see
from ..core.layout import PASSING, TABLE, VIEW, Doubles, Ints, Rows
from ..core.moves import make_move
from ..rules.options import MAX_SEATS
from . import kernel
from .beliefs import draw_deals, guessed_logits
from .choosing import candidates_of
from .networks.base import Predictor
from .others import Others

_DISCOUNT = 0.7  # No model of the other seats is right, so its evidence counts for less.
_KINSHIP = 0.7  # What one seat's plays say of another's style, against that one's own.


def likely_deals(
    network: Predictor, others: Others, views: Rows, seeds: Ints, numbers: Ints, draws: int
) -> tuple[Rows, Doubles]:
    """Tables `[view, number]`, kept out of `draws` times as many, and each of their seats' style.

    They follow from the seeds.
    """
    drawn, guesses = np.zeros((len(views), draws * len(numbers)), TABLE), network.guess(views)
    spread = (draws * numbers[:, None] + np.arange(draws)).ravel()
    draw_deals(views, guesses, seeds, spread, drawn)
    fits = log_likelihoods(others, drawn.ravel(), views["seat"].repeat(len(spread)), network.alike)
    evidence = np.logaddexp.reduce(fits, axis=2).sum(axis=1).reshape(drawn.shape)
    weights = _DISCOUNT * evidence
    if others.overlap:
        weights -= others.overlap * guessed_logits(views, guesses, drawn)
    # With Gumbel noise, the best few are a weighted draw without replacement.
    luck = -np.log(-np.log((drawn["deal_key"] % 2**30 + 0.5) / 2**30))
    kept = np.sort(np.argsort(weights + luck)[:, -len(numbers) :])
    kept += len(spread) * np.arange(len(views))[:, None]
    return drawn.take(kept), _style_shares(fits[kept]) @ np.array(others.styles)


def log_likelihoods(others: Others, tables: Rows, viewers: Ints, alike: int) -> Doubles:
    """`[table, seat, style]`: how likely each seat but the viewer was to make its latest plays."""
    by_chance, views = np.zeros((len(tables), MAX_SEATS)), np.empty(len(tables), VIEW)
    fits = np.zeros((len(tables), MAX_SEATS, len(others.styles)))
    replays = tables.take(np.arange(len(tables)))
    _take_back(replays, others.tricks)
    while (found := _next_plays(replays, tables, viewers, alike, views, by_chance)).size:
        which, choices, cards, legal = found
        seen = views[: len(which)]
        over_random = others.chances(seen, choices, cards) * legal[:, None]
        fits[which, seen["seat"]] += np.log((1 - others.slips) * over_random + others.slips)
    return fits + by_chance[..., None]


def _style_shares(fits: Doubles) -> Doubles:
    """The last two axes are seats and styles. Players at one table tend to be of a kind."""
    pooled = (1 - _KINSHIP) * fits + _KINSHIP * fits.sum(axis=-2, keepdims=True)
    return np.exp(pooled - np.logaddexp.reduce(pooled, axis=-1, keepdims=True))


@kernel
def _take_back(tables: Rows, tricks: int) -> None:
    """Take back as many plays as make so many tricks, but no passes."""
    for table in tables:
        if table.board.phase == PASSING:
            continue
        passed, cards = table.passed.copy(), table.board.play_cards.copy()
        kept = max(0, table.board.play_count - tricks * table.rules.players)
        start_hand(table)
        while table.board.phase == PASSING:
            make_move(table, lowest(passed[table.board.turn] & table.hands[table.board.turn]))
        for card in cards[:kept]:
            make_move(table, np.int64(card))  # type: ignore[arg-type]


@kernel
def _next_plays(
    replays: Rows, tables: Rows, viewers: Ints, alike: int, views: Rows, fits: Doubles
) -> Ints:
    """Replay each table up to and including the next real choice of a seat other than its viewer.

    Fills `views` with what those seats saw, and returns four rows: the tables, the candidates, the
    cards played, and how many were legal. Each play adds its log-probability by chance to
    `fits[table, seat]`.
    """
    found, waiting = np.empty((4, len(tables)), np.int64), 0
    for index in range(len(tables)):
        replay, board, view = replays[index], tables[index].board, views[waiting]
        while replay.board.play_count < board.play_count:
            card = np.int64(board.play_cards[replay.board.play_count])
            see(replay, replay.board.turn, view)
            make_move(replay, card)  # type: ignore[arg-type]
            if view.seat != viewers[index]:
                fits[index, view.seat] -= np.log(count(view.legal))
                choices = candidates_of(view, alike)
                if count(choices) > 1:
                    found[0, waiting], found[1, waiting] = index, choices
                    found[2, waiting], found[3, waiting] = card, count(view.legal)
                    waiting += 1
                    break
    return found[:, :waiting].copy()
