"""Sweeps: their mixes and names, going on after a stop, and a run that fails."""

import csv
import sys
from pathlib import Path

import pytest

from hearts_env import InputError
from training import load_agent, run_folder
from training.config.grid import grid_configs
from training.runs.sweep import plan_trials, run_trials

from .support import PROBES, SMALL, assert_same_run


def test_every_mix_is_named_by_the_keys_that_vary():
    configs = grid_configs("quick", ["ppo.gae_lambda=0.3, 1", "seed=1,2", "budget.hands=5e4"])
    assert {name: (c.ppo.gae_lambda, c.seed, c.budget.hands) for name, c in configs.items()} == {
        f"gae_lambda={trust}_seed={seed}": (trust, seed, 50_000)
        for trust in (0.3, 1)
        for seed in (1, 2)
    }
    assert list(grid_configs("quick", ["seed=1"])) == ["run"]


@pytest.mark.parametrize(
    ("word", "opponents"),
    [
        ("opponents.agents=[],[a, b],[{name: c, weight: 2}]", [[], ["a", "b"], ["c"]]),
        ("opponents.agents.0=search,effort=5,random", [["search,effort=5"], ["random"]]),
        ("opponents.agents.0='a,b',it's,a's", [["a,b"], ["it's"], ["a's"]]),
        ("opponents.agents.0=../../a,..-..-a", [["../../a"], ["..-..-a"]]),
    ],
)
def test_a_value_may_hold_commas_and_its_folder_is_plain(word, opponents):
    configs = grid_configs("league", [word])
    assert [[a.name for a in c.opponents.agents] for c in configs.values()] == opponents
    assert not set("".join(configs)) & set("/\\:,'\" []{}")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["seed=1,2,1.0"], "seed=1 and seed=1.0 are the same run"),
        (["seed=1,2", "seed=3"], "are the same run"),
        (["budget.hands=50,000"], "is unclear"),
        (["ppo.entropy=0,05"], "is unclear"),
        (["seed=1,2,"], "is unclear"),
        (["ppo.clip=0.1,-1"], "greater than 0, not -1\nThat is in the run clip=-1."),
        (["seed"], "not of the form key=value"),
        ([f"ppo.{key}=1,2,3,4,5,6" for key in "abcd"], "1,296 runs"),
        (["seed=1,2", "--against", "nobody"], "no agent name"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(hearts, words, message):
    refused = hearts("sweep", "quick", *words, "--out", "sweep")
    assert refused.status == 2 and message in refused.err and not Path("sweep").exists()


def test_a_finished_run_is_known_by_its_config_and_another_is_refused(train, caplog):
    def plan(*words):
        return plan_trials(grid_configs("quick", [*SMALL, *words]), Path("sweep"))

    fixed = ["checkpoint.every_hands=48", "opponents.agents=[opp]"]
    train(out="opp")
    train(*fixed, "seed=1", out="sweep/run")
    trials = plan(*fixed, "seed=1,2")
    assert [(trial.folder.name, trial.done) for trial in trials] == [("run", 1), ("seed=2", 0)]
    with pytest.raises(InputError, match="holds a run with another budget"):
        plan(*fixed, "seed=1", "budget.hands=128")

    Path("opp").rename("old")
    train("seed=9", out="opp")
    train(*fixed, "seed=2", out="sweep/seed=2")
    run_trials(plan(*fixed, "seed=1,2"), 1, ())
    assert "opp changed during the sweep" in caplog.text

    (trial,) = plan("workers=auto", "budget.seconds=5", "seed=3,4")[:1]
    assert (trial.config.workers, trial.config.checkpoint.every_seconds) == (1, 0.5)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_a_sweep_survives_a_failed_run_and_goes_on_after_a_stop(hearts, train, monkeypatch):
    shapings = f"shaping={PROBES}:one_number,{PROBES}:stop_sweep_on_cue"
    asked = ["sweep", "quick", *SMALL, shapings, "--out", "my sweep", "--cores", 1, "--deals", 2]
    stopped = hearts(*asked)
    (run,) = (path.parent for path in Path("my sweep").glob(f"*/{run_folder.CONFIG}"))
    assert (stopped.status, load_agent(run).hands) == (143, 64)

    monkeypatch.setenv("PROBE_UPDATES", "0")
    ended = hearts(*asked)
    assert ended.status == 1 and "1 of 2 runs failed" in ended.err
    assert "in the shape of hands.cards" in ended.err
    assert "from hand 64" in (run / run_folder.SWEEP_LOG).read_text()
    assert_same_run(run, train(f"shaping={PROBES}:stop_sweep_on_cue"))
    assert ended.out.strip() == str(Path("my sweep/report/index.html"))
    with Path("my sweep/report/curves.csv").open(encoding="utf-8-sig") as curves:
        assert {row["hands"] for row in csv.DictReader(curves)} == {"32", "64", "96"}
