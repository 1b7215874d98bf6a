"""Deals are uniform, unrelated to their neighbours, and a pure function of where they belong."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chi2, chisquare

from hearts_env import Batch, Game, Rules

from .support import play_randomly, rng_for

# The seeds are fixed, so a test either always passes or always fails.
ALPHA = 1e-4


def owners(batch):
    """`[table, card]`: the seat that was dealt the card, or the number of seats if none was."""
    players = batch.rules(0).players
    owner = np.full((len(batch), 52), players)
    for seat in range(players):
        owner[batch.views(seat)._rows["dealt"][:, None] >> np.arange(52) & 1 == 1] = seat
    return owner


def uniformity(owner, rules):
    """The p-value of a chi-squared test of card by seat."""
    owner = np.delete(owner, rules.removed, axis=1)
    deals, cards = owner.shape
    sizes = [rules.hand_size] * rules.players + [cards % rules.players][: cards % rules.players]
    observed = np.array([(owner == holder).sum(axis=0) for holder in range(len(sizes))])
    expected = deals * np.array(sizes)[:, None] / cards
    # Each hand has a fixed size, which scales the statistic by cards / (cards - 1).
    statistic = ((observed - expected) ** 2 / expected).sum() * (cards - 1) / cards
    return chi2.sf(statistic, (cards - 1) * (len(sizes) - 1))


def independence(one, other):
    """The p-value that a card's seat in one four-player deal says nothing of it in the other."""
    joint = np.bincount((4 * one + other).ravel(), minlength=16)
    statistic = chisquare(joint).statistic * 51 / 52
    return chi2.sf(statistic, 9)


@pytest.mark.parametrize("extras", ["remove", "aside"])
@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_every_card_is_equally_likely_in_every_seat(players, extras):
    rules = Rules(players=players, extras=extras)
    owner = owners(Batch(rules, 40_000, seed=players))
    assert (owner[:, list(rules.removed)] == players).all()
    assert ALPHA < uniformity(owner, rules) < 1 - ALPHA


def test_pairs_of_cards_share_a_hand_as_often_as_they_should():
    owner, chance = owners(Batch(tables=20_000, seed=0)), 12 / 51
    held = [(owner == seat).astype(np.float32) for seat in range(4)]
    together = sum(cards.T @ cards for cards in held)[np.triu_indices(52, 1)]
    deviations = (together - 20_000 * chance) / np.sqrt(20_000 * chance * (1 - chance))
    assert np.abs(deviations).max() < 5 and 0.9 < deviations.std() < 1.1


def test_the_statistics_notice_a_small_bias():
    owner, other = owners(Batch(tables=40_000, seed=0)), owners(Batch(tables=40_000, seed=1))
    other[:200] = owner[:200]
    assert independence(owner, other) < ALPHA
    owner[:400] = owner[0]
    assert uniformity(owner, Rules()) < ALPHA


def test_neighbouring_tables_seeds_episodes_purposes_and_hands_are_unrelated():
    batch = Batch("olsen", 5_000, seed=7)
    first = owners(batch)
    while not batch.scores.any():
        batch.step(batch.masks().argmax(axis=1))
    next_hand = owners(batch)
    batch.reset()
    next_episode, next_seed = owners(batch), owners(Batch("olsen", 5_000, seed=8))
    evaluation = owners(Batch("olsen", 5_000, seed=7, purpose="evaluation"))

    assert independence(first[1:], first[:-1]) > ALPHA
    for other in (next_hand, next_episode, next_seed, evaluation):
        # Shifted too, in case seed + 1 at one table were the seed at the next.
        for shift in (-1, 0, 1):
            assert independence(first, np.roll(other, shift, axis=0)) > ALPHA
    every = np.concatenate([first, next_hand, next_episode, next_seed, evaluation])
    assert len({deal.tobytes() for deal in every}) == len(every)


def test_the_first_deals_of_consecutive_seeds_are_uniform_and_unrelated():
    owner = np.zeros((2_000, 52), int)
    for seed in range(len(owner)):
        for seat, cards in enumerate(Game(seed=seed).record().hands[0].deal):
            owner[seed, list(cards)] = seat
    assert uniformity(owner, Rules()) > ALPHA and independence(owner[1:], owner[:-1]) > ALPHA


def test_a_single_hand_draws_its_pass_evenly_from_the_cycle():
    views = Batch(Rules(pass_cycle=[1, 1, 2, 0]), 4_000, seed=0, episode="hand").views()
    counts = Counter(view.pass_offset for view in views)
    assert chisquare([counts[1], counts[2], counts[0]], [2_000, 1_000, 1_000]).pvalue > ALPHA


def test_deals_do_not_depend_on_the_play_or_on_the_batch_size():
    one, other = (play_randomly(Game("olsen", seed=3), rng_for(key)) for key in "ab")
    assert [hand.deal for hand in one.history] == [hand.deal for hand in other.history]
    assert one.history != other.history
    assert (owners(Batch(tables=3, seed=3)) == owners(Batch(tables=50, seed=3))[:3]).all()


def test_games_without_a_seed_differ():
    assert Game().record() != Game().record()
