"""`Game` and `Batch` play whole matches in step with the slow reference."""

import ast
import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_env import Batch, Game, IllegalMoveError, Rules, RulesError

from . import reference
from .reference import DECK, rank, suit
from .support import (
    NUMBER,
    PRESET_GAMES,
    SMALL_GAMES,
    as_text,
    assert_view_matches,
    label,
    make_deal,
    names,
    numbers,
    rng_for,
    rule_options,
    seeded,
)

REWARDS = ("relative", "points", "win")
REASONS = {
    "follow": "the suit must be followed",
    "opening": "the first trick must be led with",
    "first trick": "no penalty card may fall on the first trick",
    "unbroken": "hearts may not be led until they are broken",
    "absent": "it is not in the hand",
    "passed": "it has been passed",
}


def choose(hand, rng, steer):
    """A random card; or seat 0 plays high and the rest low; or all keep their penalty cards."""
    legal = sorted(hand.legal())
    if steer in ("moon", "tie"):
        return (max if (hand.turn == 0) != hand.passing else min)(legal, key=rank)
    if steer == "penalties":
        return rng.choice([card for card in legal if suit(card) != "H" and card != "QS"] or legal)
    return rng.choice(legal)


def note_position(hand, seen):
    held, rules = hand.held[hand.turn], hand.rules
    if hand.passing:
        return
    if hand.plays and not hand.trick and rules.must_break_hearts and not hand.hearts_broken:
        others = {card for card in held if suit(card) != "H"}
        seen["leader with only hearts"] += not others
        seen["only hearts and the queen"] += others == {"QS"} and len(held) > 1
    if len(hand.plays) < rules.players and rules.first_trick_safe:
        seen["forced first-trick penalty"] += hand.legal() <= rules.penalty_cards
    seen["2C set aside"] += not hand.plays and hand.lowest_club != "2C"


def note_result(match, seen):
    hand, rules = match.hand, match.rules
    if hand.shooters():
        seen[f"moon, {rules.moon}"] += 1
        seen["moon by a team"] += rules.teams
        seen["moon with a bonus card"] += min(rules.worth.values()) < 0
        seen["moon of the dealt cards"] += hand.moon_cards() != rules.penalty_cards
    elif rules.no_trick_bonus and not all(map(hand.pile, hand.seats)):
        seen["no-trick bonus"] += 1
    elif any(rules.penalty_cards <= hand.pile(seat) for seat in hand.seats):
        seen["every penalty card, but no moon"] += 1
    seen["play-off"] += match.playing_off and not match.over
    seen["shared win"] += match.over and len(set(map(rules.team, match.lowest()))) > 1
    seen["truncated"] += match.truncated
    seen["target reached"] += match.over and match.episode == "match" and bool(rules.target)


def assert_refusal_is_explained(game, hand, rng, seen):
    refusals = hand.refusals()
    stranger = rng.choice([card for card in DECK if card not in hand.held[hand.turn]])
    cases = {stranger: "passed" if stranger in hand.passed[hand.turn] else "absent"}
    cases |= {card: refusals[card] for card in rng.sample(sorted(refusals), min(2, len(refusals)))}
    for card, rule in cases.items():
        with pytest.raises(IllegalMoveError, match=f"^{card} .*{REASONS[rule]}"):
            game.play(NUMBER[card])
        seen[f"refused: {rule}"] += 1


