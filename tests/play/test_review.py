import json

import pytest

from hearts_env import Game, InputError, Rules, load_agent, parse_card, parse_cards
from hearts_env import records as record_files
from hearts_env.agents.names import resolve
from hearts_env.cards import RANKS
from hearts_env.records import pick_game, record_to_json
from training.play.bot import Advice
from training.play.review import disagreement, review

from .helpers import GAMES, Graded, played_game


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_an_agent_agrees_with_its_own_play_passes_included(rules):
    record = played_game(rules, load_agent("heuristic").act, episode="hand").record()
    for agent in ("heuristic", Graded()):
        *moves, closing = review(record, resolve(agent))["scenes"]
        assert [scene["move"]["gap"] for scene in moves] == [0] * len(record.hands[0].moves)
        assert closing["scores"] == list(record.hands[0].points)
    assert max(s["move"]["gap"] for s in review(record, resolve("random"))["scenes"][:-1]) == 1


def test_cards_that_play_alike_are_one_choice():
    clubs, diamonds, hearts, spades = ([rank + suit for rank in RANKS] for suit in "CDHS")
    clubs[3], diamonds[0] = diamonds[0], clubs[3]  # Seat 0 holds 2C 3C 4C, then 6C to AC, and 2D.
    deal = [" ".join(cards) for cards in (clubs, diamonds, hearts, spades)]
    view = Game(Rules(pass_count=0, opening_lead="any"), 0, deal=deal).view()
    shares = dict.fromkeys(view.legal, 0.0) | dict.fromkeys(parse_cards("2C 3C 4C"), 0.2)
    advice = Advice(view, shares | {parse_card("2D"): 0.4}, graded=True)
    gaps = [disagreement(advice, card)["gap"] for card in parse_cards("2C 4C 2D 6C")]
    assert gaps == [0, 0, 0.2, 0.6]


def test_a_match_that_starts_late_and_stops_early():
    game = Game(Rules(), 1, scores=[5, 6, 7, 8], hand_number=2)
    while len(game.history) < 1 or len(game.view().plays) < 5:
        game.play(game.legal[0])
    data = review(game.record())
    scenes, closing = data["scenes"], data["scenes"][64]
    assert len(scenes) == 64 + 1 + 5 + 1
    assert (scenes[0]["scores"], scenes[0]["hand_number"]) == ([5, 6, 7, 8], 2)
    assert (closing["scores"], closing["hand_number"]) == (list(game.scores), 2)
    assert [row["hand_number"] for row in data["sheet"]] == [2]
    assert "move" not in scenes[-1] and scenes[-1]["played"] == 5


def test_only_the_chosen_game_of_thousands_is_played_through(tmp_path, monkeypatch):
    common, wanted = (played_game(rules, episode="hand").record() for rules in GAMES[:2])
    lines = [record_to_json(common)] * 2999 + ["", record_to_json(wanted), '{"cut']
    path = tmp_path / "many games é.jsonl"
    path.write_text("\r\n".join(lines), encoding="utf-16", newline="")
    checked, check = [], record_files._record_from
    monkeypatch.setattr(record_files, "_record_from", lambda g: checked.append(g) or check(g))
    assert pick_game(path, 3000) == (wanted, 3001) and len(checked) == 1
    with pytest.raises(InputError, match="line 3002"):
        pick_game(path, 3001)
    with pytest.raises(InputError, match="no game 4000: it holds 3001"):
        pick_game(path, 4000)


@pytest.mark.parametrize(
    ("text", "message"), [("", "holds none"), (json.dumps({"a": 1}), "not a game record")]
)
def test_a_file_without_games_says_so(tmp_path, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=message):
        pick_game(tmp_path / "file", 2)
