"""`exec:COMMAND`, and agents that hold a resource."""

import json
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hearts_env import AgentError, Game, InputError, SeatView, load_agent, save_records
from training import evaluate

ROOT = Path(__file__).parents[2]
VIEW = Game(seed=0).view()


@pytest.fixture(autouse=True)
def working(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bot(fault="none", options=""):
    words = [sys.executable, "-S", str(Path(__file__).with_name("bot.py")), fault]
    return f"exec:{shlex.join(words)}{options}"


def started():
    return Path("pids").read_text().split() if Path("pids").exists() else []


def assert_none_is_left():
    for _ in range(200):  # A killed process takes a moment to go.
        listed = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(started())], stdout=-1)
        if all(state.startswith(b"Z") for state in listed.stdout.split()):
            assert started()
            return
        time.sleep(0.05)
    pytest.fail("a bot is still running")


class First:
    stateless = True

    def act(self, view):
        return view.legal[0]


@pytest.mark.parametrize(
    ("name", "processes"),
    [
        (bot(), 12),
        (bot(options=",processes=2"), 24),
        (bot(options=",stateless=true,processes=3"), 3),
        (bot("whole", ",stateless=true,processes=2"), 2),
        (bot("chatty", ",stateless=true"), 1),
        (bot("linger", ",stateless=true"), 2),
    ],
    ids=["plain", "two a seat", "three", "whole passes", "chatty", "lingering"],
)
def test_a_bot_plays_as_the_same_agent_in_python(name, processes):
    deals = 2 if "chatty" in name else 5
    margins = [evaluate(agent, "random", deals=deals).margins.tolist() for agent in (name, First)]
    assert margins[0] == margins[1] and len(started()) == processes
    assert_none_is_left()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", r"ended with no reply \(exit status 7\)"),
        ("hang", "took more than 1 s for a move"),
        ("junk", "printed 'I play the queen', which is no reply"),
        ("flood", "printed 'xxx"),
        ("illegal", "chose an illegal card: .C cannot be"),
        ("two", "and not [13] cards"),
        ("number", "49 is not a card"),
        ("error", "answered with the error 'no idea'"),
    ],
)
def test_a_failure_comes_with_its_request_its_last_words_and_its_game(fault, reason):
    with pytest.raises(AgentError, match=reason) as caught:
        evaluate(bot(fault, ",seconds=1" * (fault == "hang")), "random", deals=10)
    *_, request, errors, _ = caught.value.__notes__
    view = SeatView.from_dict(json.loads(request.partition(": ")[2])["view"])
    assert view.dealt == caught.value.record.hands[0].deal[view.seat]
    assert errors.endswith("my last words")
    assert_none_is_left()


def requests_by_process():
    return [
        list(map(json.loads, path.read_text().splitlines())) for path in Path().glob("*.requests")
    ]


def test_a_bot_is_told_of_each_game_and_may_pass_at_once():
    asked = {"deals": 3, "options": {"pass_cycle": [1]}}
    assert evaluate(bot("whole"), **asked).margin == evaluate(First, **asked).margin
    heard = requests_by_process()
    assert len(heard) == 12
    for requests in heard:
        assert [each["new_game"] for each in requests] == ([True] + [False] * 13) * 3
        assert len({(each["table"], each["view"]["seat"]) for each in requests}) == 1


def test_a_loaded_bot_has_a_process_for_each_seat_and_thread():
    agent, together = load_agent(bot("whole")), threading.Barrier(2)

    def play(seed):
        for game in (Game(seed=seed, episode="hand"), Game(seed=seed + 2, episode="hand")):
            while not game.over:
                game.play(card := agent.act(view := game.view()))
                assert card == view.legal[0]
        together.wait(60)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(play, (0, 1)))
    heard = requests_by_process()
    assert len(heard) == 8
    for requests in heard:
        assert len({each["view"]["seat"] for each in requests}) == 1
        assert sum(each["new_game"] for each in requests) == 2
    assert_none_is_left()


def test_our_options_are_found_among_the_commands_own():
    agent = load_agent("exec:hearts bot search,seconds=2,effort=3")
    assert (agent.seconds, agent.words[-1], agent.stateless) == (2, "search,effort=3", True)
    assert not load_agent("exec:hearts bot mine.py:Bot").stateless
    assert load_agent(bot() + " 'a,second=2'").words[-1] == "a,second=2"


def test_a_bot_that_ends_between_moves_is_not_waited_for_and_starts_again():
    agent = pickle.loads(pickle.dumps(load_agent(bot("once"))))
    for _ in range(2):
        assert agent.act(VIEW) == VIEW.legal[0]
        with pytest.raises(AgentError, match="exit status 0"):
            agent.act(VIEW)


