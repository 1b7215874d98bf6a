"""The learner's arithmetic, against small cases worked by hand."""

import numpy as np
import pytest
import torch
from torch import nn

from hearts_env import Batch, Game, Rules, Views
from hearts_env.agents.lineup import CALLER
from hearts_env.game.views import rows_of
from hearts_env.policy.choosing import cards_to_play, draw_candidate, draw_cards
from hearts_env.policy.matches import add_win_chance_changes
from hearts_env.policy.sections import NetworkConfig
from hearts_env.policy.values import POINTS_SCALE, hand_values
from training.config import load_config
from training.decisions import Decisions
from training.networks.factory import build_network
from training.networks.network import Positions
from training.selfplay.cluster import Cluster
from training.selfplay.device import choose_precision
from training.selfplay.league import Seating
from training.selfplay.learner import Learner
from training.selfplay.model import Model
from training.selfplay.optimizer import Soap
from training.selfplay.rollout import Hands
from training.selfplay.shaping import extra_rewards, finished_hands
from training.tensors import send

from ..runs.support import PROBES
from .support import learner_for, played

SHAPES = [{"width": 16, "card_width": 16}, {"class": f"{PROBES}:Watched"}]


def network(shape=SHAPES[0]):
    return build_network(NetworkConfig(**shape), sees_scores=False)


def returns_of(extra, lam):
    """Table 0 has the decisions of seats 0, 1, 0, 1; one of table 1's seat 0 falls between."""
    tables, seats = torch.tensor([0, 0, 1, 0, 0]), torch.tensor([0, 1, 0, 0, 1])
    values, rewards = np.float32([0.1, 0.2, 0.3, 0.4, 0.6]), np.add([0.0, 0, 5, 1, -1], extra)
    decisions = Decisions(views=tables, tables=tables, seats=seats).add(rewards=rewards)
    returns = decisions.lambda_returns(values, lam)
    pairs = decisions.add(pairs=np.c_[rewards, -2 * rewards])
    both = pairs.lambda_returns(np.c_[values, -2 * values], lam, "pairs")
    assert both.numpy() == pytest.approx(np.c_[returns, -2 * returns])
    return returns.tolist()


@pytest.mark.parametrize(
    ("lam", "expected"),
    [
        (1.0, [1, -1, 5, 1, -1]),
        (0.0, [0.4, 0.6, 5, 1, -1]),  # The seat's own next value, never the next player's.
        (0.5, [0.5 * 1 + 0.5 * 0.4, 0.5 * -1 + 0.5 * 0.6, 5, 1, -1]),
    ],
)
def test_each_seats_returns_follow_its_own_decisions_and_its_own_reward(lam, expected):
    assert returns_of([0] * 5, lam) == pytest.approx(expected)


def test_an_extra_reward_reaches_only_that_seats_earlier_decisions():
    assert returns_of([0, 0, 0, 2, 0], 0.5) == pytest.approx([0.5 * 3 + 0.2, -0.2, 5, 3, -1])


@pytest.mark.parametrize("rules", [Rules(), Rules("partnership", 6), Rules("spot", 3)], ids=str)
def test_a_rollout_credits_each_decision_with_its_own_seats_points(rules):
    tables, seating, decisions = played(learner_for(rules, opponents={"agents": ["random"]}), 20)
    assert (seating[decisions.tables, decisions.seats] == CALLER).all()
    hands = [tables.record(table).hands[0] for table in range(20)]
    columns = (
        decisions.tables,
        decisions.seats,
        decisions.cards,
        decisions.lambda_returns(decisions.values, 1),
    )
    for table, seat, card, found in zip(*(c.tolist() for c in columns), strict=True):
        hand = hands[table]
        assert card in hand.deal[seat] + hand.passes[(seat - hand.pass_offset) % rules.players]
        others = [p for s, p in enumerate(hand.points) if s % rules.sides != seat % rules.sides]
        lead = np.mean(others) - hand.points[seat]
        assert found == pytest.approx(POINTS_SCALE * lead / rules.penalty_total, abs=1e-5)
    following = decisions.following()
    assert not decisions.rewards[following >= 0].any()
    owners = list(zip(decisions.tables.tolist(), decisions.seats.tolist(), strict=True))
    for row, owner in enumerate(owners):
        later = [other for other in range(row + 1, len(owners)) if owners[other] == owner]
        assert following[row] == [*later, -1][0]


