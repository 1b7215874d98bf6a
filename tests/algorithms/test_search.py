"""Views, branches, agents and opponents, as an algorithm gets them."""

import numpy as np
import pytest

from hearts_env import InputError, Rules
from hearts_env.core.layout import CALLER
from hearts_env.game.views import rows_of

from ..engine.support import EVERY_GAME
from ..selfplay.support import learner_for, played


def test_a_branch_is_the_true_position_in_every_game():
    learner = learner_for(*(Rules(**game) for game in EVERY_GAME), objective="match")
    tables, _, decisions = played(learner, 3 * len(EVERY_GAME))
    decisions = decisions[::7]
    views, batch, at = decisions.seen(), decisions.branch(), decisions.tables.numpy()
    assert rows_of(batch.views()).tobytes() == rows_of(views).tobytes()
    assert [view.rules for view in views] == [tables.rules(table) for table in at]
    assert (batch._tables.rows["dealt"] == tables.rows["dealt"][at]).all()
    assert (batch.hands()[:, :6] << np.arange(52)).sum(2).tolist() == decisions.hands().tolist()
    agent = learner.model.agent(sample=True)
    while not batch.done.all():
        batch.step(batch.act(agent))


def test_exploring_gets_views_and_cannot_branch():
    learner, columns = learner_for(), set()

    def explore(turns):
        columns.update(vars(turns))
        assert all(view.legal for view in turns.seen())
        with pytest.raises(TypeError, match="only learn"):
            turns.branch()
        return learner.model.predict(turns)[0], {}

    learner.algorithm.explore = explore
    played(learner, 2)
    assert columns == {"views", "choices", "tables", "seats", "coin"}


def test_an_agent_plays_the_weights_of_the_moment():
    learner = learner_for(network={"width": 16, "alike": "separate"})
    algorithm, decisions = learner.algorithm, played(learner, 4)[2]
    agent, other = algorithm.network.agent(), algorithm.new_network()
    first = decisions.branch().act(agent).tolist()
    algorithm.network.follow(other)
    assert (
        first
        != decisions.branch().act(agent).tolist()
        == other.predict(decisions)[0].argmax(1).tolist()
    )


def test_it_chooses_its_opponents_by_weight():
    learner = learner_for()
    pool = {learner.model.copy(): 3, "heuristic": 1, "random": 0, learner.model: 4}
    seating = learner._league.seat(
        np.full(3000, 4), np.zeros(3000, bool), pool, np.random.default_rng(0)
    )
    assert [each.name for each in seating.on_host] == ["heuristic-v0"] and len(seating.nearby) == 1
    shares = np.bincount(seating.players[:, :4].ravel() - CALLER) / 3000
    assert shares == pytest.approx([1 + 3 * 4 / 8, 3 * 1 / 8, 3 * 3 / 8], abs=0.05)


@pytest.mark.parametrize(
    ("pool", "config", "message"),
    [
        (["random"], {}, "must return a dict"),
        ({"random": 0}, {}, "not all 0"),
        ({"random": 2, "heuristic": -1}, {}, "0 or more"),
        ({"random": 1}, {"agents": ["heuristic"]}, "leave out `opponents`"),
    ],
)
def test_a_pool_that_cannot_be_meant_is_refused(pool, config, message):
    learner = learner_for(opponents=config)
    learner.algorithm.opponents = lambda: pool
    with pytest.raises(InputError, match=message):
        learner.update(2, 0)


def test_measuring_gives_one_seats_margin_on_shared_deals():
    algorithm = learner_for().algorithm
    margin = algorithm.measure("heuristic", "random", deals=200)
    assert margin > 3 and algorithm.measure("random", "heuristic", deals=200) < -3
    assert algorithm.measure("heuristic", "random", deals=200) == margin