@pytest.mark.skipif(os.name != "posix", reason="it needs process groups")
def test_no_bot_outlives_a_program_that_is_killed():
    program = (
        "import os, sys, hearts_env; agent = hearts_env.load_agent(sys.argv[1]); "
        "agent.act(hearts_env.Game(seed=0).view()); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program, bot("linger")]).returncode == -9
    assert_none_is_left()


def test_only_our_own_bot_gets_the_time_to_compile():
    ours = f"exec:{shlex.quote(sys.executable)} -m training bot search,effort=9"
    names = ("exec:hearts bot", ours, f"{ours},start_seconds=5", bot(), bot(options=",seconds=40"))
    assert [load_agent(name).start_seconds for name in names] == [300, 300, 5, 30, 40]


def test_the_command_gets_no_shell():
    load_agent(bot("none") + " ; touch a > b $(touch c)").act(VIEW)
    assert [path.name for path in Path().iterdir()] == ["pids"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bot.js", '"exec:node bot.js"'),
        ("empty.py", "as in empty.py:MyAgent"),
        (bot(options=",second=2"), "did you mean 'seconds'"),
        (bot(options=",timeout=2,depth=3"), "did you mean 'seconds'"),
        (bot(options=",stateless=2"), "true or false"),
        ("exec:bot.js", 'found no program .* "exec:node bot.js"'),
        (f"{sys.executable} bot.py", 'write "exec:'),
        ("exec:", "needs a command"),
        ("exec:'open", "No closing quotation"),
        (bot(options=",seconds=0"), "seconds must be above 0"),
        (bot(options=",processes=65"), "from 1 to 64"),
    ],
    ids=range(11),
)
def test_a_misnamed_bot_gets_a_hint(name, message):
    for file in ("bot.js", "empty.py"):
        Path(file).write_text("")
    with pytest.raises(InputError, match=message):
        load_agent(name)


def test_a_command_in_a_stored_file_is_never_run(hearts, tiny_run):
    from training.config import load_config, save_config

    game = Game(seed=0, episode="hand")
    while not game.over:
        game.play(game.legal[0])
    save_records("game.jsonl", [game.record([bot()] * 4)])
    run = Path(shutil.copytree(tiny_run, "run"))
    named = {"monitor.against": bot(), "opponents.agents": [bot()]}
    save_config(load_config(run / "config.yaml", named), run / "config.yaml")
    for command in (
        "replay game.jsonl --out page.html",
        "eval run --deals 2",
        "report run --deals 2 --against random --out report",
    ):
        done = hearts(*command.split())
        assert done.status == 0, done.err
    assert not started()


def test_a_config_may_name_a_bot(hearts):
    Path("config.yaml").write_text(json.dumps({"opponents": {"current": 0, "agents": [bot()]}}))
    done = hearts("train", "config.yaml", "budget.hands=8", "workers=1", "monitor.deals=0")
    assert done.status == 0, done.err
    assert started()


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="it needs Node.js")
@pytest.mark.parametrize("variant", ["hearts", "olsen"])
def test_the_javascript_bot_beats_random(variant):
    name = f"exec:node {shlex.quote(str(ROOT / 'examples/bot.js'))},stateless=true"
    assert evaluate(name, "random", variant=variant, deals=30).verdict == "better"


@pytest.mark.parametrize("stateless", [False, True])
def test_we_close_once_each_agent_that_we_made_and_no_other(stateless):
    class Holder(First):
        def __init__(self, kind="ours"):
            self.kind, self.closed = kind, False
            self.write("made")

        def act(self, view):
            assert not self.closed
            return view.legal[0]

        def close(self):
            self.closed = True
            self.write("closed")

        def write(self, word):
            with Path(self.kind).open("a") as file:
                print(word, file=file)

    Holder.stateless = stateless
    evaluate(Holder, Holder("given"), deals=2)
    load_agent(lambda: Holder("given"))
    words = Counter(Path("ours").read_text().split())
    assert words["made"] == words["closed"] == (1 if stateless else 1 + 2 * 6 * 2)
    assert Path("given").read_text().split() == ["made"] * 2


def test_a_failure_to_close_loses_no_result():
    class Clumsy(First):
        stateless = True

        def close(self):
            raise OSError("gone")

    with pytest.warns(UserWarning, match="Clumsy raised OSError"):
        assert evaluate(Clumsy, First, deals=2).margin == 0
