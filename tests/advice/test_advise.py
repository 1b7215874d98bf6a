"""`hearts advise`."""

import io
import json
import re
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_env import Game, InputError, Rules, SeatView, card_name, load_agent, parse_card
from hearts_env.cards import card_names
from training import prices
from training.apps.advice import typed
from training.apps.advice.following import follow

from ..engine.reference import DECK
from ..engine.support import EVERY_GAME, label, play_randomly, rng_for, seeded

# It must hold for good, so never write it anew.
FROZEN = json.loads(Path(__file__).with_name("advice-v1.json").read_text(encoding="utf-8"))
HAND = "3c 9c 2d 3d 4d 5d 6d 2h 3h Ah 2s Qs Ks"
FLAGS = {
    "hand": HAND,
    "pass": "left",
    "passed": "Ah Ks Qs",
    "received": "7d 8d 4h",
    "plays": "2c 4c Kc 3c, Ac 9c 5c 6c, 7c",
}
NO_CARDS = {"passed": None, "received": None, "plays": None}


def flags(changes=()):
    return [f"--{key}={text}" for key, text in (FLAGS | dict(changes)).items() if text is not None]


@pytest.fixture
def advice(hearts):
    def ask(*agent, **changes):
        done = hearts("advise", *agent, *flags({"deals": 4} | changes), "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return ask


def test_the_frozen_sample_is_still_given(advice):
    now = advice("pretrained-v0", deals=64)
    assert now.keys() >= FROZEN.keys()
    for key in ("format", "version", "agent", "card", "pass", "priced_by", "deals", "seed", "view"):
        assert now[key] == FROZEN[key]
    for key in ("choices", "others"):
        assert [one.keys() for one in now[key]] == [one.keys() for one in FROZEN[key]]


def test_the_figures_are_the_agents_own(advice):
    found, agent = advice(plays="2c 4c Kc 3c Ac 9c 5c 6h 7c"), load_agent("pretrained")
    view = SeatView.from_dict(found["view"])
    assert found["card"] == card_name(agent.act(view))
    for choice, price in zip(found["choices"], prices(view, deals=4), strict=True):
        assert choice["cards"] == card_names(price.cards).split()
        figures = choice["probability"], choice["cost"], choice["error"]
        assert figures == pytest.approx((price.probability, price.cost, price.error), abs=1e-6)
    assert [other["queen_of_spades"] for other in found["others"]] == [1, 0, 0]
    left, across, right = (other["void"] for other in found["others"])
    assert (across["C"], left["H"], left["S"]) == (1, 0, 0) and 0 < right["D"] < 0.5


@pytest.mark.parametrize("name", ["pretrained", "heuristic"])
def test_it_advises_the_whole_pass_or_the_rest_of_it(advice, name):
    game, agent, chosen = Game(seed=4), load_agent(name), []
    dealt = card_names(game.view().dealt)
    for _ in range(3):
        chosen.append(card_name(card := agent.act(game.view())))
        game.play(card)
    whole = advice(name, **NO_CARDS, hand=dealt)
    assert (whole["pass"], whole["card"]) == (chosen, chosen[0])
    assert sum(choice["probability"] for choice in whole["choices"]) == pytest.approx(1)
    rest = advice(name, **NO_CARDS | {"hand": dealt, "passed": chosen[0]})
    assert (rest["pass"], rest["card"]) == (chosen, chosen[1])


def test_the_text_says_what_the_data_says(hearts, advice, monkeypatch):
    found, text = advice("heuristic"), hearts("advise", "heuristic", *flags({"deals": 4})).out
    assert parse_card(re.search(r"heuristic-v0 would play (\S+)", text)[1]) == parse_card(
        found["card"]
    )
    assert "{cost:.1f} +/- {error:.1f}".format(**found["choices"][-1]) in text
    assert re.search(r"2♥ or 3♥ or 4♥ ", text) and re.search(r"Left +100% ", text)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(plain := io.BytesIO(), "cp1252"))
    hearts("advise", *flags({"deals": 4}))
    sys.stdout.flush()
    assert b"2H or 3H or 4H" in plain.getvalue()


