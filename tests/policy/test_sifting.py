"""Sifting guessed deals by the plays that they explain."""

import numpy as np
import pytest

from hearts_env import Batch, Game, Rules
from hearts_env.core.layout import VIEW
from hearts_env.core.stepping import see_seats
from hearts_env.game.views import masks_of, rows_of
from training import load_agent
from training.policy.sifting import likely_deals, log_likelihoods

from ..engine.support import PRESET_GAMES, label


def self_played(games, tables, steps):
    batch, agent = Batch(games, tables, seed=steps), load_agent("pretrained")
    for _ in range(steps):
        batch.step(batch.act(agent))
    return batch, agent.network


@pytest.mark.parametrize("name", ["pretrained-v0", "pretrained-v1"])
@pytest.mark.parametrize("game", PRESET_GAMES[::4], ids=label)
def test_the_likelihood_is_that_of_the_others_plays_in_the_last_two_tricks(game, name):
    agent, game, plays = load_agent(name), Game(Rules(**game), seed=3, episode="hand"), []
    for step in range(50):
        view = game.view()
        recent = plays[-2 * view.rules.players :]
        wanted = sum(np.log(chance) for seat, chance in recent if seat != view.seat)
        tables = Batch.from_games([game])._tables.rows
        found = log_likelihoods(agent.network, tables, np.array([view.seat]))
        assert found == pytest.approx([wanted], abs=1e-3)
        card = view.legal[step % len(view.legal)]
        if not view.passing:
            plays.append((view.seat, 0.8 * agent.assess(view)[0][card] + 0.2 / len(view.legal)))
        game.play(card)
    assert wanted < -1


@pytest.mark.parametrize("steps", [2, 19, 47])
def test_each_kept_deal_gives_the_seat_the_view_that_it_has(steps):
    batch, network = self_played([Rules(**game) for game in PRESET_GAMES], 21, steps)
    rows = rows_of(batch.views())
    tables = likely_deals(network, rows, np.arange(21), np.arange(3), draws=4).ravel()
    seen = np.empty(63, VIEW)
    see_seats(tables, np.arange(63), rows["seat"].repeat(3), seen)
    seen["board"]["one_hand"] = False
    assert seen.tobytes() == rows.take(np.arange(21).repeat(3)).tobytes()
    assert len(set(tables["deal_key"])) == 63


def test_sifted_deals_put_more_cards_where_they_really_are():
    batch, network = self_played(Rules(pass_cycle=[1]), 300, 40)
    rows, truth = rows_of(batch.views()), batch._tables.rows["hands"][:, None]

    def cards_right(draws):
        hands = likely_deals(network, rows, np.arange(300), np.arange(16), draws)["hands"]
        return masks_of((hands & truth).ravel()).reshape(300, -1).sum(axis=1) / 16

    gains = cards_right(6) - cards_right(1)
    assert gains.mean() > 3 * gains.std() / np.sqrt(300)
