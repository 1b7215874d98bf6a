"""What every algorithm gets for free, and that the built-in ones get nothing more."""

import ast
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import training
from hearts_env import Game, InputError, Rules
from hearts_env.policy.checkpoint import read_checkpoint
from training import Decisions, load_agent, resume, train, write_report
from training.config import load_config
from training.config.algorithm import ALGORITHMS
from training.runs.loop import Bookkeeper
from training.selfplay.buffer import Buffer
from training.selfplay.cluster import Cluster

from ..engine.support import PRESET_GAMES
from ..runs.support import ROOT, assert_same_run, tensor_bytes, untimed_metrics

BRIEF = ["budget.hands=96", "monitor.deals=0", "network={width: 16, card_width: 16}"]
# So that buffers and populations overflow within three updates.
CRAMPED = {
    "nfsp": ["nfsp.replay=900", "nfsp.reservoir=700"],
    "rnad": ["rnad.anchor_every=1"],
    "psro": ["psro.response_updates=1", "psro.population=2", "psro.payoff_deals=2"],
    "escher": ["escher.reservoir=300"],
}
EXPERT = f"{ROOT}/examples/expert_iteration.py:ExpertIteration"
KEEPER = """
import numpy as np, torch
from training import Algorithm

class Keeper(Algorithm):
    def begin(self):
        self.count, self.history, self.layer = np.float32(0), [], torch.nn.Linear(2, 2)
        self.extra = {}

    def learn(self, decisions):
        self.count += len(decisions)
        self.history.append(len(decisions))
        self.last, self.noise = decisions.rewards[:5], getattr(self, "noise", 0) + torch.rand(3)
        self.layer.weight.data += 1
        rest = self.noise.sum() + self.layer.weight.data.sum()
        self.log(total=self.count + sum(self.history) + rest)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def brief(algorithm, section=None, workers=1):
    section = section or algorithm
    sizes = [f"{section}.hands_per_update=32", f"{section}.minibatches=2"]
    return [f"algorithm={algorithm}", f"workers={workers}", *BRIEF, *sizes]


def assert_resumes_exactly(keys):
    """A copy of the run, as it was after two updates, ends as the run itself does."""
    saves, save = [], Bookkeeper.save

    def save_and_copy(self, *args, **kwargs):
        save(self, *args, **kwargs)
        saves.append(shutil.copytree("calm", f"copy{len(saves)}"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Bookkeeper, "save", save_and_copy)
        train("quick", [*keys, "checkpoint.every_seconds=0"], out="calm")
    assert load_agent(saves[2]).hands == 64
    assert_same_run(resume(saves[2], allow=["keeper.py"]), "calm")


@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_trains_on_every_game_and_resumes_exactly(name):
    games = json.dumps([*PRESET_GAMES, {"variant": "tiny"}])
    pool = [] if name == "psro" else ["opponents.agents=[random]"]  # It chooses its own.
    assert_resumes_exactly([*brief(name), *CRAMPED.get(name, ()), *pool, f"games={games}"])
    assert load_agent("calm").checkpoint.metadata.algorithm == name


@pytest.mark.parametrize("name", ["nfsp", "psro", "escher"])
def test_memories_resume_exactly_on_two_workers_even_if_one_has_no_hand(name):
    assert_resumes_exactly([*brief(name, workers=2), *CRAMPED[name], "budget.hands=97"])


@pytest.mark.parametrize(
    "keys",
    [
        ["algorithm=psro", "psro.hands_per_update=512", "psro.response_updates=8"],
        ["algorithm=escher", "escher.hands_per_update=512"],
        [f"algorithm={EXPERT}", "budget.hands=5000"],
    ],
    ids=["psro", "escher", "expert iteration"],
)
def test_it_learns_the_tiny_game(keys):
    run = train("tiny", ["workers=1", "budget.hands=30000", "monitor.deals=0", *keys])
    assert untimed_metrics(run)[-1]["exploitability"] < 0.3  # Even chances have 0.79.


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_built_in_one_imports_only_public_names(name):
    tree = ast.parse((ROOT / f"training/algorithms/{name}.py").read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module not in ("typing", "pydantic", "torch"):
            assert (node.module, node.level) == ("training", 0)
            assert {alias.name for alias in node.names} <= set(training.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))


def test_a_copy_trains_the_same_weights_and_its_agent_needs_no_copy():
    shutil.copy(ROOT / "training/algorithms/ppo.py", "mine.py")
    mine = train("quick", brief("mine.py:PPO", "ppo"))
    assert tensor_bytes(mine) == tensor_bytes(train("quick", brief("ppo")))
    with pytest.raises(InputError, match=r"--allow mine\.py"):
        resume(mine, ["budget.hands=128"])
    Path("mine.py").unlink()
    assert load_agent(mine).act(view := Game(seed=0).view()) in view.legal
    assert write_report([mine], "report", deals=0).is_file()


def test_its_own_attributes_resume_and_its_own_figures_are_logged():
    Path("keeper.py").write_text(KEEPER)
    assert_resumes_exactly(brief("keeper.py:Keeper", "keeper"))
    last = untimed_metrics("calm")[-1]
    assert last["total"] > 2 * last["decisions"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("self.extra = {}", "self.extra = {1: [print]}", "attribute extra cannot be saved"),
        ("total=", "hands=", "logs hands itself"),
        ("Keeper(Algorithm)", "Keeper", "must be a subclass of training.Algorithm"),
    ],
)
def test_a_fault_in_an_algorithm_is_named_before_a_run_begins(old, new, message):
    Path("keeper.py").write_text(KEEPER.replace(old, new))
    with pytest.raises(InputError, match=message):
        train("quick", brief("keeper.py:Keeper", "keeper"), out="run")
    assert not Path("run").exists()


def test_its_section_is_checked_and_filled_in():
    own = f"algorithm={ROOT / 'examples/reinforce.py'}:Reinforce"
    values = load_config("quick", [own, "reinforce.epochs=2e0"]).to_dict()
    assert (
        "ppo" not in values and values["reinforce"].items() > {"entropy": 0.05, "epochs": 2}.items()
    )
    for key, message in {
        "reinforce.entropi=1": "did you mean 'entropy'",
        "reinforce.entropy=-1": "greater than or equal to 0",
        "reinforce.learning_rate=-1": "greater than 0",
        "ppo.clip=0.1": "has no effect with algorithm=.*under reinforce",
    }.items():
        with pytest.raises(InputError, match=f"the override '{key}'.*{message}"):
            load_config("quick", [own, key])


def test_a_frozen_run_of_version_2_goes_on_with_its_networks_and_buffers():
    run = shutil.copytree(ROOT / "tests/runs/samples/run-v2", "run")
    before = read_checkpoint(Path(run, "latest.safetensors")).group("state.reservoir.buffer")
    after = read_checkpoint(resume(run, ["budget.hands=48"]) / "latest.safetensors")
    assert [line["hands"] for line in untimed_metrics(run)] == [16, 32, 48]
    assert (after.metadata.algorithm, after.games) == ("nfsp", (Rules("tiny"),))
    held, kept = after.group("state.reservoir.buffer"), len(before["columns.cards"])
    assert 0 < kept < held["seen"]
    assert all((held[name][:kept] == before[name]).all() for name in before if name != "seen")


def test_a_strangers_run_folder_imports_nothing():
    run = train("quick", brief("ppo"))
    Path("theirs.py").write_text("open('imported', 'w').close()")
    (run / "config.yaml").write_text("algorithm: theirs.py:Theirs\n")
    with pytest.raises(InputError, match=r"--allow theirs\.py"):
        resume(run, ["theirs.epochs=2"])
    write_report([run], "report", deals=0)
    assert not Path("imported").exists()


def numbered(first, last):
    return Decisions(views=torch.arange(first, last))


def test_a_buffer_keeps_the_newest_and_a_reservoir_an_even_sample():
    newest, reservoir = Buffer(2000, False, Cluster()), Buffer(2000, True, Cluster())
    for first in range(0, 21_000, 700):
        newest.add(numbered(first, first + 700))
        reservoir.add(numbered(first, first + 700))
    assert sorted(newest.columns["views"].tolist()) == list(range(19_000, 21_000))
    assert np.bincount(reservoir.columns["views"] // 4200) == pytest.approx([400] * 5, abs=60)
