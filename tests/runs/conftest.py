import pytest

import training

from .support import SMALL


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Trains a small run in an empty folder. A probe's cue is its second update."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROBE_UPDATES", "2")
    return lambda *overrides, **more: training.train("quick", [*SMALL, *overrides], **more)
