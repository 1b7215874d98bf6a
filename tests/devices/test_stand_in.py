"""All of the GPU's path that can be run without one: its numbers, its waits and its PTX."""

import copy
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
import torch

from hearts_env import ArrayEnv, Batch, InputError, Rules
from hearts_env.core import devices
from hearts_env.core.jit import RowKernel
from hearts_env.envs import array
from hearts_env.game.views import rows_of
from training import tensors
from training.config import load_config
from training.config.algorithm import ALGORITHMS
from training.replay import Replays
from training.runs.job import new_job
from training.selfplay.cluster import Cluster

from ..engine.support import EVERY_GAME
from ..engine.test_compiling import modules_with_kernels
from ..runs.support import PROBES, ROOT
from .far import FAR, Device, FarTensor, Graph

pytest.importorskip("numba_cuda")

READER = ["network.kind=play-reader", "network.gated=true"]
SMALL = ["network.width=16", "network.card_width=16"]
# Opponents on the device take their turns in another rhythm, which reorders the decisions.
IN_ANY_ORDER = ["ppo.minibatches=1", "ppo.decision_share=1"]


def own(network, inputs="flat"):
    return [f"network={{class: '{ROOT}/examples/{network}', inputs: {inputs}}}"]


ON_THE_DEVICE = [
    SMALL,
    [*SMALL, *READER, "games=all", "objective=match"],
    [*SMALL, *IN_ANY_ORDER, "opponents={current: 1, snapshots: 1, agents: [pretrained-v0]}"],
    [*SMALL, *IN_ANY_ORDER, "stranger_share=1"],
    ["init=pretrained-v2"],
    [f"network={{class: '{ROOT}/tests/networks/spies.py:Historian', inputs: features+history}}"],
    own("hidden_card_loss.py:Guesser"),
    own("custom_network.py:Mlp"),
    [*SMALL, f"algorithm={ROOT}/examples/reinforce.py:Reinforce"],
    *([*SMALL, f"algorithm={name}"] for name in ALGORITHMS if name != "ppo"),
]
WITH_THE_HOST = [
    own("custom_network.py:PerCard", "features"),
    [*SMALL, "opponents.agents=[shooter]", f"shaping={PROBES}:note_deals"],
]


def named(keys):
    return " ".join(key for key in keys if key not in SMALL).replace(str(ROOT), "") or "ppo"


class Launches(dict):
    """It runs each kernel as a loop, and keeps the arguments of its calls."""

    def note(self, kernel, arguments):
        self.setdefault(kernel, []).append(copy.deepcopy(arguments))

    def run(self, kernel, arguments):
        assert not any(torch.is_tensor(a) and not isinstance(a, FarTensor) for a in arguments)
        arguments = [a.numbers.numpy() if isinstance(a, FarTensor) else a for a in arguments]
        self.note(kernel, arguments)
        self.loop(kernel, arguments)
        if graph := Device.current.recording:
            graph.note(lambda: self.loop(kernel, arguments))

    def loop(self, kernel, arguments):
        pairs = zip(arguments, kernel.records, strict=True)
        kernel(*(a.reshape(-1).view(record) if record else a for a, record in pairs))


@contextmanager
def far_away(launches):
    with pytest.MonkeyPatch.context() as patch, Device() as device:
        patch.setattr("training.selfplay.learner.choose_device", lambda *_: FAR)
        patch.setattr("training.selfplay.model.plays_with_numpy", lambda *_: False)
        # Converting a module would otherwise swap a weight's `data`, behind its wrapper's back.
        patch.setattr(torch.__future__, "_overwrite_module_params_on_conversion", True)
        patch.setattr(tensors, "launch", launches.run)
        patch.setattr(torch.cuda, "CUDAGraph", Graph)
        patch.setattr(torch.cuda, "graph", Graph.recording)
        yield device


def job_for(keys, precision="float32"):
    section = load_config("quick", keys).section
    # SOAP's first bases are arbitrary where no gradient has been, so rounding would choose others.
    brief = [
        f"{section}.minibatches=2",
        f"{section}.optimizer={'adam' if precision == 'float32' else 'soap'}",
    ]
    return new_job(load_config("quick", [*brief, *keys, f"precision={precision}"]), ())


@pytest.mark.parametrize("keys", ON_THE_DEVICE + WITH_THE_HOST, ids=named)
def test_it_learns_what_the_processor_does_and_the_host_seldom_waits(keys):
    job = job_for(keys)
    near = job.learner(Cluster())
    expected = [near.update(12, 0.5) for _ in range(2)]
    with far_away(Launches()) as device:
        far = job.learner(Cluster())
        found = [far.update(12, 0.5)]
        far.restore(far.checkpoint())
        device.waits.clear()
        found.append(far.update(12, 0.5))
    assert found[0] == pytest.approx(expected[0], rel=1e-3, abs=1e-4)
    assert found[1] == pytest.approx(expected[1], rel=0.05, abs=0.01)
    assert far.progress.decisions == pytest.approx(near.progress.decisions, rel=0.02)
    if keys in ON_THE_DEVICE:  # For the number of decisions, and for the figures.
        masks = {"algorithm=nfsp": 1, "algorithm=psro": 2, "algorithm=escher": 2}.get(keys[-1], 0)
        assert device.waits == ["__getitem__"] * (1 + masks) + ["means"]