def test_cards_and_scores_are_read_as_people_type_them(advice):
    clean = advice(variant="partnership", scores="10,-5,10,-5")
    changes = {
        "hand": "K♠️,q♠, 2♠; AH 3H 2H 6♦ 5♦ 4♦ 3♦ 2♦ C9\u00a0three of clubs",
        "pass": " L",
        "plays": "2C4CKC3C\nAC 9C 5C 6C. 7C",
    }
    assert advice(variant="partnership", scores="10 −5", **changes) == clean
    assert clean["view"]["scores"] == [10, -5, 10, -5]


@pytest.mark.parametrize(
    "hand",
    ["♠KQ2 ♥A32 ♦65432 ♣93", "KQ2.A32.65432.93", HAND.replace("h", "\u2764\ufe0f")],
)
def test_a_hand_may_be_written_by_suit_or_with_a_phone_s_hearts(hand):
    assert sorted(typed.read_cards(hand)) == sorted(typed.read_cards(HAND))


def test_the_chances_account_for_a_card_set_aside_and_keep_to_the_deck(hearts):
    hand = "♣AKQJT98765432 ♦5432"
    text = hearts("advise", "--variant=olsen", "--players=3", "--hand", hand, "--deals=2").out
    chances = re.findall(r"(?:Left|Right|set aside) +(\d+)%", text)
    assert len(chances) == 3 and sum(map(int, chances)) == pytest.approx(100, abs=1)
    text = hearts("advise", "--variant=tiny", "--hand", "qc ah ks", "--deals=2").out
    assert "has no ♥" in text and "♦" not in text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hand": None}, "give --hand too"),
        ({"hand": "2d 3d"}, "all 13 cards that you were dealt"),
        ({"plays": "2c 1c"}, "'1c' is not a card"),
        ({"plays": "2c 4c 2c"}, "2C is there twice"),
        ({"plays": "2c 4c kc 3c"}, "it is the turn of Right"),
        ({"plays": "2c 4c kc 2d"}, "by your seat: 2D .* suit must be followed"),
        ({"plays": "2c ad kc 3c ac 9c 5c 6c"}, r"by Across: .*\(it held 6C\)"),
        ({"plays": "2c 4c kc 3c 5h"}, "no deal fits"),
        ({"passed": "ah ks as"}, "AS was passed, but it is not in the dealt hand"),
        ({"pass": None}, "give --pass too: left, right, across, none"),
        ({"pass": "rihgt"}, "did you mean 'right'"),
        ({"pass": "across", "players": 3}, "choose from left, right, none"),
        ({"received": None}, "--received too"),
        ({"scores": "1,2"}, "give 4 scores"),
        ({"scores": "1,2,3,x"}, "whole number"),
        ({"scores": "1,2,3,100"}, "the match is over"),
        ({"scores": "1,2,3,20", "rule": "rounds=4"}, "--hands-played too"),
    ],
    ids=str,
)
def test_a_mistake_is_named(hearts, changes, message):
    done = hearts("advise", *flags(changes))
    assert done.status == 2 and re.search(message, done.err) and not done.out


def test_cards_without_quotes_get_a_hint(hearts):
    done = hearts("advise", "--hand", *HAND.split())
    assert done.status == 2 and "put quotes around" in done.err


def from_seat_0(view):
    """What must not depend on which seat is called 0."""
    plays = [((seat - view.seat) % view.rules.players, card) for seat, card in view.plays]
    scores = view.scores[view.seat :] + view.scores[: view.seat]
    return view.hand, view.legal, view.passed, view.received, view.pass_offset, plays, scores


@pytest.mark.parametrize("options", EVERY_GAME, ids=label)
def test_every_turn_of_a_hand_can_be_typed(options):
    game, rng = Game(Rules(**options), seed=3), rng_for("typed", options)
    while not game.history:
        view = game.view()
        hand = replace(
            typed.match_so_far(view.rules, None, None),
            plays=tuple(card for _, card in view.plays),
            **{key: getattr(view, key) for key in ("dealt", "pass_offset", "passed", "received")},
        )
        assert from_seat_0(typed.on_turn(hand).view()) == from_seat_0(view)
        game.play(rng.choice(game.legal))


