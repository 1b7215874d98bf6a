import os
import sys
import tempfile
from types import SimpleNamespace

import pytest

import training
from training.cli import main

from .runs.support import SMALL

os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """A finished run of `quick`, a few seconds long. Tests must not change it."""
    overrides = ["budget.hands=2000", "workers=1", "checkpoint.every_seconds=0", "monitor.deals=50"]
    return training.train("quick", overrides, out=tmp_path_factory.mktemp("runs") / "quick")


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Trains a small run in an empty folder. A probe's cue is its second update."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROBE_UPDATES", "2")
    return lambda *overrides, **more: training.train("quick", [*SMALL, *overrides], **more)


@pytest.fixture
def hearts(capfd, monkeypatch, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["hearts", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run