@pytest.mark.parametrize(
    "keys", [READER, [*READER, "ppo.trains=guess"], ["algorithm=rnad"]], ids=named
)
def test_replayed_launches_learn_what_fresh_ones_do(monkeypatch, keys):
    def metrics():
        with far_away(Launches()):
            learner = job_for([*SMALL, *keys, "game.variant=mini"], "bfloat16").learner(Cluster())
            return [learner.update(24, 0) for _ in range(3)]

    monkeypatch.setattr("training.networks.in_torch.ROUND", 1)
    monkeypatch.setattr("training.selfplay.algorithm._STEADY_ROWS", 8)
    monkeypatch.setattr(Graph, "replays", 0)
    replayed = metrics()
    monkeypatch.setattr(Replays, "__call__", lambda _, function, *given: function(*given))
    assert replayed == metrics() and Graph.replays > 30


def test_a_second_call_leaves_the_first_ones_gradient_whole():
    def squared(layer, inputs):
        return (layer(inputs).square(),)

    with far_away(Launches()):
        layer, replays = torch.nn.Linear(2, 1).to(FAR), Replays()
        batches = torch.arange(24.0).view(4, 3, 2).to(FAR).unbind()
        replayed, fresh = (
            torch.autograd.grad(sum(call(x)[0].sum() for x in batches), layer.weight)[0].tolist()
            for call in (partial(replays, squared, layer), partial(squared, layer))
        )
    assert replayed == fresh


def test_soap_in_bfloat16_waits_only_at_its_first_step():
    with far_away(Launches()) as device:
        far = job_for([*SMALL, *READER], "bfloat16").learner(Cluster())
        far.update(4, 0)
        device.waits.clear()
        assert np.isfinite(far.update(4, 0)["value_loss"])
    assert device.waits == ["__getitem__", "means"]


def test_the_stand_in_finds_a_tensor_on_the_wrong_device():
    with Device(), pytest.raises(AssertionError, match="two devices"):
        torch.ones(2, device=FAR) + torch.ones(2)


def array_env_far_away(launches, monkeypatch, *arguments, **options):
    """With NumPy for CuPy."""
    monkeypatch.setattr(array._Gpu, "__init__", lambda self, name: None)
    monkeypatch.setattr(
        array._Gpu, "run", lambda _, k, *a: launches.note(k, a) or launches.loop(k, a)
    )
    return ArrayEnv(*arguments, device="cuda", **options)


def test_the_layout_of_a_gpu_gives_the_same_steps(monkeypatch):
    arguments = [Rules(**options) for options in EVERY_GAME], 2 * len(EVERY_GAME), 0
    near = ArrayEnv(*arguments, episode="match")
    far = array_env_far_away(Launches(), monkeypatch, *arguments, episode="match")
    ours, theirs = near.reset(), far.reset()
    for turn in range(120):
        np.testing.assert_equal(tuple(ours), tuple(theirs))
        slots = turn % ours.mask.sum(1)
        ours, theirs = near.step(slots), far.step(slots)


def test_every_kernel_that_is_launched_compiles_to_ptx_and_gives_the_same_numbers(monkeypatch):
    from hearts_env.core.cuda import launch

    from .driverless import do_without_the_driver

    launches = Launches()
    with far_away(launches):
        for keys in ON_THE_DEVICE[:2] + ON_THE_DEVICE[3:4] + ON_THE_DEVICE[5:8]:
            learner = job_for(keys).learner(Cluster())
            learner.update(4, 0.5)
            learner.model.exact.guess(rows_of(Batch().views()))
    games = [Rules(**options) for options in EVERY_GAME]
    env = array_env_far_away(launches, monkeypatch, games, 2 * len(games), 0, episode="match")
    step = env.reset()
    for turn in range(90):
        step = env.step(turn % step.mask.sum(1))
    defined = (each for module in modules_with_kernels() for each in vars(module).values())
    left = {each for each in defined if isinstance(each, RowKernel)} - set(launches)
    assert [each.row.__name__ for each in left] == []

    do_without_the_driver(monkeypatch)
    for kernel, calls in launches.items():
        for near in calls[:: 1 + len(calls) // 30]:
            far = copy.deepcopy(near)
            launches.loop(kernel, near)
            launch(kernel, tuple(OnGpu(a) if isinstance(a, np.ndarray) else a for a in far), 0)
            for ours, theirs in zip(near, far, strict=True):
                if np.asarray(ours).dtype.kind == "f":
                    np.testing.assert_allclose(theirs, ours, 1e-5, 1e-5, err_msg=str(kernel.row))
                else:
                    assert np.array_equal(theirs, ours), kernel.row


class OnGpu:
    def __init__(self, values):
        self.values, self.__cuda_array_interface__ = values, values.__array_interface__

    def __len__(self):
        return len(self.values)


@pytest.mark.parametrize(
    ("missing", "advice"), [("package", r"pip install '\.\[cuda\]'"), ("driver", "version 580")]
)
def test_without_cuda_it_says_what_to_install(monkeypatch, missing, advice):
    monkeypatch.setattr("hearts_env.core.cuda.has_driver", lambda: False)
    monkeypatch.setattr(devices, "find_spec", lambda name: missing != "package")
    with pytest.raises(InputError, match=advice):
        ArrayEnv(device="cuda")
    with pytest.raises(InputError, match=advice):
        new_job(load_config("quick", ["device=cuda"]), ()).learner(Cluster())
