"""The manual's examples run, its links lead somewhere, and its tables match the code."""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from hearts_env import load_records
from hearts_env.rules.options import OPTIONS
from hearts_env.rules.presets import PRESETS
from training import train
from training.apps.play import server, terminal
from training.config import bundled_names, load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

_BRIEF_TRAINING = ["workers=1", "monitor.deals=0"]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def cut_short(words):
    """The same command, with budgets that suit a test."""
    if "--exact" in words:
        return words
    if words[0] == "benchmark":
        return [*words, *["--size", "small"] * ("--size" not in words), "--workers", "1"]
    if words[0] == "train":
        return [*words, *_BRIEF_TRAINING, f"budget.hands={64 if '--resume' in words else 32}"]
    if words[0] == "sweep":
        words = [re.sub(r"^(seed=\d+),.*", r"\1", word) for word in words]
        return [*words, *_BRIEF_TRAINING, "budget.hands=32", "--deals", "0"]
    counts = ("--deals", "--matches", "--lookahead")
    rest = [
        now for before, now in pairwise(["", *words]) if before not in counts and now not in counts
    ]
    if words[0] == "exploit" and "--lookahead" in words:
        return [*rest, "--lookahead", "2", "--deals", "2"]
    if words[0] == "exploit":
        return [*rest, *_BRIEF_TRAINING, "budget.hands=32", "--deals", "8"]
    if words[0] in ("eval", "rank", "report"):
        return [*rest, "--matches" if "--matches" in words else "--deals", "8"]
    return words


def train_here(trials, cores, allow):
    """A sweep's runs, without the wait for a process each."""
    for trial in trials:
        train(trial.config, out=trial.folder, allow=allow, auto_resume=True)


@pytest.fixture
def checkout(hearts, tiny_run, tmp_path, monkeypatch):
    """A working folder as it is after the README's first command."""
    shutil.copytree(tiny_run, tmp_path / "runs/quick")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.setattr("training.runs.sweep.run_trials", train_here)
    monkeypatch.setattr(server, "serve", lambda *args, **kwargs: None)
    monkeypatch.setattr(terminal, "play_in_terminal", lambda match: None)
    return tmp_path


@each_page
def test_the_examples_run(page, checkout, hearts):
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, example {number}", "exec"), {"__name__": "example"})
    for text in blocks(page, "yaml"):
        (checkout / "example.yaml").write_text(text, encoding="utf-8")
        load_config("example.yaml")
    for text in blocks(page, "json"):
        (checkout / "example.jsonl").write_text(text, encoding="utf-8")
        assert load_records("example.jsonl")
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        # The tests of the examples cover the command that needs a model from another library.
        if line.startswith("hearts ") and "sb3.zip" not in line:
            done = hearts(*cut_short(shlex.split(line, comments=True)[1:]))
            assert done.status == 0, f"{line}\n{done.err}"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "names"), [("rules", [*PRESETS, *OPTIONS]), ("training", bundled_names())]
)
def test_every_name_is_in_its_table(page, names):
    manual = text_of(ROOT / f"docs/{page}.md")
    assert [name for name in names if f"`{name}`" not in manual] == []
