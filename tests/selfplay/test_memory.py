"""An update that cannot fit is refused with advice."""

import re

import pytest

from hearts_env import InputError
from training import train
from training.config import load_config
from training.selfplay import memory


def test_an_update_that_cannot_fit_is_refused_with_a_size_that_can(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_memory_limit", lambda: 2e9)
    with pytest.raises(InputError, match=r"needs about 3\.\d GB .* 2\.0 GB here") as refusal:
        train("quick", ["ppo.hands_per_update=100000", "workers=1"], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    advice = re.search(r"Lower it to (\d+)", str(refusal.value))[1]
    config = load_config("quick", [f"ppo.hands_per_update={advice}"])
    memory.require_room(config, 1)
    with pytest.raises(InputError, match="Lower it"):
        memory.require_room(config, 3)
