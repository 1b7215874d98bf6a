"""Learning from a share of the decisions changes the cost, and not what is learned on average."""

import numpy as np
import pytest
import torch

from training.config import load_config
from training.config.method import PpoConfig
from training.runs.cluster import Cluster
from training.runs.job import new_job
from training.selfplay.ppo import Targets, ppo_loss
from training.selfplay.thinning import draw_kept, keep_chances


def decisions(count):
    """Advantages, and the log-chances of the cards drawn."""
    random = np.random.default_rng(0)
    return np.float32(random.laplace(size=count)), np.float32(-random.exponential(0.4, count))


@pytest.mark.parametrize("share", [0.01, 0.25, 0.9, 0.999, 1])
@pytest.mark.parametrize("count", [1, 2, 5000])
def test_the_chances_average_the_share_and_leave_no_decision_out(share, count):
    for advantages in (decisions(count)[0], np.zeros(count, np.float32)):
        chances = keep_chances(advantages, decisions(count)[1], share)
        assert chances.mean() == pytest.approx(share, rel=0.002)
        assert chances.min() > 0 and chances.max() <= 1


def test_large_advantages_and_unlikely_cards_are_kept_most():
    advantages, log_chances = np.float32([0.1, 2, -2, 2]), np.log(np.float32([0.9, 0.9, 0.9, 0.1]))
    small, good, bad, unlikely = keep_chances(advantages, log_chances, 0.25)
    assert small < good == bad < unlikely


def test_a_whole_share_keeps_each_decision_once():
    kept = draw_kept(keep_chances(*decisions(100), 1), np.random.default_rng(0)).tolist()
    assert kept != sorted(kept) == list(range(100))


def test_the_gradient_is_unbiased():
    count, random = 40_000, np.random.default_rng(1)
    shared = torch.tensor([1.5, 0.0, 0.3], requires_grad=True)  # Two logits and a value.
    cards = np.int64(random.random(count) < 0.18)
    log_chances = shared.detach()[:2].log_softmax(0).numpy()[cards]
    advantages = np.float32(random.exponential(size=count) - 1 + cards)

    def gradient(share):
        chances = keep_chances(advantages, log_chances, share)
        columns = (cards, log_chances, advantages, advantages, chances)
        kept = draw_kept(chances, random)
        targets = Targets(*map(torch.from_numpy, columns)).take(kept, torch.device("cpu"))
        logits, values = shared[:2].expand(len(kept), 2), shared[2].expand(len(kept))
        loss, _ = ppo_loss(logits, values, targets, PpoConfig(decision_share=share), 0.1)
        return torch.autograd.grad(loss, shared)[0].tolist()

    assert gradient(0.25) == pytest.approx(gradient(1), abs=0.04)


def first_update(hands, share):
    settings = {"workers": 1, "ppo.decision_share": share, "ppo.learning_rate": 1e-9}
    learner = new_job(load_config("quick", settings), ()).learner(Cluster())
    rows = []
    learner.model.working.register_forward_pre_hook(
        lambda network, inputs: rows.append(len(inputs[0].views) * network.training)
    )
    return learner.update(hands, 0), sum(rows) / learner.progress.decisions


def test_an_update_learns_from_its_share_and_reports_on_all():
    (whole, all_seen), (thinned, share_seen) = first_update(256, 1), first_update(256, 0.25)
    assert all_seen == 1 and share_seen == pytest.approx(0.25, abs=0.02)
    for name in ("value_loss", "entropy"):
        assert thinned[name] == pytest.approx(whole[name], rel=0.1)


def test_an_update_may_keep_too_few_decisions_for_its_minibatches():
    metrics, share_seen = first_update(1, 0.01)
    assert share_seen < 0.1 and np.isfinite(list(metrics.values())).all()