@pytest.mark.parametrize("shape", SHAPES)
def test_an_illegal_card_has_probability_zero(shape):
    batch, policy = Batch(["hearts", "olsen"], 16, seed=0), network(shape).eval()
    for _ in range(40):
        rows, masks = rows_of(batch.views()), batch.masks()
        logits = policy.predict(rows, rows["legal"].copy())[0]
        assert ((torch.from_numpy(logits).softmax(1) > 0).numpy() == masks).all()
        batch.step(draw_cards(logits, rows["legal"].copy(), np.arange(16)))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_minibatch_sees_what_the_rollout_saw(shape):
    learner = learner_for(network=shape)
    decisions = played(learner, 8)[2][np.random.default_rng(0).permutation(200)[:100]]
    logits, values, _ = learner.model.exact.eval()(Positions(decisions.views, decisions.choices))
    again = logits.log_softmax(1)[torch.arange(100), decisions.cards]
    torch.testing.assert_close((again, values), (decisions.log_chances, decisions.values))


def test_cards_are_drawn_by_their_probabilities():
    logits, count = np.full(52, 9, np.float32), 20_000
    logits[[3, 20, 51]] = np.log([0.1, 0.3, 0.6])
    choices = np.full(count, 1 << 3 | 1 << 20 | 1 << 51)
    cards = draw_cards(np.tile(logits, (count, 1)), choices, np.arange(count))
    log_chances = [draw_candidate(logits, choices[0], seed)[1] for seed in range(count)]
    assert np.bincount(cards)[[3, 20, 51]] / count == pytest.approx([0.1, 0.3, 0.6], abs=0.012)
    assert log_chances == pytest.approx(logits[cards], abs=1e-6)


def descend(make_step, steps):
    """A least-squares problem whose inputs are strongly correlated; returns the last weights."""
    torch.manual_seed(0)
    layer, inputs = nn.Linear(8, 8), torch.randn(64, 8) * 0.1 + torch.randn(64, 1)
    wanted, step = inputs @ torch.randn(8, 8), make_step(layer)
    for _ in range(steps):
        layer.zero_grad()
        loss = (layer(inputs) - wanted).square().mean()
        loss.backward()
        step()
    return layer.weight.detach(), loss.item()


def ours(rotate):
    def make_step(layer):
        optimizer = Soap(layer, 0.01, rotate, Cluster())
        return lambda: optimizer.step(
            torch.cat([w.grad.flatten() for w in layer.parameters()]), 0.03
        )

    return make_step


def test_without_rotation_the_optimizer_is_adamw():
    def theirs(layer):
        return torch.optim.AdamW(layer.parameters(), 0.03, (0.9, 0.99), weight_decay=0.01).step

    assert torch.allclose(descend(ours(False), 30)[0], descend(theirs, 30)[0], atol=1e-5)


def test_rotation_helps_where_inputs_are_correlated():
    assert descend(ours(True), 200)[1] < descend(ours(False), 200)[1] / 2


def test_the_pool_fills_seats_by_weight_and_leaves_the_learner_a_team():
    league = learner_for(opponents={"current": 0, "snapshots": 3, "agents": ["random"]})._league
    seating = league.seat(
        np.full(2000, 3), np.zeros(2000, bool), None, np.random.default_rng(0)
    ).players
    assert (seating[:, :3] == seating[:, 3:]).all()
    assert ((seating == CALLER).sum(axis=1) == 2).all()
    assert (seating == 1).sum() / (seating >= 0).sum() == pytest.approx(0.75, abs=0.025)


@pytest.mark.parametrize("shape", SHAPES)
def test_shaping_is_paid_to_the_seats_latest_real_choice(shape):
    (tables, _, decisions), alike = played(learner_for(network=shape), 12), network(shape).alike
    extra = extra_rewards(lambda hands: np.ones(hands.cards.shape), tables, decisions, alike)
    chosen = decisions.choices.numpy(), decisions.cards.numpy()
    cards = cards_to_play(rows_of(decisions.seen()), *chosen, alike)
    for table in range(12):
        record = tables.record(table)
        hands, (hand,) = finished_hands(Rules(), tables.rows[[table]]), record.hands
        assert (tuple(hands.plays[0]), tuple(hands.points[0])) == (hand.plays, hand.points)
        for seat in range(4):
            own = np.flatnonzero((decisions.tables == table) & (decisions.seats == seat))
            own = own[3:] if hand.pass_offset else own
            order = hands.plays[0][hands.seats[0, 12:] == seat].tolist()
            turns = [order.index(card) for card in cards[own]]
            assert extra[own].tolist() == np.diff([*turns, 13]).tolist()


def test_the_match_reward_is_the_change_in_the_chance_of_winning():
    rules = Rules(rounds=2)
    game = Game(rules, 0, episode="hand", scores=[0, 3, 40, 40], hand_number=1)
    while not game.over:
        game.play(game.legal[0])
    # The only other result gives one seat 26. Seat 0 wins unless it is that seat; then seat 1.
    results = np.array([[26, 0, 0, 0, 0, 0]])
    add_win_chance_changes(game._tables[0], results, 4000, changes := np.zeros(4, np.float32))
    won = np.isin(range(4), game.winners) / len(game.winners)
    assert changes == pytest.approx(won - [0.75, 0.25, 0, 0], abs=0.03)


