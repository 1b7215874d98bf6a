import pytest
from playwright.sync_api import expect

from hearts_env import Rules
from hearts_env.agents.names import resolve
from hearts_env.records import save_records
from training.play.saved_games import replay_app, replay_page
from training.play.scenes import named

from .helpers import MARKUP_NAMES, Graded, played_game
from .test_play_page import shown


def open_replay(page, tmp_path, record, agent=None):
    path = tmp_path / "replay.html"
    text = replay_page(record, 1, 1, agent and resolve(agent), 0, linked=False)
    path.write_text(text, encoding="utf-8")
    page.goto(path.as_uri())


def test_stepping_through_a_replay_file(page, tmp_path):
    record, requests = played_game(Rules(rounds=2)).record(MARKUP_NAMES), []
    first, agent = record.hands[0], Graded()
    agent.name = "<i>y</i>"
    page.on("request", lambda request: requests.append(request.url))
    open_replay(page, tmp_path, record, agent)
    assert page.locator(".occupant").all_text_contents() == list(MARKUP_NAMES)
    expect(page.locator("#agent")).to_have_text("What <i>y</i> thinks")
    assert page.evaluate("[window.broken, document.scripts.length]") == [None, 2]
    assert set(shown(page, "[data-seat='2'] .open .chip")) == set(named(first.deal[2]))
    expect(page.locator("#advice")).to_contain_text("+1.5")
    expect(page.locator("#hand .share")).to_have_count(13)

    for _ in range(12 + 2):
        page.keyboard.press("ArrowRight")
    page.click("#forward")
    assert shown(page, ".trick .card") == named(first.plays[:3])
    page.click("#back")
    assert shown(page, ".trick .card") == named(first.plays[:2])
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#result h2")).to_have_text("Hand 1 is over")
    assert shown(page, ".trick .card") == named(first.plays[-4:])
    page.keyboard.press("End")
    expect(page.locator("#result h2")).to_contain_text("won")
    expect(page.locator("#sheet tbody tr")).to_have_count(2)

    worst = page.locator("#disagreements button").first
    worst.click()
    _, played = shown(page, "#disagreements li:first-child .chip")
    assert played in shown(page, "#advice .played .chip")[0]

    page.keyboard.press("Home")
    page.select_option("#viewer", "2")
    assert set(shown(page, ".felt [data-card], #advice [data-card]")) == set(named(first.deal[2]))
    listed = page.locator("#disagreements button").all_text_contents()
    assert listed and all("seat 2" in line for line in listed)
    assert len(requests) == 1


@pytest.mark.parametrize("players", [3, 6])
def test_open_hands_and_long_names_fit_a_phone(page, tmp_path, players):
    record = played_game(Rules(players=players), episode="hand").record(["x" * 200] * players)
    page.set_viewport_size({"width": 360, "height": 740})
    open_replay(page, tmp_path, record, "heuristic")
    expect(page.locator(".open .chip")).to_have_count(52 // players * (players - 1))
    for key in ("Home", "End"):
        page.keyboard.press(key)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("#forward")).to_be_in_viewport()


def test_the_served_replay_links_the_games_of_a_file(page, serving, tmp_path):
    records = [played_game(Rules(players=n), episode="hand").record() for n in (4, 5)]
    save_records(tmp_path / "games.jsonl", records)
    first_page = replay_page(records[0], 1, 2, None, 0, linked=True)
    address = serving(replay_app(tmp_path / "games.jsonl", first_page, None, 0))
    page.goto(address)
    page.get_by_role("link", name="Next game").click()
    expect(page.locator("#title")).to_contain_text("Game 2 of 2: hearts for 5")
    expect(page.get_by_role("link")).to_have_text(["‹ Previous game"])
    assert [page.goto(f"{address}/?game={n}").status for n in ("3", "x")] == [404, 404]
