import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_env import InputError, Rules
from training.config import Config, bundled_names, load_config, save_config
from training.config.algorithm import algorithm_class
from training.config.mistakes import known_keys

from ..engine.support import seeded
from ..runs.support import ROOT

CLEAN = "seed: 3\ngame:\n  variant: spot\n  moon: off\nbudget:\n  hands: 1000000\n"
KEYS = [
    ".".join(key) for key in (*known_keys(), *known_keys(algorithm_class("ppo").Settings, ("ppo",)))
]
STAGES = [path.stem for path in (ROOT / "configs/pretrained").glob("*.yaml")]


@pytest.fixture
def load(tmp_path):
    def run(text, *overrides, encoding="utf-8"):
        path = tmp_path / "mine æ ø.yaml"
        path.write_bytes(text.encode(encoding))
        return load_config(path, overrides)

    return run


@pytest.mark.parametrize("name", [*bundled_names(), *STAGES])
def test_bundled_configs_load_and_survive_saving(name, tmp_path):
    save_config(load_config(name), tmp_path / "saved.yaml")
    assert load_config(tmp_path / "saved.yaml") == load_config(name.upper())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t\n") + "# Søren's\n",
        CLEAN.upper(),
        CLEAN.replace("1000000", "1e6"),
        CLEAN.replace("1000000", "1_000_000"),
        CLEAN.replace("1000000", "'1e6'").replace("3", '"3"'),
        CLEAN.replace("spot", "“spot”"),
        CLEAN.replace(" ", "\u00a0"),
        f"---\n{CLEAN}ppo:\n  # clip: 0.1\n",
    ],
)
def test_files_as_people_type_and_save_them(load, text, encoding):
    config = load(text, encoding=encoding)
    assert (config.rules, config.budget.hands) == ((Rules("spot", moon="off"),), 1_000_000)
    assert config == load(CLEAN)


def test_a_stray_byte_spoils_nothing_else(tmp_path):
    (tmp_path / "a.yaml").write_bytes("init: “José”\n".encode() + b"# caf\xe9\n")
    assert load_config(tmp_path / "a.yaml").init == "José"


def test_tags_and_merges_mean_what_yaml_says(load):
    text = """
network:
  class: a:b
  args:
    a: &a {x: 1, y: 1}
    b: &b {y: 2, z: 2}
    both: {<<: [*a, *b], x: 3}
    same: *a
    rest: [!!str 123, !!float 1, 2027-01-02, off, −2, 3e−4]
"""
    args = load(text, "network.args.a.x=9").network.args
    assert (args["both"], args["same"]) == ({"x": 3, "y": 1, "z": 2}, {"x": 1, "y": 1})
    assert repr(args["rest"]) == "['123', 1.0, '2027-01-02', 'off', -2, 0.0003]"


@seeded(200)
@given(st.text("01eox_.-−+:“” aN~=<", max_size=6) | st.sampled_from(["null", "True", "off"]))
def test_text_stays_text_through_saving(text):
    given = {"network": {"class": "a:b", "args": {"tag": text}}}
    assert load_config(given).network.args == {"tag": text}


@pytest.mark.parametrize(
    ("text", "overrides"),
    [
        ("", "games=all game.moon=off"),
        ("", "game.moon=off games=all"),
        ("game: {moon: off}", "games=all"),
        ("extends: every-game", "game.moon=off"),
        ("game: {variant: spot, rounds: 2}", "game.moon=add games=all game.moon=off"),
        ("game: {variant: spot, rounds: 2}", "game.moon=off games=all"),
    ],
)
def test_a_rule_holds_in_all_games(load, text, overrides):
    config, every = load(text, *overrides.split()), load_config("every-game")
    assert config.rules == tuple(Rules(r.variant, r.players, moon="off") for r in every.rules)
    assert config.game_weights == every.game_weights


def test_the_later_of_a_shared_rule_and_a_games_own_wins(load):
    games = "[{moon: subtract, target: 50}, {players: 3}]"
    assert load(f"games: {games}", "game.moon=off", "game.rounds=2").rules == (
        Rules(moon="off", rounds=2),
        Rules(players=3, moon="off", rounds=2),
    )
    assert [r.moon for r in load("game: {moon: off}", f"games={games}").rules] == [
        "subtract",
        "off",
    ]


@pytest.mark.parametrize(
    ("key", "message"),
    [("game.variant=spot", "not both"), ("game.players=5", "partnership is played by 4 or 6")],
)
def test_a_key_that_cannot_hold_in_all_games_is_refused(key, message):
    for keys in (["games=all", key], [key, "games=all"]):
        with pytest.raises(InputError, match=message):
            load_config("quick", keys)


