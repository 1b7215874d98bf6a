"""What a run keeps from its `init`."""

import shutil
from pathlib import Path

import pytest

import training
from hearts_env import InputError, Rules
from training import load_agent
from training.config import load_config
from training.config.grid import grid_configs
from training.runs.job import new_job
from training.runs.sweep import plan_trials

BRIEF = ["workers=1", "budget.hands=8", "monitor.deals=0"]


def settled(config, *keys):
    return new_job(load_config(config, keys), ()).config


@pytest.mark.parametrize(
    ("words", "objective"),
    [
        ("finetune game.moon=subtract", "match"),
        ("finetune match_share=0.5", "match"),
        ("strong init=pretrained", "match"),
        ("finetune objective=hand", "hand"),
        ("finetune init=pretrained,objective=hand", "hand"),
        ("finetune init=null", "hand"),
        ("exploit", "hand"),
    ],
)
def test_a_run_keeps_the_objective_of_its_init_unless_told(words, objective):
    config = settled(*words.split())
    assert (config.objective, config.match_after) == (objective, 0)


def test_a_run_keeps_the_game_of_its_init_unless_told(train):
    init = f"init={train('game={variant: olsen, players: 5, moon: subtract, rounds: 2}')}"
    assert settled("finetune", init).objective == "hand"
    assert settled("finetune", init).rules == (Rules("olsen", 5, moon="subtract", rounds=2),)
    changed = settled("finetune", init, "game.players=4", "game.target=50")
    assert changed.rules == (Rules("olsen", 4, moon="subtract", target=50),)
    assert settled("finetune", init, "game.variant=hearts").rules == (Rules(),)
    assert settled("omnibus", init).rules == (Rules("omnibus"),)


def test_a_run_stores_the_version_of_pretrained():
    config = settled("finetune", "monitor.against=pretrained")
    assert config.init == config.monitor.against == "pretrained-v3"


def test_the_same_command_finds_its_run_and_another_does_not(train):
    keys = [
        *BRIEF,
        "checkpoint.every_hands=8",
        f"init={train('objective=match', 'game.players=3')}",
    ]

    def plan(*more):
        return plan_trials(grid_configs("finetune", [*keys, *more]), Path("sweep"), ())

    (trial,) = plan("game.moon=off")
    run = training.train(trial.config.as_given(), out=trial.folder)
    agent = load_agent(run)
    assert (agent.objective, agent.games) == ("match", (Rules(players=3, moon="off"),))
    shutil.rmtree("runs")
    assert plan("game.moon=off")[0].done == plan("game.moon=off", "objective=match")[0].done == 1
    for more, key in ([], "game"), (["game.moon=off", "objective=hand"], "objective"):
        with pytest.raises(InputError, match=f"holds a run with another {key}"):
            plan(*more)
    assert training.train("finetune", [*keys, "game.moon=off"], out=run, auto_resume=True) == run
