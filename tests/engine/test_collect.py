import numpy as np
import pytest

from hearts_env import (
    AgentError,
    Game,
    InputError,
    Rules,
    Views,
    collect,
    collect_pieces,
    encode,
    load_agent,
)
from hearts_env.envs import collecting

GAMES = [Rules(), Rules("olsen", 3), Rules("partnership", 6)]


@pytest.mark.parametrize("observation", ["flat", "features"])
def test_the_rows_replay_as_the_seeds_games(observation):
    data = collect("random", 5, seed=3, rules=GAMES, observation=observation, reward="points")
    assert "probabilities" not in data
    row = 0
    for hand in range(5):
        game, first = Game(GAMES[hand % 3], 3, episode="hand", table=hand), row
        while not game.over:
            view = game.view()
            expected = {"observation": [encode(view)]}
            expected = expected if observation == "flat" else Views.of(view).features()
            assert all(np.array_equal(data[name][row], expected[name][0]) for name in expected)
            assert tuple(np.flatnonzero(data["mask"][row])) == view.legal
            assert (data["hand"][row], data["seat"][row]) == (hand, view.seat)
            game.play(data["action"][row])
            row += 1
        points = [game.scores[seat] for seat in data["seat"][first:row]]
        assert (-data["return"][first:row]).tolist() == points
    assert {len(array) for array in data.values()} == {row}


def test_pieces_join_into_the_whole(monkeypatch):
    whole = collect("random", 10, seed=1, rules=GAMES)
    monkeypatch.setattr(collecting, "_TABLES", 3)
    pieces = list(collect_pieces("random", 10, seed=1, piece=4, rules=GAMES))
    assert [len(set(piece["hand"])) for piece in pieces] == [4, 4, 2]
    for name, array in whole.items():
        assert np.array_equal(np.concatenate([piece[name] for piece in pieces]), array)
    assert not np.array_equal(collect("random", 10, seed=2, rules=GAMES)["mask"], whole["mask"])


def test_probabilities_are_the_agents_own():
    data, agent = collect("pretrained", 2, seed=0), load_agent("pretrained")
    game = Game(seed=0, episode="hand", table=1)
    for row in np.flatnonzero(data["hand"] == 1):
        assert data["probabilities"][row] == pytest.approx(agent.assess(game.view())[0], abs=1e-4)
        assert data["action"][row] == agent.act(game.view())
        game.play(data["action"][row])


def test_a_look_ahead_has_no_probabilities_and_a_sampler_has():
    assert "probabilities" not in collect("expert,lookahead=1", 1, rules="tiny")
    data = collect("pretrained,sample=true", 4)
    assert (data["probabilities"].argmax(axis=1) != data["action"]).any()


@pytest.mark.parametrize(
    ("strays_at", "follows", "kept"), [(99, None, True), (20, None, False), (20, True, True)]
)
def test_probabilities_are_kept_only_beside_moves_that_follow_them(strays_at, follows, kept):
    class Lowest:
        stateless, follows_assess = True, follows

        def assess(self, view):
            return np.eye(52)[view.legal[0]], 0.0

        def act(self, view):
            return view.legal[-(len(view.plays) == strays_at)]

    data = collect(Lowest(), 2)
    assert ("probabilities" in data) == kept and len(set(map(len, data.values()))) == 1


def test_any_object_that_acts_will_do_and_is_blamed_for_its_faults():
    class Highest:
        def act(self, view):
            return view.legal[-1] if len(view.plays) < self.breaks_at else -1

    Highest.breaks_at = 99
    data = collect(Highest, 2)
    assert np.array_equal(data["action"], 51 - data["mask"][:, ::-1].argmax(axis=1))
    Highest.breaks_at = 5
    with pytest.raises(AgentError, match="Highest chose no card"):
        collect(Highest, 2)


@pytest.mark.parametrize("function", [collect, collect_pieces])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hands": 0}, "hands"),
        ({"seed": -1}, "seed"),
        ({"observation": "feature"}, "did you mean 'features'"),
        ({"rules": "bridge"}, "variant"),
        ({"reward": "score"}, "reward"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function("random", **arguments)


def test_too_much_at_once_is_refused_but_can_be_had_in_pieces():
    with pytest.raises(InputError, match="collect_pieces"):
        collect("random", 10**9)
    assert len(next(collect_pieces("random", 10**9, piece=2))["action"]) <= 128
