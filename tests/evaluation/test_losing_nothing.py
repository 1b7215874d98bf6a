import os
import shutil
import signal
import subprocess
import sys

import pytest

from hearts_env import InputError, load_records
from training import evaluate, rank
from training.evaluation import entries

from . import bots


def run_command(*words, **environment):
    command = [sys.executable, "-m", "training", *map(str, words)]
    return subprocess.run(command, capture_output=True, env=os.environ | environment)


@pytest.mark.parametrize("agent", [bots.Wanders, bots.named("Wanders")], ids=["class", "name"])
def test_an_agent_that_changes_folder_does_not_move_the_saved_games(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluate(agent, deals=1, save="games.jsonl")
    assert len(load_records(tmp_path / "games.jsonl")) == 6


@pytest.mark.parametrize("name", ["latest.safetensors", "config.yaml", "best", "link", "bots.py"])
def test_games_replace_another_kind_of_file_only_by_force(name, tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    shutil.copy(run / "latest.safetensors", run / "best")
    shutil.copy(bots.__file__, run)
    if name == "link":
        (run / name).symlink_to("metrics.jsonl")
    before = (run / name).read_bytes()
    with pytest.raises(InputError, match="save the games in another file"):
        evaluate("random", deals=1, save=run / name)
    assert (run / name).read_bytes() == before
    for deals, force in ((1, True), (2, False)):
        evaluate("random", deals=deals, save=run / name, force=force)
        assert len(load_records(run / name)) == 6 * deals


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_a_terminated_evaluation_leaves_no_file(tmp_path):
    done = run_command("eval", bots.named("Terminated"), "--save", tmp_path / "games.jsonl")
    assert done.returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", [["eval"], ["rank", "random", "--csv"]])
def test_a_name_that_the_output_cannot_encode_loses_nothing(words, tmp_path):
    path = shutil.copy(bots.__file__, tmp_path / "é♠.py")
    done = run_command(*words, f"{path}:Lowest", "--deals", 1, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0, done.stderr
    assert "é\\u2660.py:Lowest" in done.stdout.decode("cp1252")


def test_a_ranking_goes_on_when_a_live_run_prunes_a_checkpoint(tiny_run, tmp_path, monkeypatch):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    kept, load = sorted((run / "checkpoints").iterdir()), entries.resolve
    monkeypatch.setattr(entries, "resolve", lambda *spec: kept[1].unlink(True) or load(*spec))
    assert len(rank(run, "random", deals=1).standings) == len(kept) - 1
    with pytest.raises(InputError, match="is no agent name"):
        rank([str(kept[0]), str(kept[1])], deals=1)


def test_a_damaged_checkpoint_of_a_run_gets_a_row_and_stops_no_ranking(tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    damaged, *sound = sorted((run / "checkpoints").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-9])
    *rated, last = rank(run, "random", deals=1).standings
    assert sorted(row.name for row in rated if row.rating) == list(map(str, sound))
    assert last.name == str(damaged) and "cut short" in last.failure
    with pytest.raises(InputError, match="cut short"):
        rank(damaged, "random", deals=1)
    with pytest.raises(InputError, match="its options are"):
        rank(f"{run},effort=3", "random", deals=1)
