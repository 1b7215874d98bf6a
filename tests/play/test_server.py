import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hearts_env import InputError
from training.apps.play.play_app import play_app
from training.apps.play.scenes import named
from training.apps.play.server import listen

from .helpers import (
    FailsInPlay,
    cards_in,
    finish_hand,
    first_choice,
    known_cards,
    new_match,
    unpacked,
)


@pytest.fixture
def connect(serving):
    with httpx.Client(trust_env=False, verify=False, timeout=120) as client:

        def to(match):
            client.base_url = serving(play_app(match))
            return client

        yield to


def next_move(client, match):
    return {"ticket": client.get("/state").json()["ticket"], "cards": named(first_choice(match))}


def test_other_hosts_and_origins_are_refused(connect):
    match = new_match()
    client = connect(match)
    move, before = next_move(client, match), match.game.view(0)
    for headers, status in [
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ]:
        for path in ("/", "/state", "/record", "/review", "/hand"):
            assert client.get(path, headers=headers).status_code == status
        assert client.post("/move", json=move, headers=headers).status_code == status
    assert match.game.view(0) == before

    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/", headers=link).headers["x-frame-options"] == "DENY"
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.post("/move", json=move, headers=tunnel).status_code == 200


def test_a_ticket_makes_one_move_however_often_it_is_sent(connect):
    match = new_match()
    client = connect(match)
    move = next_move(client, match)
    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda _: client.post("/move", json=move).status_code, range(4))
    assert sorted(statuses) == [200, 409, 409, 409]
    legal_but_late = move | {"cards": named(first_choice(match))}
    assert client.post("/move", json=legal_but_late).status_code == 409
    assert len(match.game.view(0).hand) == 13


def test_without_stepwise_a_move_brings_every_answer_and_a_hint_each_card(connect):
    match = new_match()
    client = connect(match)
    for _ in range(3):
        answer = client.post("/move", json=next_move(client, match)).json()
        assert answer["scenes"][-1]["turn"] == 0
    assert len(answer["scenes"]) > 1
    hint = client.post("/hint", json={"ticket": answer["ticket"]}).json()
    assert sorted(hint["shares"]) == sorted(named(match.game.legal))


def test_bad_requests_are_refused_and_spend_no_ticket(connect):
    match = new_match()
    client = connect(match)
    move = next_move(client, match)
    for body in (b"", b"\xff", b"[]", b"[" * 4000, b'{"ticket": 1}'):
        assert client.post("/move", content=body).status_code == 400
    assert client.post("/move", content=b" " * 5000).status_code == 413
    for cards in ([], ["XX"], move["cards"][:1] * 3):
        assert client.post("/move", json=move | {"cards": cards}).status_code == 422
    assert client.post("/next", json=move).status_code == 422
    assert client.get("/record").status_code == 409
    assert client.post("/move", json=move).status_code == 200


def test_a_review_never_holds_the_hand_in_play(connect):
    match = new_match()
    client = connect(match)
    assert client.get("/review").is_redirect and client.get("/state").json()["review"] is None
    finish_hand(match)
    key = client.get("/state").json()["review"]["key"]
    before = [client.get(path).text for path in ("/review", f"/hand?key={key}&index=0&judged")]
    match.go_on()
    match.move(first_choice(match))
    assert [client.get(path).text for path in ("/review", f"/hand?key={key}&index=0")] == before
    assert not cards_in(re.search('id="data">(.*)', before[0])[1])
    deal, scenes = match.game.history[0].deal, unpacked(json.loads(before[1]))
    for scene in scenes:
        for dealt, hand in zip(deal, scene["hands"], strict=True):
            assert set(hand["cards"]) <= {*named(dealt), *hand["received"]}
    for query in (f"key={key}&index=1", f"key={key}&index=-1", f"key={key}", "key=x&index=0"):
        assert client.get(f"/hand?{query}&judged").status_code == 404


def test_a_failure_reaches_the_terminal_and_its_cards_do_not_reach_the_page(connect, capsys):
    match = new_match(agent=FailsInPlay)
    client = connect(match)
    while not match.failure:
        answer = client.post("/move", json=next_move(client, match))
    assert "failed" in answer.json()["failure"]
    known = known_cards(match.game.view(0))
    assert cards_in(answer.text + client.get("/state").text) <= known
    assert cards_in(capsys.readouterr().err) - known


def test_it_listens_on_the_loopback_alone_and_names_a_port_in_use():
    with listen(0) as first:
        host, port = first.getsockname()
        assert (first.family, host) == (socket.AF_INET, "127.0.0.1")
        with pytest.raises(InputError, match=f"port {port} is in use"):
            listen(port)
