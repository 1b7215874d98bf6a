"""`pretrained` plays the small decks well, and expects no margin that they cannot give."""

import json

import numpy as np
import pytest

from hearts_env import Game, Rules, Views, load_records
from hearts_env.agents.names import resolve
from hearts_env.game.views import rows_of
from hearts_env.policy.bounds import possible_margins
from training import evaluate, exploit, rank
from training.apps.play.match import Match
from training.config import load_config

TWELVE = Rules(deck="♣QKA ♦QKA ♥QKA ♠QKA", pass_count=1)


def test_it_is_hard_to_exploit_in_tiny_where_version_2_stays_as_it_was():
    newest, older = (
        exploit(n, exact=True, variant="tiny") for n in ("pretrained", "pretrained-v2")
    )
    assert newest.margin < 0.12 and older.margin == pytest.approx(1.04, abs=0.01)


@pytest.mark.parametrize("rules", [Rules("tiny"), Rules("mini", 3), Rules("mini", 4)], ids=str)
def test_it_beats_the_heuristic_in_the_small_presets(rules):
    result = evaluate("pretrained", "heuristic", rules=rules, deals=1000)
    assert result.low > 0 and not any("not trained" in note for note in result.notes)


def test_results_and_records_name_the_version_that_played(tmp_path):
    path = tmp_path / "games.jsonl"
    found = evaluate("random", "pretrained,sample=true", variant="mini", deals=2, save=path)
    assert found.opponents[0].name == "pretrained-v3,sample=true"
    assert set(load_records(path)[0].names) == {"random", "pretrained-v3,sample=true"}
    ranking = rank(["pretrained-v3", "pretrained"], "pretrained", variant="tiny", deals=2)
    assert [row.name for row in ranking.rated] == ["pretrained-v3", "pretrained-v3 #2"]
    assert ranking.against.name == "pretrained-v3"


def test_a_response_starts_ahead_in_a_small_game(tmp_path):
    brief = ["budget.hands=32", "workers=1", "monitor.deals=0"]
    found = exploit("heuristic", brief, variant="tiny", deals=400, out=tmp_path / "run")
    assert found.init == load_config(found.run / "config.yaml").init == "pretrained-v3"
    assert found.untrained.low > 0


def test_advice_names_the_version_and_says_that_it_has_not_learned_the_game(hearts):
    hand = "--hand", "QC KH AS", "--variant", "tiny", "--rule", "moon=add", "--deals", 2, "--json"
    own, other = hearts("advise", *hand), hearts("advise", "heuristic", *hand)
    assert json.loads(own.out)["agent"] == json.loads(other.out)["priced_by"] == "pretrained-v3"
    assert "The coach, pretrained-v3, was not trained on tiny for 3" in other.err


@pytest.mark.parametrize("name", ["pretrained", "pretrained-v2"])
def test_a_hint_expects_no_margin_that_the_game_cannot_give(name):
    for seed in range(20, 30):
        assert -8 <= Match(Rules("mini"), resolve(name), seed).hint().value <= 8 / 3 + 1e-9


@pytest.mark.parametrize(
    ("rules", "bounds"),
    [(Rules("mini"), (-8, 8 / 3)), (Rules(), (1 / 3 - 25, 26)), (Rules("partnership"), (-26, 26))],
)
def test_the_bounds_at_the_start_are_the_worst_and_the_best_hand(rules, bounds):
    rows = rows_of(Views.of(*[Game(rules, 0).view()] * 2))
    assert possible_margins(rows, np.array([-99.0, 99.0])) == pytest.approx(bounds)


@pytest.mark.parametrize(
    "rules",
    [
        TWELVE,
        Rules("omnibus", 3, deck="♣QKA ♦JKA ♥QKA ♠QKA", moon="subtract", no_trick_bonus=-5),
        Rules("partnership", deck="♣QKA ♦QKA ♥QKA ♠QKA"),
        Rules("olsen", 3, deck="♣JQKA ♥QKA ♠QKA", moon_needs="dealt"),
    ],
)
def test_the_true_margin_always_lies_within_the_bounds(rules):
    for seed in range(100):
        game, views = Game(rules, seed, episode="hand"), []
        while not game.over:
            views.append(game.view())
            game.play(game.legal[seed % len(game.legal)])
        points = np.array(game.history[0].points)
        margins = (points[: rules.sides].sum() - points) / (rules.sides - 1) - points
        true = margins[[view.seat for view in views]]
        assert possible_margins(rows_of(Views.of(*views)), true) == pytest.approx(true)
