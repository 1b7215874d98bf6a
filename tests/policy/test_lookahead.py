"""Beliefs, look-ahead and prices: they fit the rules, repeat, and know only the seat's view."""

import pickle

import numpy as np
import pytest

from hearts_env import Batch, Game, InputError, Rules, Views
from hearts_env.cards import parse_card
from hearts_env.core.layout import TABLE
from hearts_env.game.views import masks_of, rows_of
from hearts_env.policy.beliefs import draw_deals, holder_chances
from hearts_env.policy.lookahead import Lookahead
from hearts_env.policy.others import Others
from training import load_agent, prices, prices_batch

from ..engine.support import PRESET_GAMES

GAMES = [Rules(**game) for game in PRESET_GAMES]


def advanced(steps, games=GAMES, tables=21):
    batch = Batch(games, tables, seed=steps)
    for _ in range(steps):
        batch.step(batch.act("heuristic"))
    return batch


@pytest.mark.parametrize("steps", [0, 22, 40])
@pytest.mark.parametrize("name", ["pretrained-v0", "pretrained"])
def test_beliefs_fit_the_rules_and_never_rule_out_the_truth(name, steps):
    batch, agent = advanced(steps), load_agent(name)
    for view, hands in zip(batch.views(), batch.hands(), strict=True):
        beliefs, rules = agent.beliefs(view), view.rules
        hands = hands[: rules.players]
        assert (beliefs[hands == 1] > 0).all() and beliefs.sum(axis=0).max() < 1.0001
        sizes = hands.sum(axis=1) if view.plays else [rules.hand_size] * rules.players
        assert beliefs.sum(axis=1) == pytest.approx(sizes, abs=1e-4)
        assert (beliefs[1:, hands[0] == 1] == 0).all()


def test_deals_are_drawn_as_the_guess_has_them():
    rows = rows_of(advanced(26, [Rules()], 1).views())
    guess = np.random.default_rng(0).normal(size=(1, 6, 52)).astype(np.float32)
    tables = np.zeros((1, 3000), TABLE)
    draw_deals(rows, guess, np.array([5]), np.arange(3000), tables)
    seats = (rows["seat"][0] + np.arange(1, 4)) % 4
    drawn = masks_of(tables[0]["hands"][:, seats].ravel()).reshape(3000, 3, 52).mean(axis=0)
    wanted, unguessed = (holder_chances(rows, logits)[0, 1:4] for logits in (guess, 0 * guess))
    assert abs(drawn - wanted).max() < 0.035 < 0.3 < abs(drawn - unguessed).max()


@pytest.mark.parametrize("name", ["expert-v0", "expert-v2"])
@pytest.mark.parametrize("steps", [0, 20, 75])
def test_looking_ahead_repeats_and_ignores_the_cards_that_the_seat_cannot_see(steps, name):
    agent, views = load_agent(f"{name},lookahead=4"), advanced(steps).views()
    one, other = (Batch.sample(views, 1, seed) for seed in (1, 2))
    assert (one.hands() != other.hands()).any()
    seeds = np.arange(len(views))
    cards = agent.act_batch(one.views(), seeds)
    assert views.masks()[seeds, cards].all()
    assert pickle.loads(pickle.dumps(agent)).act_batch(other.views(), seeds).tolist() == list(cards)
    assert [agent.act_batch(views[[i]], [i])[0] for i in range(5)] == cards[:5].tolist()


def test_looking_ahead_mends_a_bad_policy():
    """A network that values nothing and likes every card alike is left with the final scores."""

    class Indifferent:
        alike = 1
        guess = load_agent("pretrained-v0").network.guess

        def predict(self, views, choices):
            return np.float32(masks_of(choices) * 1e3 - 1e3), np.zeros(len(views), np.float32)

    thinker = Lookahead(Indifferent(), Others(Indifferent()), trust=1)
    agent = load_agent("pretrained")
    views = advanced(50, [Rules(pass_cycle=[1])], 200).views()
    choices = rows_of(views)["legal"].copy()
    cards = thinker.choose(views, choices, 32, np.arange(200))
    lowest = views.masks().argmax(axis=1)
    costs = [
        {c: p.cost for p in row for c in p.cards} for row in prices_batch(views, agent, deals=16)
    ]
    thought, blind = (sum(map(dict.get, costs, chosen)) for chosen in (cards, lowest))
    assert thought < blind / 2


