"""`hearts bot`."""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_env import Game, Views, card_name, load_agent
from hearts_env.agents.bots.protocol import read_request, write_request
from hearts_env.agents.bots.serving import serve
from hearts_env.agents.names import resolve
from hearts_env.agents.processes.base import Question
from training import evaluate

from ..engine.support import seeded

# Requests, each with the reply of heuristic-v0. It must hold for good, so never write it anew.
FROZEN = Path(__file__).with_name("protocol-v1.jsonl").read_bytes().splitlines(keepends=True)
REQUESTS, REPLIES = FROZEN[::2], FROZEN[1::2]
COMMAND = [sys.executable, "-m", "training", "bot"]


def replies_of(agent, *lines):
    replies = io.BytesIO()
    serve(resolve(agent), io.BytesIO(b"".join(lines)), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def changed(**keys):
    return json.dumps(json.loads(REQUESTS[0]) | keys).encode() + b"\n"


def test_the_frozen_sample_is_answered_and_written_the_same():
    assert replies_of("heuristic-v0", *REQUESTS) == list(map(json.loads, REPLIES))
    assert [write_request(read_request(line)) for line in REQUESTS[:-1]] == REQUESTS[:-1]


def test_the_manual_shows_a_request_as_it_is_sent():
    page = (Path(__file__).parents[2] / "docs/bots.md").read_text(encoding="utf-8")
    line = page.partition("```text\n")[2].partition("```")[0].replace("\n", "").encode()
    assert write_request(read_request(line)._replace(table=0)) == line + b"\n"


def test_an_agent_plays_as_a_bot_just_as_it_does_directly():
    result = evaluate(f"exec:{shlex.join(COMMAND)} pretrained", "pretrained", deals=4)
    assert result.margins.tolist() == [0] * 4


def test_the_seed_of_a_request_reaches_the_agent():
    view, seeds = Game(seed=0).view(), [2**63 - 1, *range(9)]
    cards = load_agent("random").act_batch(Views.of(*[view] * 10), seeds)
    replies = replies_of("random", *(write_request(Question(view, seed)) for seed in seeds))
    assert replies == [{"card": card_name(card)} for card in cards]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"hello\n", "broken JSON"),
        (b"\xff\xfe\n", "broken JSON"),
        (REQUESTS[0][:200] + b"\n", "cut off"),
        (b"[" * 50_000 + b"\n", "nested"),
        (b" " * 300_000 + REQUESTS[0], "at most 100,000 bytes"),
        (b"[]\n", "not a request"),
        (changed(version=2), "newer version 2"),
        (changed(seed=-1), "seed must be"),
        (changed(view=None), "not a view"),
        (changed(view=Game(seed=0).view(1).to_dict()), "not its turn"),
    ],
    ids=range(10),
)
def test_a_bad_request_gets_one_error_line_and_the_next_is_answered(line, message):
    error, reply = replies_of("heuristic-v0", line, b"\r\n", b"\xef\xbb\xbf" + REQUESTS[0])
    assert message in error["error"] and reply == json.loads(REPLIES[0])


@seeded(150)
@given(st.sampled_from(REQUESTS), st.integers(0, 1500), st.integers(0, 4), st.binary(max_size=3))
def test_any_damage_gets_one_reply(line, at, cut, put):
    line = (line[:at] + put + line[at + cut :]).replace(b"\n", b"")
    (reply,) = replies_of("random", line)
    assert reply.keys() in ({"card"}, {"error"})


def test_requests_with_no_seed_do_not_share_their_draws():
    views = [Game(seed=seed).view() for seed in range(20)]
    replies = replies_of("random", *(changed(view=view.to_dict(), seed=None) for view in views))
    legal = [list(map(card_name, view.legal)) for view in views]
    assert len({cards.index(r["card"]) for cards, r in zip(legal, replies, strict=True)}) > 5


def test_what_an_agent_prints_or_raises_stays_out_of_the_replies(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os\nprint('loading')\nclass Agent:\n def act(self, view):\n"
        "  os.write(1, b'thinking')\n  return view.legal[0] if view.passing else 1 / 0"
    )
    done = subprocess.run(
        [*COMMAND, f"{tmp_path / 'noisy.py'}:Agent"],
        input=REQUESTS[1] + REQUESTS[0],
        capture_output=True,
    )
    error, reply = map(json.loads, done.stdout.splitlines())
    assert "ZeroDivisionError" in error["error"] and b"thinking" in done.stderr
    assert (done.returncode, reply) == (0, {"card": json.loads(REQUESTS[0])["view"]["legal"][0]})


def test_a_caller_that_numbers_every_player_as_seat_0_shows_no_memory_two_hands():
    class Hoarder:
        hands = set()  # noqa: RUF012

        def act(self, view):
            self.hands.add(view.dealt)
            return view.legal[len(self.hands) - 1]

    views = [Game(seed=seed).view() for seed in (1, 2, 1, 3)]
    requests = [{"format": "hearts-env-bot", "version": 1, "view": v.to_dict()} for v in views]
    lines, replies = "\n".join(map(json.dumps, requests)), io.BytesIO()
    serve(resolve(Hoarder), io.BytesIO(lines.encode()), replies)
    cards = [json.loads(line)["card"] for line in replies.getvalue().splitlines()]
    assert cards == [view.to_dict()["legal"][0] for view in views]