def test_overrides(load):
    config = load(CLEAN, "PPO.learning_rate=3e-4", "budget.seconds=5", "game.teams=yes")
    assert (config.settings["learning_rate"], config.budget.hands, config.budget.seconds) == (
        3e-4,
        None,
        5,
    )
    assert config.rules == (Rules("spot", moon="off", teams=True),)
    assert load_config("mix", {"games.1.players": 5}).rules[1] == Rules(players=5)
    assert load_config("mix", ["game.variant=olsen"]).rules == (Rules("olsen"),)
    assert load_config("quick", ["game.card_points.JD=-10"]).rules[0].card_points == {"JD": -10}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nppo:\n  learnig_rate: 1", "line 3: ppo.learnig_rate: .*mean 'learning_rate'"),
        ("learning_rate: 1e-3", "line 1: .*did you mean 'ppo.learning_rate'"),
        ("seed: 1\nSeed: 2", r"line 2: seed is repeated \(first at line 1"),
        ("\nseed: many", "line 2: seed: should be a valid integer, not 'many'"),
        ("seed: true", "line 1: seed: should be a valid integer"),
        ("workers: 0", "line 1: workers: .* or auto"),
        ("ppo:\n  clip: .nan", "line 2: ppo.clip: should be a finite number"),
        ("ppo:\n  clip: NaN", "line 2: ppo.clip: should be a valid number"),
        ("game:\n  variant: olsen\n  players: 6", "line 3: game.players: olsen is played by"),
        ("game:\n  mon: off", "line 2: game.mon: .*did you mean 'moon'"),
        ("game:\n  self: 1", "line 2: game.self: .*no rule option"),
        ("games:\n- players: 4\n- variant: herts", "line 3: games.1.variant: .*'hearts'"),
        ("budget: {hands: 5, seconds: 5}", "line 1: budget: give either hands or seconds"),
        ("opponents: {current: 0}", "every opponent has weight 0"),
        ("network: {class: 'a:b', width: 7}", "width: has no effect on a:b"),
        ("network: {width: 1e9}", "network.width: should be less than or equal to 2048"),
        ("ppo: {hands_per_update: 1e9}", "hands_per_update: should be less than or equal"),
        ("ppo: {hands_per_update: all}", "hands_per_update: .* or auto, not 'all'"),
        ("ppo:\n\tclip: 1", "line 2: .*indent with spaces"),
        ("version: 3", "line 1: this config has the newer version 3"),
        ("just words", "this is no config"),
        ("seed: !!python/object/apply:os.getpid []", "line 1: YAML tags .* not supported"),
        pytest.param("seed: " + "[" * 5000, "nested more than 20 deep", id="deep"),
        pytest.param("#" * 100_001, "at most 100,000 characters", id="long"),
        ("a: &a [*a]", "with its aliases expanded"),
        ("a: &a {<<: *a}", "with its aliases expanded"),
        ("ppo: {<<: [1]}", "line 1: .*expected a mapping for merging"),
        ("seed: !!int x", "not valid YAML"),
        ("seed: 1\n" + "ppo:\n".encode("utf-16-le").decode(), "mixes UTF-16 with another"),
        pytest.param(
            "k0: &k0 1\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12)),
            "more than 20,000 values",
            id="aliases",
        ),
    ],
)
def test_an_error_names_the_file_the_line_and_the_key(load, text, message):
    with pytest.raises(InputError, match=f"mine æ ø.yaml.*{message}"):
        load(text)


@pytest.mark.parametrize("override", ["seed", "=1", "ppo..clip=1", "seed=1.5", "budget.hands.x=1"])
def test_a_bad_override_is_named(load, override):
    with pytest.raises(InputError, match=re.escape(f"the override {override!r}")):
        load(CLEAN, override)


VALUES = st.sampled_from(["1", "-1e9", "[]", "{}", "[1, {a: 2}]", "null", "on", "a:b", "1e999"])


@seeded(400)
@given(
    st.sampled_from([*KEYS, "game.players", "game.card_points", "games.0"]) | st.text(max_size=8),
    VALUES | st.text("01e_.-[]{}:,&*!<'\"\\x \n#", max_size=12) | st.text(max_size=6),
)
def test_any_override_gives_a_config_or_a_clear_error(key, value):
    try:
        config = load_config({}, [f"{key}={value}"])
    except InputError as error:
        assert 0 < len(str(error)) < 2000
    else:
        assert isinstance(config, Config) and load_config(config) == config