@pytest.mark.parametrize(("stakes", "deals"), [(0.001, 16), (1, 256)])
def test_a_toll_spends_deals_only_where_much_is_at_stake(monkeypatch, stakes, deals):
    def level(self, views, owners, cards, numbers, seeds):
        tried.extend(numbers)
        return stakes * np.float32((-1) ** (np.arange(len(cards))[:, None] + numbers))

    tried, network = [], load_agent("pretrained").network
    monkeypatch.setattr(Lookahead, "returns", level)
    thinker = Lookahead(network, Others(network), anchor=0, least_chance=0, toll=1e-4)
    views = advanced(16, [Rules(pass_cycle=[1])], 1).views()
    thinker.choose(views, rows_of(views)["legal"].copy(), 256, np.arange(1))
    assert len(tried) == deals


def test_the_price_of_taking_the_queen_on_the_last_trick_but_one():
    batch, queen = Batch(Rules(moon="off", pass_cycle=[0]), 30000, seed=0), parse_card("QS")
    for _ in range(47):
        batch.step(batch.act("random"))
    view = next(
        view
        for view in batch.views()
        if min(trick := [card for _, card in view.trick]) >= 39
        and max(trick) == queen
        and 39 <= view.legal[0] < queen < view.legal[-1]
    )
    duck, take = prices(view)
    assert (duck.cards, duck.cost, duck.error, take.cards) == (view.legal[:1], 0, 0, view.legal[1:])
    assert 13 <= take.cost <= 26 and duck.probability + take.probability == pytest.approx(1)


def test_prices_cover_each_legal_card_once_cheapest_first_and_ignore_the_score():
    views = advanced(80).views()
    priced = prices_batch(views, deals=4)
    for view, row in zip(views, priced, strict=True):
        assert sorted(card for price in row for card in price.cards) == list(view.legal)
        costs = [price.cost for price in row]
        assert costs == sorted(costs) and costs[0] == 0
        assert sum(price.probability for price in row) == pytest.approx(1)
    assert any(len(price.cards) > 1 for row in priced for price in row)
    alone = prices(views[3], deals=4)
    assert [p.cost for p in alone] == pytest.approx([p.cost for p in priced[3]], abs=1e-3)
    level, late = (
        prices(Game(seed=0, scores=s).view(), deals=4) for s in ([0] * 4, [9, 9, 60, 95])
    )
    assert [(p.cards, p.cost) for p in level] == [(p.cards, p.cost) for p in late]


def test_objective_hand_ignores_the_score():
    level, late = (
        Views.of(*(Game(seed=seed, **start).view() for seed in range(50)))
        for start in ({}, {"scores": [85, 60, 58, 62]})
    )
    for name, same in (("pretrained,objective=hand", True), ("pretrained", False)):
        cards = [load_agent(name).act_batch(views, np.arange(50)) for views in (level, late)]
        assert (cards[0] == cards[1]).all() == same


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("lookahead=-1", "lookahead"),
        ("lookahead=1000000000", "100,?000"),
        ("lookahead=true", "lookahead"),
        ("lookahead=4,sample=true", "not both"),
        ("lookahead=4,others=friends", "strangers"),
        ("objective=points", "hand"),
        ("objective=match", "trained for points"),
    ],
)
def test_a_bad_option_is_named(tiny_run, options, message):
    with pytest.raises(InputError, match=message):
        load_agent(f"{tiny_run},{options}")


def test_prices_need_a_checkpoint():
    with pytest.raises(InputError, match="heuristic-v0 is none"):
        prices(Game(seed=0).view(), "heuristic")
