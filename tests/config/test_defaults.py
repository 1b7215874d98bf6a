"""A config trains what was asked for: no more, no less, and with defaults that do no harm."""

import pytest

from hearts_env import InputError, Rules
from training.config import load_config, save_config
from training.config.algorithm import ALGORITHMS

from ..runs.support import ROOT

SAMPLES = ROOT / "tests/runs/samples"


def test_a_config_with_only_a_budget_is_quick():
    assert load_config({"budget": {"hands": 500}}) == load_config("quick", ["budget.hands=500"])


@pytest.mark.parametrize(
    ("name", "rules"),
    [("finetune", Rules(moon="subtract")), ("omnibus", Rules("omnibus", moon="subtract"))],
)
def test_a_bundled_config_adds_no_house_rule(name, rules):
    assert load_config(name, ["game.moon=subtract"]).rules == (rules,)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "name", ["quick", "tiny", "pretrained-base", SAMPLES / "run-v1/config.yaml"]
)
def test_starting_from_weights_takes_small_steps_unless_told_otherwise(name, algorithm):
    keys = ["init=pretrained", f"algorithm={algorithm}"]
    settings = load_config(name, keys).settings
    assert (settings["learning_rate"], settings["trains"]) == (1e-4, "policy")
    assert settings.get("entropy", 0) <= 0.005
    own = load_config(name, [*keys, f"{algorithm}.learning_rate=0.008"])
    assert own.settings["learning_rate"] == 0.008


def test_a_guess_and_a_run_from_nothing_take_the_usual_steps():
    usual = load_config("quick").settings["learning_rate"]
    guess = load_config("quick", ["init=pretrained-v0", "ppo.trains=guess"])
    assert guess.settings["learning_rate"] == usual
    assert load_config("exploit", ["init=null"]).settings["learning_rate"] == usual
    assert load_config("pretrained-v1-long", ["init=runs/a"]).settings["learning_rate"] == 7e-4


@pytest.mark.parametrize(
    "keys",
    [
        "match_share=0.5",
        "match_points=0.5",
        "opponents.snapshot_every=3",
        "opponents.keep_snapshots=3",
        "monitor.against=random monitor.deals=0",
        "checkpoint.every_hands=5 checkpoint.keep=0",
        "ppo.hands_per_worker=100 budget.hands=1000",
        "ppo.hands_per_worker=100 ppo.hands_per_update=100",
        "ppo.clip=0.3 ppo.trains=guess",
        "network.depth=2 network.class=a:b",
        "network.guess_width=8",
        "network.args.size=8",
        "mmd.magnet=0.1",
        "ppo.clip=0.1 algorithm=mmd mmd.magnet=0.1",
    ],
)
def test_a_key_that_would_have_no_effect_is_refused(keys):
    with pytest.raises(InputError, match=f"the override '{keys.split()[0]}'.*has no effect"):
        load_config("quick", keys.split())


def test_a_key_gives_way_to_a_later_switch_but_not_to_its_own_file():
    own = {"objective": "match", "match_share": 0.5, "ppo": {"clip": 0.3}}
    assert load_config(own, ["objective=hand", "algorithm=dmc"]).algorithm == "dmc"
    assert load_config(own | {"algorithm": "mmd", "mmd": {"magnet": 1}}).settings["magnet"] == 1
    for change in ({"objective": "hand"}, {"algorithm": "mmd"}):
        with pytest.raises(InputError, match="has no effect"):
            load_config(own | change)


def test_a_stored_config_of_version_1_means_what_it_did(tmp_path):
    text = (SAMPLES / "stopped-v1/config.yaml").read_text()
    (tmp_path / "old.yaml").write_text(text.replace("name: heuristic-v0", "name: pretrained"))
    old = load_config(tmp_path / "old.yaml")
    assert (old.version, old.algorithm, old.plays_with) == (2, "ppo", "torch")
    assert (old.settings["hands_per_worker"], old.settings["trains"]) == (256, "all")
    assert (old.network.alike, old.opponents.agents[0].name) == ("lowest", "pretrained-v0")
    assert (
        load_config(SAMPLES / "run-v1/config.yaml", ["ppo.clip=1"]).settings["decision_share"] == 1
    )
    save_config(old, tmp_path / "new.yaml")
    assert load_config(tmp_path / "new.yaml") == old
    (tmp_path / "old.yaml").write_text(text + "plays_with: auto\n")
    assert load_config(tmp_path / "old.yaml").plays_with == "numpy"
