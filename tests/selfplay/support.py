"""Learners and the hands that they play, outside a run."""

import numpy as np

from hearts_env import Rules
from training.config import load_config
from training.selfplay.cluster import Cluster
from training.selfplay.learner import Learner
from training.selfplay.rollout import Hands

SMALL = {"width": 16, "card_width": 16}


def learner_for(*games, network=SMALL, **settings):
    games = [rules.to_dict() for rules in games or [Rules()]]
    values = {"games": games, "network": network, "precision": "float32", **settings}
    return Learner(load_config(values), Cluster())


def played(learner, count):
    """The finished hands, who sat at them, and the learner's rewarded decisions."""
    random = np.random.default_rng(0)
    hands = Hands(learner.games, range(count), 0, random)
    seating = learner._league.seat(hands.sides, hands.with_strangers, None, random)
    decisions = hands.play(learner.algorithm.explore, learner.model.exact.alike, seating)
    return hands.on_host(), seating.players, hands.rewarded(decisions)[0]
