import csv
import io
import json
import multiprocessing
import sys

import pytest
from filelock import FileLock
from scipy.stats import ttest_rel

from hearts_env import AgentError, InputError
from training.evaluation import evaluate, rank

from ..bots import bot
from . import bots


def test_a_round_robin_is_made_of_the_same_duels_as_evaluate():
    ranking = rank(["random", bots.Highest, "heuristic"], deals=15, seed=3, players=5)
    assert (ranking.standings[0].name, ranking.standings[0].place) == ("heuristic-v0", 1)
    assert sum(row.rating.mean for row in ranking.standings) == pytest.approx(0)
    alone = evaluate("random", "heuristic", deals=15, seed=3, players=5)
    assert ranking.pair("random", "heuristic-v0") == alone.pairs[0]
    assert ranking.pair("heuristic-v0", "random").low == -alone.high


def test_against_scores_everyone_on_the_same_deals():
    ranking = rank(["random", "heuristic", "heuristic"], "heuristic", deals=10, seats=1)
    alone = evaluate("random", "heuristic", deals=10, seats=1)
    assert [(row.name, row.place, row.rating.mean) for row in ranking.standings] == [
        ("heuristic-v0", 1, 0),
        ("heuristic-v0 #2", 1, 0),
        ("random", 3, alone.margin),
    ]
    assert ranking.standings[2].style == alone.style
    assert {pair.against for pair in ranking.pairs} == {"heuristic-v0"}


def test_two_agents_are_compared_by_their_differences_on_the_same_deals(hearts):
    command = ("rank", "random", "heuristic", "heuristic", "--against", "random", "--deals", 30)
    same, found, _ = json.loads(hearts(*command, "--json").out)["differences"]
    ours, theirs = (evaluate(name, "random", deals=30).margins for name in ("heuristic", "random"))
    low, high = ttest_rel(ours, theirs).confidence_interval()
    figures = {"difference": (ours - theirs).mean(), "low": low, "high": high}
    names = {"agent": "heuristic-v0", "other": "random", "verdict": "better"}
    assert found == pytest.approx(figures | names)
    assert (same["difference"], same["verdict"]) == (0, "cannot tell")
    assert f"{low:+.2f} to {high:+.2f}   better" in hearts(*command).out


def test_invalid_answers_are_counted_over_the_games_played(hearts):
    # It counts a pass as invalid, and 3 of a seat's 16 moves are passes.
    mumbler, rule = bots.named("Mumbler"), ("--rule", "pass_cycle=1")
    for workers in (1, 2):
        result = evaluate(mumbler, deals=9, options={"pass_cycle": [1]}, workers=workers).to_dict()
        assert result["style"]["invalid_rate"] == 3 / 16
        assert "invalid_rate" not in result["opponent_style"]
    for command in (["eval"], ["rank", "random"]):
        assert "18.8%" in hearts(*command, mumbler, "--deals", 1, *rule).out
        assert "Invalid" not in hearts(*command, "random", "--deals", 1).out
    assert "0.1875" in hearts("rank", "random", mumbler, "--deals", 1, *rule, "--csv").out


def test_names_stay_text_in_a_spreadsheet():
    risky = ["=1+1", "+a", "-a", "@a", " =a", "\ta", "007", "1e5", "2026-01-02", "TRUE"]
    plain = ['a,"b"', "a\rb", "01/agent.py:Bot", "Zoë"]
    agents = [type("Bot", (bots.Highest,), {"name": name})() for name in risky + plain]
    text = rank(agents, "random", deals=1, seats=1).to_csv()
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert [row["name"] for row in rows] == [f"'{name}" for name in risky] + plain
    assert len({float(row["rating"]) for row in rows}) == 1