def play_in_step(options, start, episode, reward, rng, seen, steer="none", most_hands=1000):
    """Play one game three times over, comparing everything after every move."""
    rules, expected, seed = Rules(**options), reference.options(**options), rng.randrange(2**32)
    game = Game(rules, seed, episode=episode, **start)
    batch = Batch(rules, 1, episode=episode, reward=reward, keep_records=True)
    batch.reset(seed=seed, options=start)
    position = expected.pass_cycle.index(start["pass_offset"])
    match = reference.Match(
        expected, episode, start.get("scores"), start.get("hand_number", 0), position
    )
    while not match.over and len(game.history) < most_hands:
        hand = match.deal([names(game.view(seat).dealt) for seat in match.seats])
        assert game.view().hand_number == match.hand_number
        while not hand.over:
            assert (game.turn, game.legal) == (hand.turn, numbers(hand.legal()))
            note_position(hand, seen)
            if rng.random() < 0.15 or 0 < len(hand.plays) < 3 or not (hand.plays or hand.passing):
                seat = rng.choice(match.seats)
                assert_view_matches(game.view(seat), hand)
                assert batch.views(seat)[0] == game.view(seat)
                assert tuple(batch.masks()[0].nonzero()[0]) == game.legal
                assert_refusal_is_explained(game, hand, rng, seen)
            card = choose(hand, rng, steer)
            hand.play(card)
            finished, rewards = game.play(NUMBER[card]), batch.step([NUMBER[card]])[0]
            assert hand.over or (finished is None and not rewards.any())

        match.score_hand()
        note_result(match, seen)
        assert (list(finished.points), list(finished.shooters)) == (hand.points(), hand.shooters())
        assert rewards.tolist() == pytest.approx(match.rewards(reward), abs=1e-6)
        assert list(game.scores) == batch.scores[0].tolist() == match.scores
        assert game.over == batch.done[0] == match.over
        assert game.truncated == batch.truncated[0] == match.truncated
        assert list(game.winners) == (match.lowest() if match.over else [])
    assert batch.record(0) == game.record()
    return match


def scores_that_tie(rules, deal, pass_offset):
    """Totals from which steered play of this deal ends the match, often with a tie for lowest."""
    hand = reference.Hand(rules, deal, pass_offset)
    while not hand.over:
        hand.play(choose(hand, None, steer="tie"))
    level = rules.target or 0
    return [level - points if points > 0 else level - 1 for points in hand.points()]


# How play is steered, the options that are then fixed, and what it must reach.
STEERING = [
    ("none", {}, ["rules refused", "no-trick bonus", *(f"refused: {rule}" for rule in REASONS)]),
    ("none", {"extras": "aside", "players": 5}, ["2C set aside"]),
    ("moon", {}, ["moon, add", "moon by a team", "moon with a bonus card"]),
    ("moon", {"moon": "subtract"}, ["moon, subtract", "moon with a bonus card"]),
    ("moon", {"moon": "off"}, ["every penalty card, but no moon"]),
    ("moon", {"extras": "aside", "players": 5, "moon_needs": "dealt"}, ["moon of the dealt cards"]),
    (
        "penalties",
        {"must_break_hearts": True, "first_trick_safe": True, "lead_hearts_over_queen": False},
        ["leader with only hearts", "only hearts and the queen", "forced first-trick penalty"],
    ),
    (
        "penalties",
        {"must_break_hearts": True, "lead_hearts_over_queen": True},
        ["leader with only hearts", "only hearts and the queen"],
    ),
    ("tie", {"play_off_ties": False}, ["shared win", "target reached"]),
    ("tie", {"play_off_ties": True}, ["play-off"]),
    ("late", {}, ["truncated"]),
]


@pytest.mark.parametrize(("steer", "fixed", "to_reach"), STEERING, ids=[s[2][0] for s in STEERING])
def test_any_rules_agree_with_the_reference_and_rare_cases_are_reached(steer, fixed, to_reach):
    seen = Counter()

    @seeded(100 if steer == "penalties" or not fixed else 40)
    @given(
        options=rule_options(),
        episode=st.sampled_from(["match", "match", "hand"]),
        reward=st.sampled_from(REWARDS),
        moves_seed=st.integers(0, 2**32),
    )
    def check(options, episode, reward, moves_seed):
        options |= fixed
        try:
            rules = reference.options(**options)
        except reference.RefusedError:
            with pytest.raises(RulesError):
                Rules(**options)
            seen["rules refused"] += 1
            return
        rng = rng_for(options, steer, moves_seed)
        deal = make_deal(
            rules, rng, {"moon": "strong", "penalties": "penalties"}.get(steer, "shuffled")
        )
        offset = min(rules.pass_cycle) if steer == "penalties" else rng.choice(rules.pass_cycle)
        start = {"deal": as_text(deal), "pass_offset": offset}
        if steer == "tie":
            start["scores"] = scores_that_tie(rules, deal, offset)
        if steer in ("tie", "late"):
            start["hand_number"] = rules.rounds - 1 if rules.rounds else rng.choice([7, 998, 999])
        most_hands = 1 if steer in ("moon", "penalties") else 3
        play_in_step(options, start, episode, reward, rng, seen, steer, most_hands)

    check()
    assert [case for case in to_reach if not seen[case]] == []


