"""An outside oracle for four-player hands."""

import pytest

from hearts_env import Rules

pyspiel = pytest.importorskip("pyspiel")

from .openspiel_check import FLAGS, SETTINGS, compare, our_rules  # noqa: E402


def test_the_comparison_covers_every_flag():
    assert set(FLAGS) == set(pyspiel.load_game("hearts").get_parameters())
    assert len({our_rules(flags) for flags in SETTINGS}) == 256


def test_hands_agree_under_every_combination_of_flags():
    totals = compare(4096)
    assert totals["hands"] == 4096 and totals["moves"] > 4096 * 52 and totals["moons"] > 100


def test_our_presets_are_their_games():
    olsen = {"pass_cards": False, "no_pts_on_first_trick": False, "must_break_hearts": False}
    pairs = [(Rules("hearts"), {"qs_breaks_hearts": False}), (Rules("olsen"), olsen)]
    assert compare(300, pairs=pairs)["hands"] == 300


@pytest.mark.parametrize("flag", FLAGS[1:])
def test_the_comparison_notices_one_wrong_flag(flag):
    flags = dict.fromkeys(FLAGS, False) | {"must_break_hearts": True}
    with pytest.raises(AssertionError, match=r"differ at|we score"):
        compare(300, pairs=[(our_rules(flags), flags | {flag: not flags[flag]})])
