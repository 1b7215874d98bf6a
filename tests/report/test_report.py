import re
import shutil

import numpy as np
import pytest
from PIL import Image

from hearts_env import InputError
from training import write_report
from training.report.groups import load_groups
from training.report.plots import across_seeds


@pytest.fixture
def twin(tiny_run, tmp_path):
    """A copy of the run, as if it had been trained with one line of its config changed."""

    def copy(name, old="", new=""):
        folder = shutil.copytree(tiny_run, tmp_path / name)
        config = folder / "config.yaml"
        config.write_text(config.read_text().replace(old, new))
        return folder

    return copy


def test_runs_that_differ_only_in_seed_are_grouped(twin):
    runs = [twin("a"), twin("b", "clip: 0.2", "clip: 0.3"), twin("c", "seed: 0", "seed: 1")]
    groups = load_groups(runs)
    assert [[run.name for run in group.runs] for group in groups] == [["a", "c"], ["b"]]
    assert [group.differences for group in groups] == [{"ppo.clip": "0.2"}, {"ppo.clip": "0.3"}]


def test_a_band_spans_the_seeds_where_all_have_points():
    curves = [np.array([[0, 2, 4], [0, 2, 4]]), np.array([[1, 3], [3, 3]])]
    assert across_seeds(curves).tolist() == [[1, 2, 3], [2, 2.5, 3], [1, 2, 3], [3, 3, 3]]


def test_the_page_is_self_contained_and_names_stay_text(twin, hearts, tmp_path):
    runs = [twin("a"), twin("<b>$x^$", "against: heuristic-v0", "against: random")]
    assert hearts("report", *runs, "--deals", 5).status == 0
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;$x^$" in page
    assert "<td>random</td>" in page
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    plots = list((tmp_path / "report").glob("*.png"))
    assert sources == ["data:"] * len(plots) and len(plots) == 5
    for path in plots:
        with Image.open(path) as plot:
            assert plot.width > 1000


def test_a_run_that_keeps_no_checkpoints_is_compared_by_its_latest(tiny_run, tmp_path):
    bare = shutil.copytree(tiny_run, tmp_path / "bare", ignore=shutil.ignore_patterns("hands-*"))
    page = write_report([tiny_run, bare], tmp_path / "report", deals=4)
    assert "Runs side by side" in page.read_text(encoding="utf-8")


def test_a_report_replaces_only_an_earlier_report(twin, tmp_path):
    run = twin("a")
    (run / "metrics.jsonl").write_text('{"version": 1, "upd')
    for _ in range(2):
        page = write_report([run], tmp_path / "out", deals=0)
    page.write_text("mine")
    with pytest.raises(InputError, match="not from an earlier report"):
        write_report([run], tmp_path / "out", deals=0)
    assert page.read_text() == "mine"
