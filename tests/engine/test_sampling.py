"""`Game.sample` fits the view, ignores the true hidden cards, and can draw whatever could be."""

from collections import Counter
from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import chisquare

from hearts_env import Game, Rules

from . import reference
from .reference import DECK
from .support import (
    EVERY_GAME,
    Position,
    assert_view_matches,
    label,
    names,
    play_randomly,
    rng_for,
    rule_options,
    seeded,
)
from .twins import ASIDE, holders, rearranged, twin_pairs

every_game = pytest.mark.parametrize("options", EVERY_GAME, ids=label)


def assert_samples_fit(options, view, samples):
    for seed in range(samples):
        sampled = Game.sample(view, seed)
        assert sampled.view(view.seat) == view
        hand = Position.of(options, sampled.record().hands[-1]).in_reference()
        for seat in hand.seats:
            assert_view_matches(sampled.view(seat), hand)


def sampled_holders(view, seed):
    """Like `twins.holders`, for a sampled game."""
    game = Game.sample(view, seed)
    where = dict.fromkeys(range(52), ASIDE)
    for seat in range(view.rules.players):
        theirs = game.view(seat)
        where.update(dict.fromkeys(theirs.dealt if view.passing else theirs.hand, seat))
    return dict(zip(names(where), where.values(), strict=True))


@every_game
def test_samples_fit_the_view_and_ignore_the_true_cards(options):
    for seat, position, twin in twin_pairs(options, rng_for("sample", options), 6):
        view, twin_view = position.in_engine(seed=1).view(seat), twin.in_engine(seed=2).view(seat)
        assert_samples_fit(options, view, 3)
        assert Game.sample(view, 5).record() == Game.sample(twin_view, 5).record()


@seeded(250)
@given(rule_options(), st.sampled_from(["shuffled", "penalties"]), st.integers(0, 2**32))
def test_samples_fit_the_view_under_any_rules(options, shape, seed):
    try:
        reference.options(**options)
    except reference.RefusedError:
        assume(False)
    rng = rng_for(options, seed)
    game = Position.at_random(options, rng, shape=shape).in_engine()
    assert_samples_fit(options, game.view(rng.randrange(game.rules.players)), 2)


@every_game
def test_every_holder_that_some_twin_shows_is_reached(options):
    for seat, position, twin in twin_pairs(options, rng_for("reach", options), 4):
        view = position.in_engine().view(seat)
        wanted = {
            pair
            for known in (position, twin)
            for pair in holders(known.in_reference(), seat).items()
        }
        for seed in range(3000):
            wanted -= set(sampled_holders(view, seed).items())
            if not wanted:
                break
        assert not wanted


@every_game
def test_late_in_a_hand_the_samples_are_exactly_the_possible_layouts(options):
    rng = rng_for("late", options)
    position = Position.at_random(options, rng, plays_left=3 if options.get("players") == 6 else 5)
    hand = position.in_reference()
    seat, where = hand.turn, holders(hand, hand.turn)
    layouts = sorted(set(permutations(where.values())), key=str)
    possible = {
        layout
        for layout in layouts
        if rearranged(position, hand, seat, dict(zip(where, layout, strict=True)), rng)
    }
    view, drawn = position.in_engine().view(seat), set()
    for seed in range(40 * len(possible)):
        sample = sampled_holders(view, seed)
        drawn.add(tuple(sample[card] for card in where))
    assert drawn == possible


def test_a_penalty_card_as_the_first_lead_does_not_hide_the_leaders_worthless_hearts():
    """Holding no safe club, seat 0 may lead the queen, whatever its hearts are worth."""
    hearts = [card for card in DECK if card[1] == "H"]
    options = {
        "pass_count": 0,
        "opening_lead": "any",
        "lead_hearts_over_queen": True,
        "card_points": {"2C": 1} | dict.fromkeys(hearts[:5], 0),
    }
    first = ["2C", "QS", *hearts[:11]]
    rest = [card for card in DECK if card not in first]
    position = Position(options, [first, rest[0::3], rest[1::3], rest[2::3]], 0, ["QS"])
    view = position.in_engine().view(1)
    assert_samples_fit(options, view, 5)
    assert any(sampled_holders(view, seed)["2H"] == 0 for seed in range(50))


def test_before_any_card_is_seen_the_draw_is_uniform():
    view = Game(Rules(players=5, extras="aside"), seed=0).view()
    counts = Counter(pair for seed in range(2000) for pair in sampled_holders(view, seed).items())
    for card in set(DECK) - set(names(view.hand)):
        observed = [counts[card, holder] for holder in (1, 2, 3, 4, ASIDE)]
        assert chisquare(observed, [2000 * n / 42 for n in (10, 10, 10, 10, 2)]).pvalue > 1e-5


@pytest.mark.parametrize("moves", [100, None], ids=["second hand", "game over"])
def test_a_sample_keeps_the_match_and_can_be_played_out(moves):
    rng = rng_for("match")
    game = play_randomly(Game("omnibus", seed=3), rng, moves)
    sampled = Game.sample(game.view(2), 1)
    assert sampled.view(2) == game.view(2) and sampled.over == game.over
    assert sampled.scores == game.scores != (0, 0, 0, 0)
    assert max(play_randomly(sampled, rng).scores) >= 100


def test_the_seed_alone_decides_the_sample():
    view = Game(seed=0).view()
    records = [Game.sample(view, seed).record() for seed in (1, 1, 2, None, None)]
    assert records[0] == records[1] and len(set(records)) == 4
