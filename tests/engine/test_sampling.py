"""`Game.sample` fits the view, ignores the true hidden cards, and draws exactly."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import chisquare

from hearts_env import Batch, Game, Rules, Views, load_agent
from hearts_env.core.sharing import holding_chances, share_out
from hearts_env.game.views import rows_of

from . import reference
from .reference import DECK
from .support import (
    EVERY_GAME,
    NUMBER,
    Position,
    assert_view_matches,
    label,
    names,
    play_randomly,
    random_deck,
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
@given(
    rule_options() | rule_options(most_cards=30),
    st.sampled_from(["shuffled", "penalties"]),
    st.integers(0, 2**32),
)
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


def arrangements(places):
    """Every distinct order of `places`."""
    if not places:
        yield ()
    for first in dict.fromkeys(places):
        rest = list(places)
        rest.remove(first)
        yield from ((first, *others) for others in arrangements(rest))


def assert_exact(position, seat, rng):
    """Against every layout of the hidden cards that the reference accepts. Returns how many."""
    hand, view = position.in_reference(), position.in_engine().view(seat)
    where, players = holders(hand, seat), view.rules.players
    layouts = [
        [seat if holder == ASIDE else holder for holder in layout]
        for layout in arrangements(list(where.values()))
        if rearranged(position, hand, seat, dict(zip(where, layout, strict=True)), rng)
    ]
    layouts, cards = np.array(layouts, int), np.array([NUMBER[card] for card in where], int)
    held = np.stack([((layouts == holder) << cards).sum(axis=1) for holder in range(players)], 1)
    number_of = {tuple(deal): number for number, deal in enumerate(held.tolist())}
    row, guess = rows_of(Views.of(view))[0], np.random.default_rng(0).uniform(0.5, 2, (players, 52))

    for weights, given_as in ((guess, guess), (np.ones_like(guess), guess[:0])):
        chances = weights[layouts, cards].prod(axis=1)
        chances /= chances.sum()
        wanted = np.zeros((players, 52))
        np.add.at(wanted, (layouts, cards), chances[:, None])
        assert np.allclose(holding_chances(row, weights), wanted, rtol=0, atol=1e-12)
        keys = np.arange(2000 + int(10 / chances.min())) + rng.randrange(2**60)
        drawn = [number_of[tuple(deal)] for deal in share_out(row, given_as, keys).tolist()]
        counts = np.bincount(drawn, minlength=len(layouts))
        assert len(layouts) == 1 or chisquare(counts, chances * len(keys)).pvalue > 1e-6
    return len(layouts)


@every_game
def test_late_in_a_hand_each_layout_has_exactly_its_chance(options):
    rng = rng_for("late", options)
    position = Position.at_random(options, rng, plays_left=3 if options.get("players") == 6 else 6)
    assert_exact(position, position.in_reference().turn, rng)


def test_at_any_point_under_any_rules_each_layout_has_exactly_its_chance():
    rng, seen = rng_for("exact"), Counter()
    for _ in range(400):
        players = rng.choice([3, 3, 4])
        deck = random_deck(rng, rng.randint(7, 10))
        options = {"players": players, "deck": " ".join(deck), "extras": "aside", "rounds": 1}
        options |= {"pass_count": rng.randrange(2), "card_points": {rng.choice(deck): 1}}
        options["opening_lead"] = rng.choice(["lowest_club", "any_club", "any"])
        for flag in ("first_trick_safe", "must_break_hearts", "lead_hearts_over_queen"):
            options[flag] = rng.random() < 0.6
        at_the_first_lead = len(deck) // players * players - rng.randrange(2)
        try:
            position = Position.at_random(options, rng, rng.choice([None, None, at_the_first_lead]))
        except reference.RefusedError:
            continue
        hand, seat = position.in_reference(), rng.randrange(players)
        where = holders(hand, seat)
        orders = len(list(islice(arrangements(list(where.values())), 201)))
        if orders <= 200 and 1 < assert_exact(position, seat, rng) < orders:
            seen["a pass"] += hand.pass_offset != 0
            seen["a safe first trick"] += hand.rules.first_trick_safe and len(hand.plays) > 1
            seen["a hidden first club"] += ASIDE in where.values() and hand.lowest_club in where
    assert len(seen) == 3 and min(seen.values()) >= 10, seen


@pytest.mark.parametrize(
    ("options", "deal", "moves", "layouts"),
    [
        # Seat 0 led an unbroken heart, so it has no spade, or none but the queen.
        ({}, ["AC 2H 3H", "2C 4H 2S", "3C 3S QS"], "2C 3C AC 2H", 1),
        ({"lead_hearts_over_queen": True}, ["AC 2H 3H", "2C 4H 2S", "3C 3S QS"], "2C 3C AC 2H", 2),
        # Seat 0 threw a heart on the first trick, so it has only penalty cards.
        ({}, ["2H 3H 4H", "2C 4C 2S", "3C 3S QS"], "2C 3C 2H", 3),
        # 5C may be led if it is the lowest club dealt, or if the leader has no safe club.
        (
            {"extras": "aside", "opening_lead": "any_club", "card_points": {"2C": 1, "5C": 1}},
            ["5C 9C", "2H 3H", "2S QS", "2C"],
            "5C",
            6,
        ),
    ],
)
def test_what_a_play_reveals_beyond_a_void(options, deal, moves, layouts):
    options = {"players": 3, "pass_count": 0, "deck": " ".join(deal)} | options
    position = Position(options, [hand.split() for hand in deal[:3]], 0, moves.split())
    assert assert_exact(position, 1, rng_for(moves)) == layouts


def test_the_sixty_deals_that_fit_a_late_position_are_drawn_equally_often():
    game, agent = Game("hearts", seed=25, pass_offset=0), load_agent("heuristic")
    for _ in range(40):
        game.play(agent.act(game.view()))
    hands = Batch.sample(game.view(), 12_000, seed=0).hands()
    counts = list(Counter(deal.tobytes() for deal in hands).values())
    assert len(counts) == 60 and chisquare(counts).pvalue > 1e-4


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
