import json
import re
from pathlib import Path

import pytest

from hearts_env import Game, InputError, Rules, SeatView, card_name, load_agent, parse_card
from hearts_env.envs.spaces import observation_space
from hearts_env.rules.options import OPTIONS

from ..engine.support import EVERY_GAME, SMALL_GAMES, label, play_randomly, rng_for
from ..engine.twins import differ, twin_pairs

every_game = pytest.mark.parametrize("options", EVERY_GAME + SMALL_GAMES, ids=label)
SPACE = observation_space("text")
CARD = r"\b[2-9TJQKA][CDHS]\b"


def rules_text(rules, episode="match"):
    return Game(rules, 0, episode=episode).view().to_text().partition("\n\n")[0]


def cards_after(start, text):
    line = re.search(f"^{start}.*", text, re.M)
    return tuple(map(parse_card, re.findall(CARD, line[0]))) if line else ()


def test_the_wording_of_version_1_is_frozen():
    lines = Path(__file__).with_name("text-v1.jsonl").read_text(encoding="utf-8").splitlines()
    for sample in map(json.loads, lines):
        assert SeatView.from_dict(sample["view"]).to_text(version=1) == sample["text"]
    with pytest.raises(InputError, match="only version 1"):
        Game().view().to_text(version=2)


def test_the_manual_shows_a_real_prompt():
    game, agent = Game(seed=7, episode="hand", pass_offset=1), load_agent("heuristic")
    for _ in range(22):
        game.play(agent.act(game.view()))
    page = Path(__file__).parents[2] / "docs/language-models.md"
    assert f"```text\n{game.view().to_text()}\n```" in page.read_text(encoding="utf-8")


@every_game
def test_swapping_hidden_cards_changes_nothing(options):
    pairs = list(twin_pairs(options, rng_for("text", options), 6))
    assert any(differ(position, twin) for _, position, twin in pairs)
    for seat, position, twin in pairs:
        assert position.in_engine(1).view(seat).to_text() == twin.in_engine(2).view(seat).to_text()


@every_game
def test_the_view_can_be_read_back_from_its_text(options):
    game, rng, openings = Game(Rules(**options, rounds=2), 0), rng_for("read", options), set()
    while not game.over:
        view = game.view(rng.choice([game.turn, rng.randrange(game.rules.players)]))
        opening, _, text = view.to_text().partition("\n\n")
        openings.add(opening)
        assert text.startswith(f"You are seat {view.seat}.")
        assert cards_after("Your hand:", text) == view.hand
        assert cards_after("Legal cards:", text) == view.legal
        assert cards_after("You (passed|have chosen)", text) == view.passed + view.received
        plays = [(int(s), parse_card(c)) for s, c in re.findall(rf"seat (\d) ({CARD})", text)]
        assert tuple(plays) == view.plays
        leaders = [*(seat for seat, _ in plays), view.turn][:: game.rules.players]
        assert list(map(int, re.findall(r"Seat (\d) took it", text))) == leaders[1:]
        scores = re.findall(r"(-?\d+) for seat", re.search("Scores before.*", text)[0])
        assert tuple(map(int, scores)) == view.scores[: game.rules.sides]
        for seat, suits in re.findall(r"Seat (\d) has no (.*)\.", text):
            held = {card_name(card)[1] for card in game.view(int(seat)).hand}
            assert not held & {suit[0].upper() for suit in suits.split(" or ")}
        play_randomly(game, rng, rng.randrange(1, 6))
    final = game.view().to_text()
    assert len(openings) == 1 and final.startswith(*openings) and final in SPACE
    assert f"Final scores: {game.scores[0]} for seat" in final


@every_game
def test_the_deck_and_its_points_can_be_read_back(options):
    rules = Rules(**options)
    text = rules_text(rules)
    named = set(cards_after("- The deck", text))
    deck = named if "The deck is" in text else set(range(52)) - named
    assert deck == set(rules.deck)
    worths = dict(re.findall(rf"(heart|{CARD}) (-?\d+)", re.search("- Cards that you.*", text)[0]))
    for card in deck:
        usual = worths.get("heart", 0) if card_name(card)[1] == "H" else 0
        assert int(worths.get(card_name(card), usual)) == rules.points[card]


CHANGES = [
    ({"extras": "remove"}, "50 cards, without 2D 2S"),
    ({"pass_count": 1}, "passes 1 card to"),
    ({"pass_cycle": [3, 0]}, "the cycle +3, no pass."),
    ({"first_trick_safe": False}, ""),
    ({"must_break_hearts": False}, ""),
    ({"queen_breaks_hearts": True}, "until a heart or QS has"),
    ({"lead_hearts_over_queen": True}, "or only hearts and QS"),
    ({"opening_lead": "any_club"}, "with any club"),
    ({"opening_lead": "any"}, "with a card of its choice"),
    ({"card_points": {"JD": -10, "2C": 1}}, "The lowest club may always be led"),
    ({"no_trick_bonus": -5}, "no trick scores -5, unless"),
    ({"moon": "subtract"}, "it scores minus 26"),
    ({"moon": "off"}, ""),
    ({"moon_needs": "dealt"}, "every penalty card that was dealt"),
    ({"target": 50}, "reaches 50"),
    ({"rounds": 7}, "after 7 hands"),
    ({"play_off_ties": True}, "lowest score is tied"),
    ({"teams": True, "players": 6}, "0 and 3, 1 and 4, 2 and 5"),
    ({"deck": "2C 3C 4C 5C 2H 3H", "pass_count": 0}, "dealt 1. That leaves 1 card face down"),
]


def test_every_option_is_told():
    usual = {"players": 5, "extras": "aside"}
    texts = [rules_text(Rules(**usual | change)) for change, _ in [*CHANGES, ({}, "")]]
    assert len(set(texts)) == len(texts)
    assert [
        words for (_, words), text in zip(CHANGES, texts, strict=False) if words not in text
    ] == []
    assert {name for change, _ in CHANGES for name in change} >= set(OPTIONS)


def test_rules_that_are_not_in_force_are_not_mentioned():
    assert not re.search("pass|moon|break|face down|team|first trick,? unless", rules_text("tiny"))
    assert "ends with this hand" in rules_text("hearts", "hand")


def test_the_longest_texts_fit_the_space():
    points = {card_name(card): -1000 + card * (card > 0) + 2000 * (card == 0) for card in range(52)}
    flags = {name: True for name in OPTIONS if isinstance(getattr(Rules(), name), bool)}
    for players in (3, 6):
        options = flags | {"teams": players == 6, "extras": "aside", "no_trick_bonus": -1000}
        options |= {"card_points": points, "pass_cycle": [1, 0] * 6, "rounds": 2}
        game = Game(Rules(players=players, **options), 0, scores=[-(10**8) + 10**5] * players)
        while not game.over:
            assert len(game.view().to_text()) < SPACE.max_length - 500
            game.play(game.legal[0])
