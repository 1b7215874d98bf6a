"""`hearts reference` explains every key and column that the code has."""

import re
from pathlib import Path

import pytest

from hearts_env import FEATURE_NAMES, OBSERVATION_LAYOUT
from training.cli.reference import entries
from training.config.algorithm import ALGORITHMS, algorithm_class
from training.config.mistakes import known_keys


def explained(topic):
    return {heading.partition(":")[0] for heading, meaning in entries(topic) if meaning}


def test_it_explains_every_config_key():
    keys = [".".join(key) for key in known_keys()]
    leaves = {key for key in keys if not any(other.startswith(f"{key}.") for other in keys)}
    missing = leaves - explained("config")
    assert missing == {"games.weight", "opponents.agents.name", "opponents.agents.weight"} & leaves


@pytest.mark.parametrize("name", ALGORITHMS)
def test_it_explains_every_setting(name):
    assert explained(name) == {
        f"{name}.{key}" for key in algorithm_class(name).Settings.model_fields
    }


def test_it_explains_every_column():
    columns = {name for heading in explained("features") for name in heading.split(", ")}
    family = r"^(clubs|diamonds|hearts|spades|suit)_"
    assert columns == {re.sub(family, "", name) for row in FEATURE_NAMES.values() for name in row}
    assert explained("observation") == set(OBSERVATION_LAYOUT)


def test_it_shows_the_defaults_with_and_without_init(hearts):
    lines = (hearts("reference").out + hearts("reference", "ppo").out).splitlines()
    assert {"budget.seconds: 120.0", "ppo.entropy: 0.11 (0.005 with init)"} <= set(lines)


def test_it_reads_an_algorithm_of_the_users_own(hearts):
    example = Path(__file__).parents[1] / "examples/reinforce.py"
    assert (
        "reinforce.entropy: 0.05\n    The entropy bonus"
        in hearts("reference", f"{example}:Reinforce").out
    )


def test_an_unknown_topic_is_refused(hearts):
    done = hearts("reference", "feature")
    assert done.status == 2 and "did you mean 'features'" in done.err