def test_any_deck_agrees_with_the_reference():
    seen = Counter()

    @seeded(150)
    @given(rule_options(most_cards=14) | rule_options(most_cards=51), st.sampled_from(REWARDS))
    def check(options, reward):
        try:
            rules = reference.options(**options)
        except reference.RefusedError:
            with pytest.raises(RulesError):
                Rules(**options)
            seen["rules refused"] += 1
            return
        start, rng = {"pass_offset": rules.pass_cycle[0]}, rng_for(options)
        play_in_step(options, start, "match", reward, rng, seen, most_hands=2)
        seen["played"] += 1

    check()
    assert seen["played"] > 75
    to_reach = [
        "rules refused",
        "moon, add",
        "forced first-trick penalty",
        "leader with only hearts",
    ]
    assert [case for case in to_reach if not seen[case]] == []


@pytest.mark.parametrize("options", PRESET_GAMES + SMALL_GAMES, ids=label)
def test_a_whole_match_of_every_preset_agrees(options):
    start = {"pass_offset": reference.options(**options).pass_cycle[0]}
    reward = REWARDS[(PRESET_GAMES + SMALL_GAMES).index(options) % 3]
    match = play_in_step(options, start, "match", reward, rng_for(options), Counter())
    assert match.over and not match.truncated


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("teams", [False, True])
def test_a_tie_is_played_off_until_one_side_is_lowest(reward, teams):
    options = {"players": 6, "teams": teams, "play_off_ties": True, "rounds": 1}
    rules, rng, seen = reference.options(**options), random.Random(5), Counter()
    deal = make_deal(rules, rng)
    hand = reference.Hand(rules, deal, 1)
    while not hand.over:
        hand.play(choose(hand, rng, steer="tie"))
    start = {"deal": as_text(deal), "pass_offset": 1, "scores": [-p for p in hand.points()]}
    match = play_in_step(options, start, "match", reward, rng, seen, steer="tie")
    assert seen["play-off"] >= 1
    assert len(match.lowest()) == (2 if teams else 1)


def test_a_match_that_cannot_end_is_truncated_after_1000_hands():
    game = Game(Rules("olsen", 5, target=1_000_000), seed=0)
    while not game.over:
        game.play(game.legal[0])
    assert game.truncated and len(game.history) == 1000
    assert game.scores == tuple(sum(h.points[seat] for h in game.history) for seat in range(5))


def test_tables_of_mixed_games_each_play_what_a_lone_game_would():
    rules = [Rules(**options, rounds=2) for options in PRESET_GAMES]
    batch, rng = Batch(rules, len(rules) + 3, seed=9, keep_records=True), random.Random(0)
    for episode_number in range(2):
        games = [
            Game(batch.rules(table), 9, table=table, episode_number=episode_number)
            for table in range(len(batch))
        ]
        while not batch.done.all():
            assert batch.turn.tolist() == [-1 if game.over else game.turn for game in games]
            cards = [-7 if game.over else rng.choice(game.legal) for game in games]
            rewards = batch.step(cards)
            for game, card, paid in zip(games, cards, rewards, strict=True):
                ended = not game.over and game.play(card)
                assert not paid[game.rules.players if ended else 0 :].any()
        assert [batch.record(table) for table in range(len(batch))] == [g.record() for g in games]
        batch.reset()


def test_the_reference_imports_nothing_but_dataclasses():
    nodes = ast.walk(ast.parse(Path(reference.__file__).read_text(encoding="utf-8")))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["from dataclasses import dataclass, field"]
