"""A network that grows plays on as it did, and its new units learn."""

import numpy as np
import pytest

import training
from benchmarks.common import GAMES
from hearts_env import Batch, InputError
from training import load_agent, resume

from ..runs.support import PROBES

SHORT = ["workers=1", "budget.hands=64", "ppo.hands_per_update=32", "monitor.deals=0"]
LARGER = ["grow.width=400", "grow.depth=4", "grow.card_width=176"]


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *keys, config="finetune": training.train(config, [*SHORT, *keys])


def judgements(name):
    agent, batch, found = load_agent(name), Batch(GAMES, 21, 0), []
    walker = load_agent("heuristic")
    for _ in range(6):
        found += [np.append(*agent.assess(view)) for view in batch.views()]
        for _ in range(7):
            batch.step(walker.act_batch(batch.views(), np.arange(21)))
    return np.array(found)


@pytest.mark.parametrize("init", ["pretrained-v0", "pretrained-v1", "pretrained-v2"])
def test_it_plays_on_as_it_did(train, init):
    run = train(f"init={init}", "objective=match", "ppo.learning_rate=1e-12", *LARGER)
    network = load_agent(run).checkpoint.metadata.network
    assert (network.width, network.depth, network.card_width) == (400, 4, 176)
    assert judgements(run) == pytest.approx(judgements(init), abs=2e-3)


def test_every_new_part_learns_and_the_run_goes_on(train):
    frozen = train("init=pretrained-v0", "ppo.learning_rate=1e-12", *LARGER)
    learned = train("init=pretrained-v0", "objective=match", "ppo.weight_decay=0", *LARGER)
    midway = load_agent(learned).checkpoint.group("network")
    run = resume(learned, ["budget.hands=96"])
    before, after = (load_agent(each).checkpoint.group("network") for each in (frozen, run))
    assert after["blocks.3.weight"].shape == (400, 400)
    for name in before:
        # A lone weight can wander back to its start, so it is looked at twice.
        moved = np.maximum(*(np.abs(each[name] - before[name]) for each in (midway, after))) > 1e-6
        assert moved[-30:].any() and moved.T[-30:].any(), name
    with pytest.raises(InputError, match="grow cannot change within a run"):
        resume(run, ["grow.width=500"])
    again = load_agent(train(f"init={run}", config=run / "config.yaml"))
    assert again.checkpoint.metadata.network == load_agent(run).checkpoint.metadata.network


def test_what_cannot_grow_is_refused(train):
    with pytest.raises(InputError, match="width is 100, but init's network already has 256"):
        train("init=pretrained-v0", "grow.width=100")
    with pytest.raises(InputError, match="so give init too"):
        train("grow.depth=2", config="quick")
    module = f"{PROBES}:Watched"
    own = train(f"network.class={module}", config="quick")
    with pytest.raises(InputError, match="grow is for the built-in networks"):
        training.train("quick", [*SHORT, f"init={own}", "grow.depth=2"], allow=[PROBES])
