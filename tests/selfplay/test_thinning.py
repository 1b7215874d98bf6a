"""Learning from a share of the decisions changes the cost, and not what is learned on average."""

import numpy as np
import pytest
import torch

from training.config import load_config
from training.runs.cluster import Cluster
from training.runs.job import new_job
from training.selfplay.learner import Learner
from training.selfplay.model import Model
from training.selfplay.thinning import draw_kept, keep_chances


def worths(count):
    return np.float32(np.random.default_rng(0).exponential(size=count) + 0.02)


@pytest.mark.parametrize("share", [0.01, 0.25, 0.9, 0.999, 1])
@pytest.mark.parametrize("count", [1, 2, 5000])
def test_the_chances_average_the_share_and_leave_no_decision_out(share, count):
    for worth in (worths(count), np.full(count, 0.02, np.float32)):
        chances = keep_chances(worth, share)
        assert chances.mean() == pytest.approx(share, rel=0.002)
        assert chances.min() > 0 and chances.max() <= 1


def test_what_is_worth_most_is_kept_most():
    assert keep_chances(np.float32([1, 3, 4]), 0.25) == pytest.approx([3 / 32, 9 / 32, 12 / 32])


def test_a_whole_share_keeps_each_decision_once():
    kept = draw_kept(keep_chances(worths(100), 1), np.random.default_rng(0)).tolist()
    assert kept != sorted(kept) == list(range(100))


def test_the_gradient_is_unbiased(monkeypatch):
    gradients = []
    monkeypatch.setattr(Model, "descend", lambda _, gradient, rate: not gradients.append(gradient))
    for share in (1, 0.25):
        keys = {"ppo.decision_share": share, "ppo.minibatches": 1, "ppo.epochs": round(share**-2)}
        Learner(load_config("quick", {"network.width": 16, **keys}), Cluster()).update(32, 0)
    whole, thinned = gradients[0], torch.stack(gradients[1:]).mean(0)
    assert (whole - thinned).norm() < 0.25 * whole.norm()


def first_update(hands, share):
    settings = {"workers": 1, "ppo.decision_share": share, "ppo.learning_rate": 1e-9}
    learner = new_job(load_config("quick", settings), ()).learner(Cluster())
    rows, forward = [], learner.model.with_forecasts
    learner.model.with_forecasts = lambda batch: rows.append(len(batch)) or forward(batch)
    return learner.update(hands, 0), sum(rows) / learner.progress.decisions


def test_an_update_learns_from_its_share_and_reports_on_all():
    (whole, all_seen), (thinned, share_seen) = first_update(256, 1), first_update(256, 0.25)
    assert all_seen == 1 and share_seen == pytest.approx(0.25, abs=0.02)
    for name in ("value_loss", "entropy"):
        assert thinned[name] == pytest.approx(whole[name], rel=0.1)


def test_an_update_may_keep_too_few_decisions_for_its_minibatches():
    metrics, share_seen = first_update(1, 0.01)
    assert share_seen < 0.1 and np.isfinite(list(metrics.values())).all()
