"""Training on a real GPU, held against the processor. These are skipped where there is none."""

import numpy as np
import pytest
import torch

from hearts_env import ArrayEnv, IllegalMoveError, Rules
from training import evaluate, exploit, resume
from training.config.algorithm import ALGORITHMS
from training.run_folder import read_metrics

from ..engine.support import EVERY_GAME
from ..runs.support import POOL, ROOT, untimed_metrics

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

GPU = "device=cuda"
READER = ["network.kind=play-reader", "network.gated=true"]


def own(network, inputs="flat"):
    return [f"network={{class: '{ROOT}/examples/{network}', inputs: {inputs}}}"]


@pytest.mark.parametrize(
    "keys",
    [
        [],
        READER,
        [*READER, "games=all", "objective=match"],
        [*READER, "workers=3"],
        [*POOL, "ppo.minibatches=1", "ppo.decision_share=1"],
        ["stranger_share=1", "ppo.minibatches=1", "ppo.decision_share=1"],
        ["network={}", "init=pretrained-v1"],
        own("custom_network.py:PerCard", "features"),
        own("custom_network.py:Mlp"),
        own("attention.py:Attentive", "features+history"),
        own("hidden_card_loss.py:Guesser"),
    ],
    ids=lambda keys: " ".join(keys).replace(str(ROOT), ""),
)
def test_a_gpu_learns_what_the_processor_does(train, keys):
    # SOAP's first bases are arbitrary where no gradient has been, so two devices choose others.
    keys = [*keys, "precision=float32", "ppo.optimizer=adam", "budget.hands=64"]
    ours, theirs = (untimed_metrics(train(*keys, device)) for device in (GPU, "device=cpu"))
    assert ours[0] == pytest.approx(theirs[0], rel=0.01, abs=1e-3)
    assert ours[-1]["hands"] == 64


def test_so_it_does_with_batches_that_are_fused_and_replayed(train):
    keys = [*READER, "precision=float32", "ppo.optimizer=adam", "ppo.decision_share=0.1"]
    keys += ["ppo.hands_per_update=8192", f"budget.hands={3 * 8192}"]
    ours, theirs = (untimed_metrics(train(*keys, device)) for device in (GPU, "device=cpu"))
    assert ours[0] == pytest.approx(theirs[0], rel=0.02, abs=5e-3)
    assert ours[2] == pytest.approx(theirs[2], rel=0.05, abs=0.01)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_of_two_workers_moves_between_the_devices(hearts, algorithm):
    keys = [f"algorithm={algorithm}", f"{algorithm}.hands_per_update=64", "workers=2", *READER]
    assert hearts("train", "quick", *keys, GPU, "budget.hands=128", "--out", "run").status == 0
    resume("run", ["device=cpu", "budget.hands=192"])
    resume("run", [GPU, "budget.hands=256"])
    assert [line["hands"] for line in read_metrics("run")] == [64, 128, 192, 256]


@pytest.mark.parametrize("precision", ["auto", "float32", "bfloat16"])
def test_it_learns_to_beat_the_heuristic(hearts, precision):
    keys = [GPU, "workers=1", "budget.hands=20000", f"precision={precision}", *READER]
    assert hearts("train", "quick", *keys, "--out", "run").status == 0
    assert evaluate("run", "heuristic", deals=500).low > 0


def test_a_best_response_trains_there(tmp_path):
    keys = [GPU, "workers=1", "budget.hands=4000"]
    assert exploit("random", keys, deals=200, out=tmp_path / "run").margin > 1


def test_a_sweeps_runs_share_it(hearts, tmp_path):
    keys = [GPU, "budget.hands=512", "monitor.deals=0"]
    result = hearts("sweep", "quick", *keys, "seed=1,2", "--deals", 0, "--out", "runs")
    assert result.status == 0, result.err
    assert len(list(tmp_path.glob("runs/**/latest.safetensors"))) == 2


@pytest.mark.parametrize("library", ["cupy", "torch", "jax.numpy"])
def test_the_same_seed_and_slots_give_the_same_steps_with_no_copy(library):
    arrays, games = pytest.importorskip(library), [Rules(**options) for options in EVERY_GAME]
    near, far = (
        ArrayEnv(games, 8 * len(games), 0, device, episode="match") for device in ("cpu", "cuda")
    )
    ours, theirs = near.reset(), far.reset()
    for turn in range(400):
        for name in ("table", "cards"):
            np.testing.assert_allclose(
                theirs.observation[name].get(), ours.observation[name], 0, 1e-5
            )
        for own, other in zip(ours[1:], theirs[1:], strict=True):
            np.testing.assert_allclose(other.get(), own, 0, 1e-6)
        mask = arrays.from_dlpack(theirs.mask)
        assert mask.__cuda_array_interface__["data"][0] == theirs.mask.data.ptr
        with pytest.raises(IllegalMoveError):
            far.step(mask.sum(1))
        ours, theirs = near.step(turn % ours.mask.sum(1)), far.step(turn % mask.sum(1))