def followed(rules, answer):
    """Run the prompt, with `answer(prompt)` as the person. Give its text and the advised views."""
    views = []

    def advise(hand):
        views.append(view := hand.view())
        legal = card_names(view.legal).split()
        whole_pass = legal[: rules.pass_count] if view.passing else None
        return FROZEN | {"card": legal[0], "pass": whole_pass, "choices": []}

    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as text:
        patch.setattr("builtins.input", answer)
        follow(typed.match_so_far(rules, None, None), advise)
    return text.getvalue(), views


@pytest.mark.parametrize("options", EVERY_GAME[::3], ids=label)
def test_the_prompt_follows_a_whole_match_through_slips_and_undo(options):
    rules, rng = Rules(**options, rounds=2), rng_for("follow", options)
    game, turns, prompts = Game(rules, seed=1), [], []
    names, passes = typed.seat_names(rules), {v: k for k, v in typed.directions(rules).items()}

    def person():
        while not game.over:
            view, hands = game.view(0), len(game.history)
            yield card_names(view.dealt)
            if len(passes) > 1:
                yield rng.choice(["", passes[view.pass_offset]])
            if view.passing:
                turns.append(view)
                view = play_randomly(game, rng, rules.players * rules.pass_count).view(0)
                yield from (card_names(view.passed), card_names(view.received))
            if prompts[-1].startswith("Who leads"):
                yield names[game.turn]
            while len(game.history) == hands:
                assert prompts[-1].startswith(f"{names[game.turn]} play")
                turns.extend([game.view()] * (game.turn == 0))
                name = card_name(card := rng.choice(game.legal))
                yield from rng.choice([[name], [name, "undo", name], [f"{name} {name}", name]])
                game.play(card)
        assert prompts[-1].startswith("The match is over")
        yield "quit"

    lines = person()
    text, views = followed(rules, lambda prompt: prompts.append(prompt) or next(lines))
    assert list(map(from_seat_0, views)) == list(map(from_seat_0, turns))
    assert text.endswith(f"Total: {', '.join(map('{} {}'.format, names, game.scores))}\n")


def test_the_command_follows_a_game_and_enter_takes_its_advice(hearts, monkeypatch):
    lines = ["undo", HAND, "none", "across", "q", "2c kc", "", "4c"]
    piped = io.BytesIO("\r\n".join(lines).encode("utf-8-sig"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, "cp1252"))
    done = hearts("advise", "heuristic-v0", "--deals", 2)
    assert done.status == 0 and "nothing to take back" in done.out
    assert "'q' is not a card" in done.out
    assert "You play [9♣]> Left plays> 2♣ K♣ 9♣ 4♣: taken by Right" in done.out


WORDS = st.sampled_from([*DECK, "undo", "", "left", "across", "none", "10h,", "♠"]) | st.text()
LINES = st.lists(WORDS, max_size=4).map(" ".join)
SCRIPT = [HAND, "left", FLAGS["passed"], FLAGS["received"], "left", *FLAGS["plays"].split()]


@seeded(30)
@given(st.lists(st.tuples(st.integers(0, len(SCRIPT)), LINES), max_size=8))
def test_any_lines_at_the_prompt_give_advice_only_on_real_positions(slips):
    script = [*SCRIPT, "quit"]
    for at, line in slips:
        script.insert(at, line)
    lines = iter(script)
    for view in followed(Rules(), lambda prompt: next(lines))[1]:
        assert view.legal and Game.sample(view, 0).view() == view


@seeded(200)
@given(st.sampled_from(["dealt", "passed", "received", "plays"]), st.integers(0, 13), LINES)
def test_any_text_in_a_flag_is_a_real_position_or_is_refused(key, at, line):
    texts = {"dealt": HAND} | {key: FLAGS[key] for key in NO_CARDS}
    words = texts[key].split()
    texts[key] = " ".join([*words[:at], line, *words[at + 1 :]])
    try:
        cards = {key: typed.read_cards(text) for key, text in texts.items()}
        hand = typed.match_so_far(Rules(), None, None)
        view = typed.on_turn(replace(hand, pass_offset=1, **cards)).view()
    except InputError as error:
        assert len(str(error)) < 400
    else:
        assert view.legal and Game.sample(view, 0).view() == view