def test_a_config_extends_a_bundled_one_or_its_neighbour(load, tmp_path):
    (tmp_path / "base.yaml").write_text("extends: Finetune\nseed: 4\nppo: {clip: 0.1}\n")
    text = "extends: base.yaml\ninit: null\nbudget: {hands: 9}\nppo:\n  # epochs: 2\n"
    changes = ["seed=4", "ppo.clip=0.1", "init=null", "budget.hands=9", "game.players=5"]
    assert load(text, "game.players=5") == load_config("finetune", changes)
    assert load("extends: finetune") == load_config("finetune")
    assert load("extends: omnibus\ngame: {}").rules == (Rules(),)
    assert load("extends: mix\ngame: {variant: spot}").rules == (Rules("spot"),)
    assert load("extends: mix\ngame: {}").rules == (Rules(),)
    assert load("extends: mix\ngames: [{players: 3}]").rules == (Rules(players=3),)
    assert load_config({"extends": "mix", "games": {1: {"weight": 5}}}).game_weights[:3] == [
        3,
        5,
        1,
    ]


@pytest.mark.parametrize(
    ("base", "text", "message"),
    [
        ("\nseed: x", "extends: base.yaml", "base.yaml, line 2: seed"),
        ("seed: 1", "extends: base.yaml\nseed: x", "ø.yaml, line 2: seed"),
        ("extends: base.yaml", "extends: base.yaml", "base.yaml, line 1: extends: .*circle"),
        ("", "\nextends: quik", "line 2: extends: .*did you mean 'quick'"),
        ("", "extend: quick", "did you mean 'extends'"),
        ("", "extends: mix\ngames:\n  8: {weight: 2}", "line 3: games has no part '8'"),
        ("", "extends: quick\nbudget: {hands: 5, seconds: 5}", "either hands or seconds"),
    ],
)
def test_an_error_names_the_file_of_a_chain_that_holds_it(load, tmp_path, base, text, message):
    (tmp_path / "base.yaml").write_text(base)
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    "name", ["runs/a #1", "2024", "007", "1e3", "true", "a−b", "a\u00a0b", "a: b", "*a", "it's"]
)
def test_a_name_is_kept_as_it_was_given(name, tmp_path):
    typed = [f"init={name}", f"monitor.against={name}", f"opponents.agents.0={name}"]
    given = {"init": name, "monitor.against": name, "opponents.agents": [name]}
    for config in (load_config("league", typed), load_config("league", given)):
        save_config(config, tmp_path / "saved.yaml")
        for each in (config, load_config(tmp_path / "saved.yaml")):
            assert each.init == each.monitor.against == each.opponents.agents[0].name == name


def test_names_in_a_file_and_paths(load):
    config = load("init: 2024 # A year.\nopponents: {agents: [1.10, a−b, {name: 007}]}")
    assert config.init == "2024"
    assert [agent.name for agent in config.opponents.agents] == ["1.10", "a−b", "007"]
    assert load_config({"init": Path("pretrained")}).init == f".{os.sep}pretrained"
    own = load_config({}, ["network.class=a:b", "network.args.tag=a #1", "network.args.n='1'"])
    assert own.network.args == {"tag": "a #1", "n": "1"}


@pytest.mark.parametrize("key", ["budget.hands", "budget.seconds", "game.target", "monitor.deals"])
def test_a_dot_that_may_mark_thousands_is_refused(key):
    with pytest.raises(InputError, match=r"100\.000 is unclear: write 100000 or 100$"):
        load_config("quick", [f"{key}=100.000"])
    assert load_config("quick", [f"{key}=100.0", "ppo.value_weight=1.000"])


def test_the_sizes_in_a_bundled_config_give_way_to_init_but_a_users_stay():
    assert {"width", "card_width"} <= load_config("pretrained-base").network.model_fields_set
    started = load_config("pretrained-base", ["init=pretrained"])
    assert not {"width", "card_width"} & started.network.model_fields_set
    own = load_config(
        {"extends": "pretrained-base", "network": {"width": 128}}, ["init=pretrained"]
    )
    assert own.network.model_fields_set - {"alike"} == {"width"}


def test_each_stage_of_the_shipped_weights_starts_from_another():
    starts = {load_config(stage).init for stage in STAGES}
    others = {None, "pretrained-v0", "pretrained-v2"}
    others.add("runs/pretrained-v1-late")  # The last stage's comment has it.
    assert starts - others < {f"runs/{stage}" for stage in STAGES} and len(starts) == 11
