"""Sifting guessed deals by the plays that they explain."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from hearts_env import Batch, Game, Rules
from hearts_env.core.layout import VIEW
from hearts_env.core.stepping import see_seats
from hearts_env.game.views import masks_of, rows_of
from hearts_env.policy.choosing import ALIKE_ANY, alike_cards, candidates
from hearts_env.policy.either import likeness
from hearts_env.policy.lookahead import Lookahead
from hearts_env.policy.others import Others, strangers
from hearts_env.policy.sifting import likely_deals, log_likelihoods
from training import load_agent

from ..engine.support import PRESET_GAMES, label


def self_played(games, tables, steps, player="pretrained"):
    batch, agent = Batch(games, tables, seed=steps), load_agent(player)
    for _ in range(steps):
        batch.step(batch.act(agent))
    return batch, load_agent("pretrained").network


def model_of(others):
    if others == "copies":
        return Others(load_agent("pretrained").network)
    return strangers(load_agent("pretrained-v0").network)


@pytest.mark.parametrize("name", ["pretrained-v0", "pretrained-v1", "pretrained-v2"])
@pytest.mark.parametrize("game", PRESET_GAMES[::4], ids=label)
def test_the_likelihood_is_that_of_the_others_plays_in_the_last_two_tricks(game, name):
    agent, game, plays = load_agent(name), Game(Rules(**game), seed=3, episode="hand"), []
    for step in range(50):
        view = game.view()
        recent = plays[-2 * view.rules.players :]
        wanted = sum(np.log(chance) for seat, chance in recent if seat != view.seat)
        tables = Batch.from_games([game])._tables.rows
        found = log_likelihoods(
            Others(agent.network), tables, np.array([view.seat]), agent.network.alike
        )
        assert found.sum() == pytest.approx(wanted, abs=1e-3)
        card = view.legal[step % len(view.legal)]
        if not view.passing:
            plays.append((view.seat, 0.8 * agent.assess(view)[0][card] + 0.2 / len(view.legal)))
        game.play(card)
    assert wanted < -1


@pytest.mark.parametrize("others", ["copies", "strangers"])
@pytest.mark.parametrize("steps", [2, 19, 47])
def test_each_kept_deal_gives_the_seat_the_view_that_it_has(steps, others):
    batch, network = self_played([Rules(**game) for game in PRESET_GAMES], 21, steps)
    rows = rows_of(batch.views())
    kept, _ = likely_deals(network, model_of(others), rows, np.arange(21), np.arange(3), draws=4)
    tables = kept.ravel()
    seen = np.empty(63, VIEW)
    see_seats(tables, np.arange(63), rows["seat"].repeat(3), seen)
    seen["board"]["one_hand"] = False
    assert seen.tobytes() == rows.take(np.arange(21).repeat(3)).tobytes()
    assert len(set(tables["deal_key"])) == 63


@pytest.mark.parametrize(
    ("others", "player"), [("copies", "pretrained"), ("strangers", "heuristic")]
)
def test_sifted_deals_put_more_cards_where_they_really_are(others, player):
    batch, network = self_played(Rules(pass_cycle=[1]), 300, 40, player)
    rows, truth = rows_of(batch.views()), batch._tables.rows["hands"][:, None]

    def cards_right(draws):
        kept, _ = likely_deals(network, model_of(others), rows, np.arange(300), np.arange(8), draws)
        return masks_of((kept["hands"] & truth).ravel()).reshape(300, -1).sum(axis=1) / 8

    gains = cards_right(6) - cards_right(1)
    assert gains.mean() > 3 * gains.std() / np.sqrt(300)


def test_a_style_is_read_from_the_plays_so_far():
    def bonus_for_rules_of_thumb(player, steps):
        batch, network = self_played(Rules(pass_cycle=[1]), 40, steps, player)
        rows, model = rows_of(batch.views()), model_of("strangers")
        return likely_deals(network, model, rows, np.arange(40), np.arange(4), 6)[1][..., 1].mean()

    assert bonus_for_rules_of_thumb("heuristic", 12) == pytest.approx((0 + 0.6 + 1.9) / 3)
    assert bonus_for_rules_of_thumb("heuristic", 44) > 1.3
    assert bonus_for_rules_of_thumb("pretrained", 44) < 0.5


def test_the_networks_own_play_is_told_from_a_strangers():
    def odds(player, steps):
        batch, network = self_played(Rules(pass_cycle=[1]), 40, steps, player)
        return likeness(network, rows_of(batch.views()), np.arange(40))

    assert not odds("pretrained", 12).any()
    assert (odds("pretrained", 44) > 0).mean() > 0.8 > 0.2 > (odds("shooter", 44) > 0).mean()


@pytest.mark.parametrize(("player", "model"), [("pretrained", "copies"), ("shooter", "strangers")])
def test_the_expert_looks_ahead_among_the_kind_that_it_meets(monkeypatch, player, model):
    def note(thinker, views, choices, deals, seeds):
        asked["copies" if len(thinker.others.styles) == 1 else "strangers"] += len(views)
        return np.log2(choices & -choices).astype(np.int64)

    asked, (batch, _) = Counter(), self_played(Rules(pass_cycle=[1]), 40, 44, player)
    monkeypatch.setattr(Lookahead, "choose", note)
    batch.act("expert")
    assert asked[model] > 0.7 * asked.total() > 10


def test_a_style_plays_as_often_as_it_is_thought_to():
    batch, _ = self_played(Rules(pass_cycle=[1]), 40, 20)
    model, rows = replace(model_of("strangers"), firmness=1), rows_of(batch.views())
    gaps = np.ptp(model.chances(rows, candidates(rows, ALIKE_ANY), batch.act("heuristic")), axis=1)
    rows, legal = rows.take(np.full(4000, gaps.argmax())), batch.views().masks()[gaps.argmax()]
    choices, legal = candidates(rows, ALIKE_ANY), np.flatnonzero(legal)
    chances = model.chances(rows[: len(legal)], choices[: len(legal)], legal)
    assert chances.sum(axis=0) == pytest.approx(1) and np.ptp(chances, axis=1).max() > 0.2
    for style, wanted in zip(model.styles, chances.T, strict=True):
        drawn = model.play(rows, choices, np.tile(style, (4000, 1)), np.arange(4000))
        for candidate in np.flatnonzero(masks_of(choices[:1])):
            alike = alike_cards(rows["legal"][0], choices[0], candidate) >> legal & 1
            assert (drawn == candidate).mean() == pytest.approx(wanted @ alike, abs=0.03)
