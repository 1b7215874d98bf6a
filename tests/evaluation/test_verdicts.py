"""A verdict claims no more than the games have shown."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hearts_env import Rules
from hearts_env.agents.names import resolve
from training import evaluate, rank
from training.evaluation.entries import unfamiliar_game_note

from . import bots
from .support import copy_run


def test_two_deals_that_agree_show_nothing(hearts):
    command = ("eval", "random", "--against", "random", "--deals", 2, "--seed", 69)
    result = json.loads(hearts(*command, "--json").out)
    assert result["margin"] == pytest.approx(14 / 3)
    assert (result["low"], result["high"], result["verdict"]) == (None, None, "cannot tell")
    assert "a verdict needs at least 6 deals" in hearts(*command).out


def test_a_verdict_needs_six_samples():
    few = evaluate("heuristic", "random", deals=5)
    assert few.low > 0
    assert (few.verdict, few.more_needed) == ("cannot tell", 1)
    assert evaluate("heuristic", "random", deals=6).verdict == "better"


@pytest.mark.parametrize("matches", [2, 6])
def test_a_win_rate_of_equal_agents_misses_one_half_at_most_5_times_in_100(matches):
    asked = {"matches": matches, "options": {"rounds": 1}}
    results = [evaluate("random", "random", seed=seed, **asked) for seed in range(200)]
    assert sum(not result.win_low <= 0.5 <= result.win_high for result in results) <= 12


def test_nobody_wins_a_match_that_is_cut_off():
    result = evaluate("heuristic", "random", matches=1, options={"target": 10**6})
    assert (result.win_rate, result.mean_place, result.hands) == (0.5, 2.5, 6000)
    assert result.margin > 3
    assert "6 of the 6 matches played were cut off after 1,000 hands" in result.notes[0]


def test_a_repeated_seed_is_one_seed(tiny_run, tmp_path):
    first = copy_run(tiny_run, tmp_path / "first", seed=1)
    again = copy_run(tiny_run, tmp_path / "again", seed=1, noise=0.05)
    second = copy_run(tiny_run, tmp_path / "second", seed=2, noise=0.05)

    one = evaluate([first, again], deals=6)
    assert (one.seeds, one.across_runs) == ((1, 1), False)
    assert one.to_dict()["interval_over"] == "deals"
    assert "all trained with seed 1, so they count as one run" in one.notes[0]
    assert "about these two checkpoints only" in one.notes[1]

    two = evaluate("heuristic", [first, again, second], deals=6)
    a, b, c = (pair.margin for pair in two.pairs)
    assert len({a, b, c}) == 3
    assert (two.seeds, two.margin) == ((1, 2), pytest.approx(((a + b) / 2 + c) / 2))


def test_a_run_on_both_sides_is_pointed_out(tiny_run):
    notes = evaluate([tiny_run, "random"], tiny_run, deals=1).notes
    assert f"On both sides, which pulls the margin towards 0: {tiny_run}." in notes


@pytest.mark.parametrize(
    ("words", "agents", "opponents"),
    [
        ("random heuristic --against random search random", 2, 3),
        ("random --against=heuristic search --seed 1", 1, 2),
        ("random --against heuristic --json search", 2, 1),
        ("random heuristic --against random --against heuristic", 2, 2),
        ("--against random heuristic", 1, 1),
        ("--against random search --seed 1 heuristic", 1, 2),
    ],
)
def test_the_names_after_against_are_all_opponents(words, agents, opponents, hearts):
    result = json.loads(hearts("eval", *words.split(), "--deals", 1, "--json").out)
    assert (len(result["agents"]), len(result["opponents"])) == (agents, opponents)


def test_quoted_patterns_are_expanded(hearts, tiny_run, tmp_path):
    for name in ("b2", "b1", "pretrained"):
        shutil.copytree(tiny_run, tmp_path / name)
        shutil.copy(bots.__file__, tmp_path / name)
    done = hearts("eval", "pre*", "--against", "b?,sample=true", "--deals", 1, "--json")
    result = json.loads(done.out)
    assert [Path(each["name"]).name for each in result["agents"]] == ["pretrained"]
    assert [each["name"] for each in result["opponents"]] == ["b1,sample=true", "b2,sample=true"]
    assert result["agents"][0]["sha256"] == result["opponents"][0]["sha256"]
    assert len(rank("b*/bots.py:Lowest", deals=1).rated) == 2
    assert "one --against" in hearts("rank", "random", "--against", "b*").err
    assert "'z*' is no agent" in hearts("eval", "z*").err


def test_a_path_is_a_folder_and_a_word_is_a_built_in_agent(tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_run, "pretrained")
    kept = len(list(Path("pretrained/checkpoints").iterdir()))
    assert len(rank(Path("pretrained"), "random", deals=1).rated) == kept > 1
    assert [row.name for row in rank("pretrained", "random", deals=1).rated] == ["pretrained-v3"]
    both = rank([Path("pretrained"), "pretrained"], deals=1, keep_going=True)
    assert len({row.sha256 for row in both.rated}) == 2


def test_the_length_of_a_match_makes_no_game_unfamiliar(tiny_run):
    agent = resolve(tiny_run)
    assert unfamiliar_game_note(agent, Rules(target=30)) is None
    assert "was not trained on" in unfamiliar_game_note(agent, Rules(target=30, moon="off"))


def test_the_global_generators_follow_the_seed_and_are_handed_back():
    torch = pytest.importorskip("torch")

    class Gambler(bots.Highest):
        def act(self, view):
            roll = random.randrange(99) + np.random.randint(99) + torch.randint(99, ()).item()
            return view.legal[roll % len(view.legal)]

    def draws():
        return random.random(), np.random.random(), torch.rand(()).item()

    results, afterwards = [], []
    for state, plays in ((1, True), (2, True), (2, False)):
        random.seed(state), np.random.seed(state), torch.manual_seed(state)
        results.append(plays and evaluate(Gambler, deals=3))
        afterwards.append(draws())
    assert results[0] == results[1]
    assert afterwards[1] == afterwards[2]


def test_weights_drawn_right_after_importing_torch_repeat(tmp_path):
    torch = pytest.importorskip("torch")
    code = "import torch\nprint(torch.rand(()).item())\nclass Bot:\n    act = print"
    (tmp_path / "net.py").write_text(code)
    program = "from training.evaluation.entries import enter; import sys; enter(sys.argv[1])"
    command = [sys.executable, "-c", program, f"{tmp_path / 'net.py'}:Bot"]
    drawn = float(subprocess.run(command, capture_output=True, check=True).stderr)
    assert drawn == torch.rand((), generator=torch.Generator().manual_seed(0)).item()
