"""`strong`: what it chooses for a budget, what it leaves to the user, and that it resumes."""

import pytest

from benchmarks.common import GAMES
from hearts_env import InputError
from training import load_agent, resume, train
from training.config import load_config, stored_config
from training.runs import loop, sizing
from training.runs.sizing import choices_for, sized

from .support import PROBES, assert_same_run

BRIEF = ["workers=1", "monitor.deals=0", "budget.hands=64"]


def chosen(*keys):
    return sized(load_config("strong", ["workers=1", *keys]))


def test_a_larger_budget_gets_a_larger_network_larger_batches_and_smaller_steps():
    minutes, hours, days = (chosen(f"budget.seconds={n}") for n in (240, 10_000, 200_000))
    for small, large in ((minutes, hours), (hours, days)):
        assert small.network.width < large.network.width
        assert small.settings["hands_per_update"] < large.settings["hands_per_update"]
        assert small.settings["learning_rate"] > large.settings["learning_rate"]
    assert days.network.gated and days.network.kind == "play-reader"
    assert [str(rules) for rules in days.rules] == ["hearts for 4"] and days.init is None


@pytest.mark.parametrize("budget", ["hands=1", "hands=1e12", "seconds=0.001", "seconds=1e9"])
def test_every_budget_gets_a_config(budget):
    assert chosen(f"budget.{budget}").from_budget == []


def test_seconds_count_once_for_each_worker(monkeypatch):
    monkeypatch.setattr(sizing, "most_workers", lambda config: 8)
    alone = chosen("budget.seconds=8000")
    assert chosen("budget.seconds=1000", "workers=8").network == alone.network
    assert chosen("budget.seconds=1000", "workers=auto").network == alone.network
    assert chosen("budget.hands=1e7", "workers=8").settings == chosen("budget.hands=1e7").settings


def test_under_torchrun_seconds_count_for_the_workers_of_all_machines(monkeypatch):
    alone = chosen("budget.seconds=8000")
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "job")
    monkeypatch.setenv("WORLD_SIZE", "8")
    assert chosen("budget.seconds=1000").settings == alone.settings


def test_the_users_own_keys_stand(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: strong\nnetwork: {width: 96}\n")
    config = sized(load_config(tmp_path / "mine.yaml", ["budget.hands=1e8", "ppo.entropy=0.11"]))
    assert (config.network.width, config.settings["entropy"]) == (96, 0.11)
    assert config.network.depth == choices_for(1e8)["depth"] > 1


def test_a_misspelt_key_is_named():
    with pytest.raises(InputError, match=r"from_budget\.0: should be 'kind', 'width'"):
        load_config("strong", ["from_budget=[widht]"])


@pytest.mark.parametrize(
    "keys",
    [
        ["init=pretrained-v0"],
        ["algorithm=mmd"],
        [f"network.class={PROBES}:Watched"],
        ["network.kind=play-reader", "precision=bfloat16"],
    ],
    ids=str,
)
def test_it_goes_with_other_keys(tmp_path, keys):
    run = train("strong", [*BRIEF, *keys], out=tmp_path / "run")
    config = stored_config(run / "config.yaml")
    assert config.settings["hands_per_update"] == choices_for(64)["hands_per_update"]
    assert (config.settings["learning_rate"] == 1e-4) == bool(config.init)


def test_all_games_are_the_full_size_ones():
    assert set(load_config("strong", ["games=ALL"]).rules) == set(GAMES)


def test_an_extended_run_keeps_what_it_chose(tmp_path):
    run = train("strong", BRIEF, out=tmp_path / "run")
    first = stored_config(run / "config.yaml")
    assert first.network.width == choices_for(64)["width"] and not first.from_budget
    assert stored_config(resume(run, ["budget.hands=96"]) / "config.yaml").network == first.network
    with pytest.raises(InputError, match="from_budget cannot change within a run"):
        resume(run, ["from_budget=[learning_rate]"])


def test_a_job_may_come_back_with_other_cores(tmp_path):
    keys = ["monitor.deals=0", "budget.seconds=0.01"]
    run = train("strong", [*keys, "workers=1"], out=tmp_path / "run")
    stored = (run / "config.yaml").read_text()
    (run / "config.yaml").write_text(stored.replace("minibatches: 4", "minibatches: 5"))
    assert stored_config(run / "config.yaml").settings["minibatches"] == 5
    assert train("strong", keys, out=run, auto_resume=True) == run
    with pytest.raises(InputError, match="holds a run with another network"):
        train("strong", [*keys, "network.width=8"], out=run, auto_resume=True)


def test_the_match_begins_on_the_way_and_the_run_resumes_exactly_across_it(tmp_path, monkeypatch):
    keys = [*BRIEF, "games=all", "objective=match", "match_share=1", "network.kind=play-reader"]
    keys += ["ppo.hands_per_update=16", "network.width=16", "checkpoint.every_seconds=0"]
    calm, record = train("strong", keys, out=tmp_path / "calm"), loop.Bookkeeper.record

    def record_and_fail(keeper, metrics):
        record(keeper, metrics)
        if keeper.done() == 0.5:
            raise KeyError

    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(loop.Bookkeeper, "record", record_and_fail)
        train("strong", keys, out=tmp_path / "cut")

    def heeds_the_score(run):
        return abs(load_agent(run).checkpoint.group("network")["stem.weight"][:, -1]).max() > 1e-4

    assert not heeds_the_score(tmp_path / "cut") and heeds_the_score(calm)
    assert_same_run(calm, resume(tmp_path / "cut"))


def test_five_minutes_of_a_gpu_buy_a_network_as_large_as_the_shipped_one():
    config = sized(load_config("strong", ["device=cuda", "workers=1", "budget.seconds=300"]))
    shipped = load_agent("pretrained-v2").checkpoint.metadata.network
    for size in ("width", "depth", "card_width", "guess_width"):
        assert getattr(config.network, size) >= getattr(shipped, size)
    assert config.update_size(1) > 32_000


@pytest.mark.parametrize(
    ("keys", "device"),
    [
        ([], "cuda:0"),
        (["budget.hands=1e7"], "cuda:0"),
        (["budget.seconds=20"], "cpu"),
        (["workers=8"], "cpu"),
        (["device=cpu"], "cpu"),
    ],
)
def test_it_takes_a_gpu_where_that_pays(monkeypatch, keys, device):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(sizing, "choose_device", lambda *_: None)
    assert sizing.placed(load_config("strong", keys)).device == device
