"""The observation loses nothing that the seat has seen in a hand, and keeps to its bounds."""

import numpy as np
import pytest

from hearts_env import OBSERVATION_LAYOUT, OBSERVATION_SIZE, Batch, Game, Rules, encode
from hearts_env.encoding.observation import OBSERVATION_HIGH, OBSERVATION_LOW

from .reference import DECK
from .support import EVERY_GAME, Position, as_text, label, play, play_randomly, rng_for


def blocks(view):
    observation = encode(view)
    assert observation.shape == (OBSERVATION_SIZE,) and observation.dtype == np.float32
    return {name: observation[where] for name, where in OBSERVATION_LAYOUT.items()}


def marked(block):
    return tuple(np.flatnonzero(block).tolist())


@pytest.mark.parametrize("options", EVERY_GAME, ids=label)
def test_the_view_can_be_decoded_from_the_observation(options):
    rng, game = rng_for("decode", options), Game(Rules(**options, rounds=2), seed=2)
    rules, players = game.rules, game.rules.players
    while not game.over:
        view = play_randomly(game, rng, rng.randrange(1, 6)).view(rng.randrange(players))
        block = blocks(view)
        seats = [(view.seat + place) % players for place in range(players)]

        played_by = block["played_by"].reshape(6, 52)
        order = sorted(marked(block["play_order"]), key=block["play_order"].__getitem__)
        plays = tuple((seats[played_by[:, card].argmax()], card) for card in order)
        assert plays == view.plays and played_by.sum() == len(plays)

        hand, passed, received = (marked(block[name]) for name in ("hand", "passed", "received"))
        assert (hand, passed, received) == (view.hand, view.passed, view.received)
        assert {*hand, *passed, *marked(played_by[0])} - {*received} == set(view.dealt)
        assert set(marked(block["out"])) == set(range(52)) - {*hand, *order, *rules.removed}
        assert set(marked(block["trick"])) == {card for _, card in view.trick}
        assert [seats[place] for place in marked(block["turn"])] == [view.turn][: not game.over]
        assert marked(block["pass_offset"]) == (view.pass_offset,)
        assert marked(block["seats"]) == tuple(range(players))
        assert marked(block["partner"]) == ((players // 2,) if rules.teams else ())
        assert (block["passing"][0], block["hearts_broken"][0]) == (
            view.passing,
            view.hearts_broken,
        )
        assert np.rint(block["card_points"] * 13).tolist() == list(rules.points)
        assert round(block["hand_number"][0] * 10) == view.hand_number

        points = np.rint(block["hand_points"] * rules.penalty_total)[:players]
        scores = np.rint(block["scores"] * 2 * rules.penalty_total)[:players]
        assert points.tolist() == [view.hand_points[seat] for seat in seats]
        assert scores.tolist() == [view.scores[seat] for seat in seats]

        led = [plays[index - index % players][1] // 13 for index in range(len(plays))]
        voids = {
            (s, suit) for (s, card), suit in zip(plays, led, strict=True) if card // 13 != suit
        }
        assert {(seats[bit // 4], bit % 4) for bit in marked(block["voids"])} == voids


def test_turning_the_table_does_not_change_the_observation():
    options = {"variant": "olsen", "players": 5}
    position = Position.at_random(options, rng_for("turn"), plays_left=22)
    scores, game = [3, 9, 0, 20, 7], position.in_engine(scores=[3, 9, 0, 20, 7])
    deal = as_text(position.deal[2:] + position.deal[:2])
    turned = Game(Rules(**options), episode="hand", deal=deal, scores=scores[2:] + scores[:2])
    play(turned, position.moves)
    for seat in range(5):
        assert np.array_equal(encode(game.view((seat + 2) % 5)), encode(turned.view(seat)))


EXTREME_RULES = [
    Rules(players=3, pass_count=17, pass_cycle=[2] * 12, target=1_000_000),
    Rules(players=6, pass_cycle=[5], no_trick_bonus=-1000, rounds=1000),
    Rules(card_points=dict.fromkeys(DECK, 1000), no_trick_bonus=1000, target=1),
    Rules(card_points=dict.fromkeys(DECK, -1000) | {"5D": 1}, moon="subtract", rounds=1000),
    Rules("partnership", 6, extras="aside", card_points={"2C": -1000, "AS": 1000}),
]


@pytest.mark.parametrize("rules", EXTREME_RULES, ids=range(len(EXTREME_RULES)))
@pytest.mark.parametrize("extreme_scores", [False, True])
def test_extreme_rules_stay_within_the_bounds(rules, extreme_scores):
    batch, rng = Batch(rules, 8, seed=0), np.random.default_rng(0)
    if extreme_scores:
        scores = [rules.target - 1 if rules.target else 10**8, -(10**8), 0, 0, 0, 0][: rules.sides]
        batch.reset(options={"scores": scores * (rules.players // rules.sides), "hand_number": 998})
    for _ in range(140):
        batch.step((batch.masks() * rng.uniform(1, 2, (8, 52))).argmax(axis=1))
        observations = batch.views(int(rng.integers(rules.players))).observations()
        assert ((observations >= OBSERVATION_LOW) & (observations <= OBSERVATION_HIGH)).all()
    assert np.isfinite([OBSERVATION_LOW, OBSERVATION_HIGH]).all()
