"""A lost terminal, a closed pipe, other systems' files and locks, and a missing package."""

import errno
import json
import os
import signal
import sys
from pathlib import Path

import pytest
import torch
from filelock import SoftFileLock

import training
from hearts_env import InputError
from training import Interrupted, TrainingError, load_agent, resume, run_folder

from .support import PROBES, SMALL, assert_same_run

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals or locks")


@posix_only
def test_a_hangup_saves_unless_it_is_ignored_as_under_nohup(train, monkeypatch):
    monkeypatch.setenv("PROBE_SIGNAL", "SIGHUP")
    cued = f"shaping={PROBES}:stop_on_cue"
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    try:
        with pytest.raises(Interrupted, match="saved at 64 hands") as stop:
            train(cued, out="stopped")
        assert (stop.value.signal_number, load_agent("stopped").hands) == (signal.SIGHUP, 64)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        monkeypatch.setenv("PROBE_UPDATES", "2")
        assert load_agent(train(cued)).hands == 96
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_saves_and_stops(train, monkeypatch, stream):
    reader, writer = os.pipe()
    os.close(reader)
    cued = f"shaping={PROBES}:print_on_cue"
    with os.fdopen(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, stream, pipe)
        with pytest.raises(Interrupted) as stop:
            train(cued, out="stopped", progress=True)
    assert stop.value.signal_number == 13
    assert load_agent("stopped").hands == (64 if stream == "stdout" else 0)
    assert_same_run(resume("stopped", allow=[PROBES]), train(cued))


def test_an_endless_interval_is_logged_as_null_and_an_old_one_is_mended(train):
    path = train("monitor.deals=1") / "metrics.jsonl"
    last = json.loads(path.read_text().splitlines()[-1], parse_constant=pytest.fail)
    assert (last["margin_low"], last["margin_high"]) == (None, None)
    text = path.read_text()
    path.write_text(text.replace("null", "Infinity"))
    resume(path.parent)
    assert path.read_text() == text


def test_files_that_are_being_read_do_not_end_a_run_on_windows(train, monkeypatch):
    """Windows refuses to replace or delete an open file."""
    refusals = {
        "latest.safetensors": 2,
        "metrics.jsonl": 10**6,
        "hands-000000000032.safetensors": 1,
    }

    def refusing(change, *names):
        def attempt(*paths, **options):
            if refusals.get(name := Path(paths[-1]).name) and name.startswith(names):
                refusals[name] -= 1
                raise PermissionError(errno.EACCES, "The file is used by another process")
            return change(*paths, **options)

        return attempt

    monkeypatch.setattr(Path, "replace", refusing(Path.replace, "latest", "metrics"))
    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink, "hands"))
    run = resume(train("checkpoint={every_seconds: 0, keep: 1}"), ["budget.hands=128"])
    assert [load_agent(path).hands for path in run_folder.kept_checkpoints(run)] == [128]
    assert list(refusals.values()) == [0, 10**6, 0]


def test_a_lock_that_outlives_its_trainer_can_be_cleared_as_the_message_says(train, monkeypatch):
    """Without flock, as on some cluster file systems, the lock is a marker file."""
    run = train()
    monkeypatch.setattr(run_folder, "FileLock", SoftFileLock)
    (run / ".lock").write_text("1\nanother-node\n")
    with pytest.raises(InputError, match="another trainer") as refusal:
        resume(run)
    Path(str(refusal.value).partition("delete ")[2]).unlink()
    assert load_agent(resume(run, ["budget.hands=128"])).hands == 128


@posix_only
def test_where_gloo_cannot_start_auto_takes_one_worker_and_a_number_fails(
    train, monkeypatch, caplog
):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "nowhere0")
    monkeypatch.setattr("training.runs.resources.usable_cores", lambda: 2)
    with pytest.raises(TrainingError, match=r"cannot connect: .*nowhere0"):
        train("workers=2")
    assert load_agent(train("workers=auto", "ppo.hands_per_update=128")).hands == 96
    assert "Training on one worker, because the workers cannot connect" in caplog.text


def test_a_gpu_that_is_too_small_is_named_before_anything_is_written(train, monkeypatch):
    def fill(*_):
        raise torch.cuda.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("training.selfplay.rollout.Hands.play", fill)
    with pytest.raises(TrainingError, match=r"GPU's memory ran out.*device=cpu"):
        train(out="run")
    assert not Path("run").exists()


def test_without_torch_training_says_what_to_install(hearts, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("training.runs")]:
        monkeypatch.delitem(sys.modules, name)
    for loaded in ("runs", "train"):
        monkeypatch.delitem(vars(training), loaded, raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    line = "this needs torch, which is not installed: run `pip install .` in the project's folder"
    with pytest.raises(ImportError) as missing:
        _ = training.train
    assert str(missing.value) == line
    refused = hearts("train", "quick", *SMALL)
    assert (refused.status, refused.err) == (2, f"Error: {line}\n")
