"""Values as a Python program gives them, such as a tuner's NumPy numbers."""

from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest

from hearts_env import InputError
from training.config import load_config


@pytest.mark.parametrize(
    ("key", "given", "plain"),
    [
        ("ppo.learning_rate", np.logspace(-3, -2, 2)[0], 0.001),
        ("ppo.clip", np.float32(0.1), 0.1),
        ("ppo.clip", np.array(0.1), 0.1),
        ("seed", np.arange(8)[7], 7),
        ("game.teams", np.True_, True),
        ("game.variant", np.array(["spot"])[0], "spot"),
        ("game.pass_cycle", np.array([1, 3]), [1, 3]),
        ("game.pass_cycle", (np.int8(1), 3), [1, 3]),
        ("game.pass_cycle", range(2), [0, 1]),
        ("game.card_points", OrderedDict(JD=np.int64(-10)), {"JD": -10}),
        ("opponents.agents", (Path("2024"),), ["2024"]),
    ],
)
def test_a_value_means_what_its_plain_twin_does(key, given, plain):
    nested = given
    for part in reversed(key.split(".")):
        nested = {part: nested}
    assert load_config({}, {key: given}) == load_config(nested) == load_config({}, {key: plain})


def test_what_is_no_plain_value_is_refused_by_name():
    with pytest.raises(InputError, match="only plain values, not <built-in function len>"):
        load_config({}, {"shaping": len})
