import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearts_env import InputError, Rules, __version__
from hearts_env.game.record_files import load_records
from hearts_env.rules.options import OPTIONS
from training.cli.options import rule_options
from training.evaluation.terms import GameChoice

from . import bots

SAMPLES = Path(__file__).parent / "samples"
# Agents that can never change, so that the samples pin the deals and the statistics too.
FROZEN = {
    "evaluation-v1.json": ["eval", "random", "--against", "random", "--matches", 4, "--json"],
    "ranking-v1.json": [
        "rank",
        "random",
        "random",
        "nobody",
        "--keep-going",
        "--deals",
        5,
        "--json",
    ],
    "ranking-v1.csv": ["rank", "random", "random", "--deals", 5, "--csv"],
}


def parse_rules(variant, players, pairs, base=None):
    return GameChoice(base, variant, players, rule_options(pairs)).rules_for([])


@pytest.mark.parametrize("name", FROZEN)
def test_results_keep_their_format(name, hearts):
    def read(text):
        if name.endswith(".csv"):
            return text.splitlines()
        text = text.replace(
            "shooter, stranger, pretrained, expert", "pretrained"
        )  # An older sample.
        values = json.loads(text, parse_float=lambda number: round(float(number), 8))
        return values | {"package_version": None}

    assert read(hearts(*FROZEN[name]).out) == read((SAMPLES / name).read_text(encoding="utf-8"))


def test_json_repeats_exactly_and_holds_nothing_that_agents_print(hearts):
    command = ("eval", bots.named("Chatty"), "--deals", 3, "--seed", 9, "--json")
    first = hearts(*command)
    assert (first.status, first.out) == (0, hearts(*command).out)
    result = json.loads(first.out)
    assert result["low"] < result["margin"] < result["high"]
    assert (result["deals"], result["seed"], result["package_version"]) == (3, 9, __version__)
    assert result["opponents"] == [{"name": "heuristic-v0", "sha256": None}]
    assert "printed by Python" in first.err
    assert "written to the descriptor" in first.err
    assert json.loads(hearts(*command, "--timing").out)["style"]["seconds_per_move"] > 0


def test_the_table_gives_the_figures_of_the_json(hearts):
    command = ("eval", "heuristic", "--against", "random", "--matches", 10, "--seats", 1)
    table, result = hearts(*command).out, json.loads(hearts(*command, "--json").out)
    assert re.search(rf"Win rate +{result['win_rate']:.1%} .* 25\.0%", table)
    assert re.search(rf"Mean place +{result['mean_place']:.2f} .* 2\.50", table)
    assert f"{result['low']:+.2f} to {result['high']:+.2f}" in table
    assert "Verdict: better" in table
    undecided = hearts("eval", "random", "--against", "random", "--deals", 30, "--seed", 1).out
    assert re.search(r"cannot tell: about [\d,]+ more deals needed", undecided)


def test_names_are_not_read_as_markup(hearts, tmp_path):
    (tmp_path / "[red] bøt.py").write_text(Path(bots.__file__).read_text())
    for command in (["eval"], ["rank", "random"]):
        assert "[red] bøt.py:Lowest" in hearts(*command, "[red] bøt.py:Lowest", "--deals", 2).out


def test_a_failing_agent_gives_status_3_the_seed_the_line_and_a_record(hearts, tmp_path):
    done = hearts("eval", bots.named("RaisesOnQueen"), "--seed", 41, "--json")
    assert (done.status, done.out) == (3, "")
    assert "RaisesOnQueen raised ZeroDivisionError" in done.err
    assert "seed 41" in done.err
    assert 'raise ZeroDivisionError("a bug")' in done.err
    (path,) = tmp_path.glob("hearts-failure-*.jsonl")
    assert str(path) in done.err
    assert bots.named("RaisesOnQueen") in load_records(path)[0].names


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval heuristc", "did you mean 'heuristic'"),
        ("eval random --rule mon=off", "did you mean 'moon'"),
        ("eval random --variant olsen --players 6", "3 or 4 or 5"),
        ("eval random --seed -1", "seed must be"),
        ("rank random heuristic --json --csv", "not both"),
        ("rank random --against random --against heuristic", "one --against"),
        ("rank random search --against random heuristic", "one --against"),
        ("report run --against random heuristic", "takes one name"),
        ("eval --against random heuristic search", "name the agents first"),
        ("eval random --variant olsen --variant spot", "--variant is given twice"),
        ("train quick --out a --out=b", "--out is given twice"),
    ],
)
def test_a_mistake_gives_status_2_and_its_cause(command, message, hearts):
    done = hearts(*command.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("pair", "options"),
    [
        ("moon=off", {"moon": "off"}),
        (" Moon = OFF ", {"moon": "off"}),
        ("first-trick-safe=No", {"first_trick_safe": False}),
        ("target=5e1", {"target": 50}),
        ("no_trick_bonus=−5", {"no_trick_bonus": -5}),
        (
            "deck=[2C,3C,4C,AC,2H,3H,4H,5H,6H,2S,QS,KS]",
            {"deck": "2C 3C 4C AC 2H 3H 4H 5H 6H 2S QS KS"},
        ),
        ("pass_cycle=1,3", {"pass_cycle": [1, 3]}),
        ("pass_cycle=[1, 0]", {"pass_cycle": [1, 0]}),
        ("card_points=jd:-10,10h=2", {"card_points": {"JD": -10, "TH": 2}}),
        ('card_points={"JD": -10}', {"card_points": {"JD": -10}}),
    ],
)
def test_rules_are_read_as_people_type_them(pair, options):
    assert parse_rules(None, None, [pair]) == Rules(**options)


def test_rules_go_on_top_of_a_checkpoints_game():
    base = Rules("spot", 4, target=200, pass_cycle=[3], moon="off")
    assert parse_rules(None, None, None, base) == base
    assert parse_rules(None, 3, ["rounds=2"], base) == Rules("spot", 3, rounds=2, moon="off")


@pytest.mark.parametrize(
    "pairs",
    [["moon"], ["moon="], ["players=3"], ["moon=off", "moon=add"], ["card_points=JD"], ["teams=2"]],
)
def test_bad_rules_are_refused(pairs):
    with pytest.raises(InputError, match=pairs[0].partition("=")[0]):
        parse_rules(None, None, pairs)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(OPTIONS), st.text("0123456789-e.,:=[]{}JDQSnaif_ ²", max_size=12) | st.text()
)
def test_any_rule_text_gives_rules_or_a_clear_error(name, text):
    with suppress(InputError):
        rules = parse_rules(None, None, [f"{name}={text}"])
        assert Rules(**rules.to_dict()) == rules
