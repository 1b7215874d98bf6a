import json

import pytest

from hearts_env import Game, InputError, Rules, load_agent, parse_card, parse_cards
from hearts_env.agents.names import resolve
from hearts_env.game import records as record_files
from hearts_env.game.records import pick_game, record_to_json
from training.apps.play.bot import Advice
from training.apps.play.coach import Coach, mistake
from training.apps.play.review import Judge, Review
from training.apps.play.scenes import named
from training.policy.pricing import Price

from .helpers import GAMES, new_review, played_game, position, unpacked

PRETRAINED = resolve("pretrained-v0")


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_an_agent_agrees_with_its_own_play_passes_included(rules):
    record = played_game(rules, load_agent("heuristic").act, episode="hand").record()
    hand = new_review(record, "heuristic").hand(0)
    *moves, closing = unpacked(hand)
    assert len(moves) == len(record.hands[0].moves) and hand["differences"] == []
    assert closing["scores"] == list(record.hands[0].points)


def test_cards_that_play_alike_are_one_choice():
    deal = ["2346789TJQKA.2..", "5.3456789TJQKA..", "..23456789TJQKA.", "...23456789TJQKA"]
    view = position(Rules(pass_count=0, opening_lead="any"), deal, "").view()
    shares = dict.fromkeys(view.legal, 0.0) | dict.fromkeys(parse_cards("2C 3C 4C"), 0.2)
    choices = Advice(view, shares | {parse_card("2D"): 0.4}, graded=True).to_json()["choices"]
    assert [(choice["cards"][0], len(choice["cards"]), choice["share"]) for choice in choices] == [
        ("2C", 3, 0.6),
        ("2D", 1, 0.4),
        ("6C", 9, 0),
    ]


def test_taking_the_queen_for_nothing_is_a_costly_mistake():
    deal = ["2345.2345.234.3A", "6789.6789.567.45", "TJQ.TJQ.89T.6789", "KA.KA.JQKA.2TJQK"]
    rules = Rules(pass_count=0, opening_lead="any", first_trick_safe=False)
    for card, is_mistake in (("AS", True), ("3S", False)):
        game = position(rules, deal, f"2C 6C TC KC QS {card}")
        review = Review(game.record(), Judge(PRETRAINED, Coach(PRETRAINED, 64), 0, [0]))
        found = [(m["at"], m["trick"], m["card"], m["better"]) for m in review.hand(0)["mistakes"]]
        assert ((5, 2, "AS", ["3S"]) in found) == is_mistake
        assert all(at != 5 for at, *_ in found) != is_mistake


@pytest.mark.parametrize(
    ("cost", "error", "counts"), [(2, 1.9, True), (2, 2.1, False), (0.05, 0, False)]
)
def test_a_cost_within_its_margin_is_no_mistake(cost, error, counts):
    priced = {0: Price((0,), 0.5, 0.0, 0.0), 5: Price((5,), 0.5, cost, error)}
    assert bool(mistake(Game(Rules(), 0).view(), priced, 5)) == counts


def test_the_better_card_for_a_pass_is_never_one_that_was_passed_too():
    record = played_game(
        Rules(), load_agent("heuristic").act, episode="hand", pass_offset=1
    ).record()
    for scene in unpacked(new_review(record, "pretrained-v0").hand(0))[:12]:
        choices, passed = scene["move"]["advice"]["choices"], record.hands[0].passes[scene["turn"]]
        costs = {choice["cards"][0]: choice["cost"] for choice in choices}
        assert costs[scene["move"]["card"]] == min(costs.get(card, 99) for card in named(passed))


def test_an_agent_with_a_memory_sees_the_hands_in_order():
    seen = []

    class Remembering:
        def act(self, view):
            seen.append(view.hand_number)
            return view.legal[0]

    record, entrant = played_game(Rules(players=6, rounds=2)).record(), resolve(Remembering)
    review = Review(record, Judge(entrant, Coach(entrant, 2), 0, [0]))
    for index in (1, 0, 1):
        review.hand(index)
    assert seen == [0] * 11 + [1] * 11


def test_a_match_that_starts_late_and_stops_early():
    game = Game(Rules(), 1, scores=[5, 6, 7, 8], hand_number=2)
    while len(game.history) < 1 or len(game.view().plays) < 5:
        game.play(game.legal[0])
    review = new_review(game.record())
    (first, *_, closing), cut = (unpacked(review.hand(index)) for index in (0, 1))
    assert review.outline()["lengths"] == [64 + 1, 5 + 1] and len(cut) == 6
    assert (first["scores"], first["hand_number"]) == ([5, 6, 7, 8], 2)
    assert (closing["scores"], closing["hand_number"]) == (list(game.scores), 2)
    assert [row["hand_number"] for row in review.outline()["sheet"]] == [2]
    assert "move" not in cut[-1] and cut[-1]["played"] == 5


def test_a_hand_takes_few_bytes():
    record = played_game(Rules(), episode="hand").record()
    assert len(json.dumps(new_review(record).hand(0))) < 4_000
    assert len(json.dumps(new_review(record, "pretrained-v0").hand(0))) < 14_000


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