def test_failures_become_rows_and_leave_no_process_behind(tmp_path):
    lock = tmp_path / "lock"
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(60)")
    reasons = {
        bots.named("RaisesOnQueen"): "raised ZeroDivisionError('a bug')",
        bots.named("Revokes"): "chose an illegal card",
        bots.named("Exits"): "crashed its process (exit status 7)",
        bots.named("Hangs"): "took more than 1 s for a move",
        bots.named(f"HangsWhenMade,lock={lock}"): "took more than 2 s to load",
        f"{tmp_path / 'slow.py'}:Bot": "took more than 2 s to load",
        f"{tmp_path / 'missing.py'}:Bot": "does not exist",
        "nobody": "is no agent name",
    }
    sound = [bots.named("Dice"), "heuristic", "random"]
    ranking = rank([*sound, *reasons], deals=10, keep_going=True, move_seconds=1, start_seconds=2)

    failures = {row.name: row.failure for row in ranking.standings if row.failure}
    assert failures.keys() == reasons.keys()
    assert all(reasons[name] in failure for name, failure in failures.items()), failures
    # The rest are rated as if the others had never come, and as they would be in this process.
    assert ranking.rated == rank(sound, deals=10).standings
    assert not multiprocessing.active_children()
    assert lock.with_suffix(".started").exists()
    with FileLock(lock, timeout=10):
        pass


def test_a_folder_of_submissions_is_ranked_by_its_file_names(hearts, tmp_path):
    last = "class Base:\n act = print\nclass Mine(Base):\n def act(self, v): return v.legal[-1]"
    files = {
        "ada.py": "from helpers import Lowest\nclass Bot(Lowest): pass",
        "random.py": last,
        "helpers.py": "class Lowest:\n def act(self, view): return view.legal[0]",
        "script.py": "input()",
        "two.py": "class A:\n act = print\nclass B:\n act = print",
        "notes.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = hearts("rank", *files, "--against", "heuristic", "--deals", 2, "--json")
    rows = {row["name"]: row for row in json.loads(done.out)["standings"]}
    assert rows["ada.py"]["rating"] == rows["helpers.py"]["rating"] is not None
    assert rows["random.py"]["rating"] == evaluate(bots.Highest, deals=2).margin
    assert "EOFError" in rows["script.py"]["failure"]
    assert "name one, as two.py:A" in rows["two.py"]["failure"]
    assert "no class with an act" in rows["notes.py"]["failure"]


def test_without_keep_going_a_hang_stops_the_ranking():
    with pytest.raises(AgentError, match=r"Hangs took more than 0\.1 s for a move") as failure:
        rank([bots.named("Hangs")], "random", deals=2, move_seconds=0.1)
    assert failure.value.record is not None
    assert not multiprocessing.active_children()


def test_the_opponents_failure_is_never_put_on_a_submission():
    with pytest.raises(AgentError, match="Revokes chose an illegal card"):
        rank(["random", "heuristic"], bots.Revokes, deals=2, keep_going=True)


def test_a_lone_survivor_is_listed_without_a_rating():
    ranking = rank(["random", "nobody"], deals=2, keep_going=True)
    assert [(row.name, row.rating) for row in ranking.standings] == [
        ("random", None),
        ("nobody", None),
    ]
    assert "no rating" in ranking.notes[0]


@pytest.mark.parametrize(
    ("agents", "asked", "message"),
    [
        (["random"], {}, "needs two agents"),
        (["random", "heuristic"], {"seats": 1}, "seats needs --against"),
        (["random", "heuristic"], {"move_seconds": float("nan")}, "move_seconds must be"),
        (["random", "heuristic"], {"matches": 2}, "single deals"),
        (["random"] * 1001, {}, "at most 1,000"),
    ],
)
def test_bad_requests_are_refused(agents, asked, message):
    with pytest.raises(InputError, match=message):
        rank(agents, **asked)


def test_submissions_are_closed_and_bots_keep_their_own_clocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sound, hangs = (f'exec:"{sys.executable}" "{bot.__file__}" {how}' for how in ("none", "hang"))
    agents = [f"{bots.named('Tidy')},log=log", sound, hangs]
    *rated, failed = rank(agents, "random", deals=1, keep_going=True, move_seconds=1).standings
    assert rated[0].rating == rated[1].rating  # Both play their first legal card.
    assert (failed.name, failed.failure) == (hangs, "took more than 1 s for a move")
    words = (tmp_path / "log").read_text().split()
    assert words.count("closed") == words.count("made") > 1
