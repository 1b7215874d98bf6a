"""Sweeps: their mixes and names, going on after a stop, and a run that fails."""

import csv
import sys
from pathlib import Path

import pytest

from hearts_env import InputError
from training import TrainingError, load_agent, run_folder
from training.config.grid import grid_configs, sweep_folder
from training.runs.dependencies import Dependencies
from training.runs.sweep import auto_cores, plan_trials, run_trials

from .support import PROBES, SMALL, assert_same_run

FAILS_LATER = """
def extra(hands):
    assert len(hands.cards) != 32, "a slip"
    return 0.0 * hands.cards
"""


def test_every_mix_is_named_by_the_keys_that_vary():
    configs = grid_configs("quick", ["ppo.gae_lambda=0.3, 1", "seed=1,2", "budget.hands=5e4"])
    assert {
        name: (c.settings["gae_lambda"], c.seed, c.budget.hands) for name, c in configs.items()
    } == {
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
        (["match_share=0.5", "seed=1,2"], "no effect in any run"),
        (["algorithm=mmd,dmc", "ppo.clip=0.1"], "has no effect with algorithm=mmd"),
        (["seed"], "not of the form key=value"),
        ([f"ppo.{key}=1,2,3,4,5,6" for key in "abcd"], "1,296 runs"),
        (["seed=1,2", "--against", "nobody"], "no agent name"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(hearts, words, message):
    refused = hearts("sweep", "quick", *words, "--out", "sweep")
    assert refused.status == 2 and message in refused.err and not Path("sweep").exists()


def test_a_key_varies_only_the_runs_in_which_it_has_an_effect():
    configs = grid_configs("quick", ["algorithm=ppo,mmd", "ppo.clip=0.1,0.3", "mmd.epochs=2"])
    assert {name: c.settings["epochs"] for name, c in configs.items()} == {
        "algorithm=ppo_clip=0.1": 1,
        "algorithm=ppo_clip=0.3": 1,
        "algorithm=mmd": 2,
    }
    configs = grid_configs("quick", ["objective=hand,match", "match_share=0.5,0.9"])
    assert [(c.objective, c.match_share) for c in configs.values()] == [
        ("hand", 0.9),
        ("match", 0.5),
        ("match", 0.9),
    ]


def plan(*words):
    return plan_trials(grid_configs("quick", [*SMALL, *words]), Path("sweep"), ())


def test_without_out_the_same_command_finds_its_folder_again():
    def folder(*words):
        return sweep_folder("configs/tiny.yaml", words)

    assert folder("algorithm=ppo,mmd", "seed=1,2") == Path("runs/tiny-by-algorithm-seed")
    assert folder("seed=1,2", "ppo.clip=0.1") == folder("ppo.clip=0.1", "seed=1,2,3")
    others = [["seed=1,2"], ["seed=1,2", "ppo.clip=0.1"], ["seed=1,2", "ppo.clip=0.2"], ["seed=1"]]
    assert len({folder(*words) for words in others}) == 4


def test_every_algorithm_gets_its_own_settings_and_ten_checkpoints(tmp_path):
    configs = grid_configs("tiny", ["algorithm=ppo,mmd,rnad,dmc,nfsp", "seed=1,2,3"])
    trials = plan_trials(configs, tmp_path, ())
    assert len(trials) == 15 and trials[-1].folder.name == "algorithm=nfsp_seed=3"
    for trial, config in zip(trials, configs.values(), strict=True):
        assert (trial.config.settings, trial.cores) == (config.settings, 1)
        saving = trial.config.checkpoint
        assert config.budget.hands / saving.every_hands == pytest.approx(10) and saving.limit >= 10


def test_runs_side_by_side_fit_in_memory(monkeypatch, train):
    monkeypatch.setattr("training.runs.resources.usable_cores", lambda: 8)
    monkeypatch.setattr("training.runs.resources.usable_memory", lambda: 3e9)
    assert auto_cores(plan("seed=1,2")) == 4
    assert auto_cores(plan("ppo.hands_per_update=32,20000", "budget.hands=1e6")) == 2


def test_a_finished_run_is_known_by_its_config_and_by_what_it_named(train):
    fixed = ["checkpoint.every_hands=48", "opponents.agents=[opp]"]
    train(out="opp")
    train(*fixed, "seed=1", out="sweep/run")
    trials = plan(*fixed, "seed=1,2")
    assert [(trial.folder.name, trial.done) for trial in trials] == [("run", 1), ("seed=2", 0)]
    with pytest.raises(InputError, match="holds a run with another budget"):
        plan(*fixed, "seed=1", "budget.hands=128")

    Path("opp").rename("old")
    assert plan(*fixed, "seed=1,2")[0].done == 1
    train("seed=9", out="opp")
    train(*fixed, "seed=2", out="sweep/seed=2")
    later = plan(*fixed, "seed=1,2")
    assert [(trial.outdated_by, trial.done) for trial in later] == [("opp", 0), ("", 1)]
    with pytest.raises(TrainingError, match="opp changed during the sweep"):
        run_trials([trials[0], later[1]], 1, ())

    (trial,) = plan("workers=auto", "budget.seconds=5", "seed=3,4")[:1]
    assert (trial.config.workers, trial.config.checkpoint.every_seconds) == (1, 0.5)


@pytest.mark.parametrize(
    "name", ["my bot.py:Bot", "my bot.py", "exec:python -u 'my bot.py' --log notes.txt,seconds=2"]
)
def test_code_counts_as_changed_when_its_file_has(monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)
    held = Dependencies()
    Path("my bot.py").write_text("first")
    held.pin(name, True)
    Path("notes.txt").write_text("what the bot wrote")
    assert held.changed(()) == []
    Path("my bot.py").write_text("second")
    assert held.changed(()) == list(held.code)


def test_a_run_whose_code_was_mended_starts_again_and_the_old_one_is_kept(hearts, train):
    Path("reward.py").write_text(FAILS_LATER)
    words = ["shaping=reward.py:extra", "checkpoint.every_hands=32"]
    folder = sweep_folder("quick", [*SMALL, *words])
    with pytest.raises(Exception, match="a slip"):
        train(*words, out=folder / "run")
    Path("reward.py").write_text(FAILS_LATER.replace("!= 32", "!= 0"))
    ended = hearts("sweep", "quick", *SMALL, *words, "--deals", 0)
    assert ended.status == 0 and "reward.py has changed" in ended.err
    hands = [load_agent(folder / name).hands for name in ("run", "outdated/run.1")]
    assert hands == [96, 0]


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