def test_points_keep_their_weight_in_a_match_that_is_decided():
    def rewards(match_points):
        learner = learner_for(Rules(rounds=2), objective="match", match_points=match_points)
        hands = Hands(learner.games, range(8), 0, np.random.default_rng(0))
        board = hands.on_host().rows["board"]
        board["scores"], board["hand_number"] = 0, np.repeat([1, 0], 4)
        board["scores"][:4, 1:4] = 90
        decisions = hands.play(
            learner.algorithm.explore, 2, Seating(np.full((8, 6), CALLER), [], [])
        )
        last = hands.rewarded(decisions)[0][decisions.following() < 0]
        return (
            last.rewards.numpy(),
            hand_values(hands.on_host().rows)[last.tables, last.seats],
            last.tables.numpy() < 4,
        )

    found, points, decided = rewards(0.0)
    assert points[decided].any() and not found[decided].any()
    found, points, decided = rewards(0.25)
    assert found == pytest.approx(points * np.where(decided, 0.25, 1))


def test_match_hands_start_from_unfinished_matches_that_the_network_can_see():
    games = learner_for(objective="match", match_share=0.8).games
    tables = Hands(games, range(1000), 0, np.random.default_rng(0)).on_host()
    scores = tables.rows["board"]["scores"][:, :4]
    assert scores.any(axis=1).mean() == pytest.approx(0.8, abs=0.04)
    assert np.median(scores.max(axis=1)[scores.any(axis=1)]) > 70
    assert 95 < scores.max() < 100 and not (scores.sum(axis=1) % 26).any()

    def inputs(sees_scores, scores):
        rows = rows_of(Views.of(Game(seed=0, scores=scores).view()))
        policy = build_network(NetworkConfig(), sees_scores)
        seen = []
        policy.stem.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].tolist()))
        policy(Positions(send(rows, policy.device), torch.tensor(rows["legal"])))
        return seen

    assert inputs(True, [95, 60, 58, 20]) != inputs(True, [20, 60, 58, 95])
    assert inputs(False, [95, 60, 58, 20]) == inputs(False, [20, 60, 58, 95])


def updated(hands=64, **settings):
    settings = {"network.width": 32, "precision": "float32", **settings}
    learner = Learner(load_config("quick", settings), Cluster())
    return learner, learner.update(hands, 0)


def test_a_minibatch_in_slices_has_the_same_gradient(monkeypatch):
    gradients = []
    monkeypatch.setattr(Model, "descend", lambda _, gradient, rate: gradients.append(gradient) or 0)
    _, whole = updated(**{"ppo.minibatches": 1})
    monkeypatch.setattr("training.selfplay.model._SLICE", 700)
    _, sliced = updated(**{"ppo.minibatches": 1})
    assert sliced == pytest.approx(whole, abs=1e-5)
    assert gradients[0].norm() > 0 and torch.allclose(*gradients, atol=1e-6)


def test_playing_with_numpy_gives_the_update_that_torch_does():
    (_, quick), (_, usual) = (updated(8, plays_with=name) for name in ("numpy", "torch"))
    assert quick == pytest.approx(usual, abs=2e-3)


@pytest.mark.parametrize(
    "width, precision, choice, player",
    [
        (512, "bfloat16", "auto", "BuiltIn"),
        (512, "float32", "auto", "NumpyNetwork"),
        (96, "bfloat16", "auto", "NumpyNetwork"),
        (512, "bfloat16", "numpy", "NumpyNetwork"),
        (96, "float32", "torch", "BuiltIn"),
    ],
)
def test_torch_plays_only_if_it_is_faster_or_asked_for(width, precision, choice, player):
    settings = {"network.width": width, "precision": precision, "plays_with": choice}
    model = Learner(load_config("quick", settings), Cluster()).model
    assert type(model._in_numpy or model.working).__name__ == player


def test_bfloat16_learns_what_float32_does_and_resumes_exactly():
    pool = {"opponents.snapshots": 1, "network.kind": "card-scorer"}
    (low, found), (_, exact) = (updated(precision=p, **pool) for p in ("bfloat16", "float32"))
    assert next(low.model.working.parameters()).dtype == torch.bfloat16
    assert found["entropy"] == pytest.approx(exact["entropy"], rel=0.05)
    assert found["value_loss"] == pytest.approx(exact["value_loss"], rel=0.2)
    saved, resumed = low.checkpoint(), Learner(low.config, Cluster())
    assert {weight.dtype for weight in saved.group("network").values()} == {np.dtype("float32")}
    resumed.restore(saved)
    assert resumed.update(16, 0.5) == low.update(16, 0.5)


@pytest.mark.parametrize(("supported", "chosen"), [(True, torch.bfloat16), (False, torch.float32)])
def test_auto_precision_follows_the_processor(monkeypatch, supported, chosen):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: supported, raising=False)
    assert choose_precision(load_config({}), torch.device("cpu")) == chosen
