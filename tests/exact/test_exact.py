"""Exact exploitability, against reference values and a plain implementation."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from hearts_env import AgentError, Game, InputError, PolicyAgent, Rules, Views, load_agent
from hearts_env.agents.names import resolve
from hearts_env.game.views import rows_of
from training import exploit
from training.exact import GameTree, tree, why_not_exact
from training.exact.chances import known_policy

from . import plain

SIX = "2C 3C AC 2H QS AS"


class Lopsided:
    """Plays by its absolute seat, and by all that it knows."""

    stateless = True

    def of(self, view):
        salt = view.seat + 3 * sum(view.received) + 5 * sum(view.passed)
        weights = {card: 1 + (card * salt) % 7 * view.seat for card in view.legal}
        return {card: weight / sum(weights.values()) for card, weight in weights.items()}

    def act(self, view):
        raise AssertionError("only its chances are needed")

    def chances(self, views):
        return [[odds.get(card, 0) for card in range(52)] for odds in map(self.of, views)]


class Timid:
    stateless = deterministic = True

    def act(self, view):
        return view.legal[0]


def test_the_command_gives_the_reference_value_in_the_frozen_format(hearts):
    frozen = json.loads(Path(__file__).with_name("exploitability-v1.json").read_text())
    found = json.loads(hearts("exploit", "random", "--exact", "--variant", "tiny", "--json").out)
    assert found["margin"] == pytest.approx(0.7865451, abs=5e-8)
    assert Rules(**frozen.pop("rules")) == Rules(**found["rules"])
    for key in frozen.keys() - {"package_version"}:
        assert found[key] == pytest.approx(frozen[key])
    assert "0.7865451" in hearts("exploit", "random", "--exact", "--variant", "tiny").out


@pytest.mark.parametrize(
    ("options", "seat"),
    [
        *(({"moon": "add", "no_trick_bonus": -2}, seat) for seat in range(3)),
        ({"deck": f"{SIX} 3H", "extras": "aside", "moon": "subtract"}, 1),
        ({"pass_count": 1, "pass_cycle": [2, 0], "must_break_hearts": True}, 1),
    ],
)
def test_a_seats_margin_is_that_of_the_plain_implementation(options, seat, monkeypatch):
    rules = Rules("tiny", **{"deck": SIX} | options)
    monkeypatch.setattr(tree, "_TABLES_AT_ONCE", 50)
    agent, shares = Lopsided(), []
    margins = GameTree(rules).exploitability(agent, shares.append)
    assert margins[seat] == pytest.approx(plain.best_margin(rules, agent.of, seat))
    assert np.ptp(margins) > 0.001 and sum(shares) == pytest.approx(1)


def test_an_agent_that_never_draws_is_followed_only_where_it_goes():
    asked = Counter()

    class Counted(Timid):
        def act(self, view):
            asked[rows_of(Views.of(view)).tobytes()] += 1
            return super().act(view)

    found = exploit(Counted(), exact=True, variant="tiny")
    truth = plain.best_margin(Rules("tiny"), lambda view: {view.legal[0]: 1}, 1)
    assert found.seat_margins[1] == pytest.approx(truth) == found.margin
    assert set(asked.values()) == {1} and len(asked) < 3 * 14_854 / 2


@pytest.mark.parametrize("name", ["heuristic", "pretrained-v0,sample=true", "pretrained-v1"])
def test_one_first_leader_stands_for_all_where_an_agent_plays_alike_in_every_seat(name):
    policy, game = known_policy(resolve(name)), GameTree("tiny")
    same = Lopsided()
    same.chances = policy.chances
    assert policy.same_in_every_seat
    assert game.exploitability(name) == pytest.approx(game.exploitability(same), abs=1e-6)


@pytest.mark.parametrize("name", ["pretrained-v0", "pretrained-v1"])
@pytest.mark.parametrize("sample", ["true", "false"])
def test_a_checkpoints_chances_are_those_of_the_cards_that_it_plays(name, sample):
    agent, draws = load_agent(f"{name},sample={sample}"), 1000
    for deal in (["QC KC AH", "AC QH KH", "QS KS AS"], ["QC KS AS", "AC QH KH", "KC QS AH"]):
        views = Views.of(Game("tiny", deal=deal).view())
        played = agent.act_batch(views[[0] * draws], np.arange(draws))
        chances = known_policy(resolve(agent)).chances(views)[0]
        assert np.bincount(played, minlength=52) / draws == pytest.approx(chances, abs=0.05)
        assert np.count_nonzero(chances) < rows_of(views)["legal"].item().bit_count()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random"], "too large to walk whole: it has 5.4e+28 deals"),
        (["random", "--variant", "mini", "--rule", "teams=true"], "has teams"),
        (["search", "--variant", "tiny"], "randomly drawn deals"),
        (["expert", "--variant", "tiny"], "randomly drawn deals"),
        (["random", "--variant", "tiny", "--deals", 5], "no lookahead, deals or workers"),
        (["random", "--variant", "tiny", "seed=1"], "exact trains nothing"),
    ],
)
def test_what_has_no_exact_figure_is_refused_with_the_reason(hearts, arguments, message):
    refused = hearts("exploit", *arguments, "--exact")
    assert refused.status == 2 and message in refused.err


def test_a_games_size_counts_its_passes_and_its_lines_of_play():
    assert not any(why_not_exact(Rules("mini", players)) for players in (3, 4))
    assert "with every way to pass" in why_not_exact(Rules("mini", 3, pass_count=1))
    thirteen = Rules("mini", 3, deck=[*Rules("mini").deck, 0], extras="aside")
    assert "450,450 deals and about" in why_not_exact(thirteen)


def test_an_agent_named_by_its_file_is_asked_like_any_other(hearts):
    Path("mine.py").write_text(
        "class Even:\n    stateless = True\n    def act(self, view): ...\n"
        "    def chances(self, views):\n"
        "        return views.masks() / views.masks().sum(axis=1, keepdims=True)\n"
    )
    assert "0.7865451" in hearts("exploit", "mine.py:Even", "--exact", "--variant", "tiny").out


def test_an_agent_that_promises_nothing_is_refused():
    class Remembering(Timid):
        stateless = False

    with pytest.raises(InputError, match="may remember"):
        exploit(Remembering, exact=True, variant="tiny")
    with pytest.raises(InputError, match="may draw its cards at random"):
        exploit(PolicyAgent(lambda *_: 0, stateless=True), exact=True, variant="tiny")


@pytest.mark.parametrize(
    ("chances", "message"),
    [
        (lambda views: views.masks(), "do not sum to 1"),
        (lambda views: views.masks() * np.nan, "do not sum to 1"),
        (lambda views: np.full((len(views), 52), 1 / 52), "may not play"),
        (lambda views: [1], "of shape"),
        (lambda views: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_chances_that_are_no_policy_are_the_agents_fault(chances, message):
    agent = Lopsided()
    agent.chances = chances
    with pytest.raises(AgentError, match=message):
        exploit(agent, exact=True, variant="tiny")
