"""Choosing the device, the network, the batches and the rates that suit a new run's budget.

The rules are power laws in the number of hands. docs/strong.md says where they come from.
"""

from typing import Any

import torch

from hearts_env.core.devices import is_gpu
from hearts_env.errors import InputError

from ..config import Config, load_config
from ..errors import note
from ..selfplay.device import choose_device
from .resources import most_workers, torchrun_workers, under_torchrun

_MILLION = 1e6
# A fixed rate, so that a command means the same run on a faster machine. Larger runs are slower.
_SECONDS_FOR_A_MILLION, _GROWTH_OF_HANDS = 1200, 0.85
_GPU_HANDS_A_SECOND = 134_000  # About the most that an H100's kernels allow.
_GPU_BATCHING = 2  # It takes this many times the minibatches, each this many times as large.
_LEAST_GPU_SECONDS, _LEAST_GPU_HANDS = 60, 1_000_000  # Less would not repay the compiling.
_LEAST_HANDS_TO_READ = 60_000  # In fewer, the guess does not repay its time.


def sized(config: Config) -> Config:
    """With a value for each key of `from_budget`, and none left to choose."""
    config = placed(config)
    if not config.from_budget:
        return config
    choices = choices_for(expected_hands(config), is_gpu(config.device))
    values, told = config.as_given(), []
    for key in config.from_budget:
        values[config.section_with(key)][key] = choices[key]
        told.append(f"{config.section_with(key)}.{key}={choices[key]}")
    note(f"For this budget it takes {' '.join(told)}")
    return load_config(values | {"from_budget": []})


def placed(config: Config) -> Config:
    """With a device in place of `auto`."""
    if config.device != "auto":
        return config
    return config.model_copy(update={"device": _device_for(config)})


def _device_for(config: Config) -> str:
    if config.workers != "auto" or under_torchrun():  # Whoever counts out workers means cores.
        return "cpu"
    budget = config.budget
    repays = (budget.hands or 0) >= _LEAST_GPU_HANDS or (budget.seconds or 0) >= _LEAST_GPU_SECONDS
    if not (repays and torch.cuda.is_available()):
        return "cpu"
    try:
        choose_device("cuda:0", 0)
    except InputError as error:
        note(f"It leaves the GPU idle, since {error}")
        return "cpu"
    return "cuda:0"


def expected_hands(config: Config) -> float:
    if config.budget.seconds is None:
        return config.budget.hands or 0
    local = most_workers(config) if config.workers == "auto" else config.workers
    seconds = (torchrun_workers() or local) * config.budget.seconds
    if is_gpu(config.device):
        return _GPU_HANDS_A_SECOND * seconds
    return _MILLION * (seconds / _SECONDS_FOR_A_MILLION) ** _GROWTH_OF_HANDS


def choices_for(hands: float, on_gpu: bool = False) -> dict[str, Any]:
    def scaled(at_a_million: float, power: float, least: float, most: float) -> float:
        return min(most, max(least, at_a_million * (hands / _MILLION) ** power))

    def size(at_a_million: int, power: float, least: int, most: int, step: int) -> int:
        return step * round(scaled(at_a_million, power, least, most) / step)

    def rate(at_a_million: float, power: float, least: float, most: float) -> float:
        return float(f"{scaled(at_a_million, power, least, most):.2g}")

    batching = _GPU_BATCHING if on_gpu else 1
    return {
        "kind": "play-reader" if hands >= _LEAST_HANDS_TO_READ else "card-scorer",
        "width": size(144, 0.25, 64, 512, step=16),
        "depth": size(2, 0.18, 1, 4, step=1),
        "card_width": size(72, 0.2, 64, 192, step=32),
        "guess_width": size(64, 0.15, 32, 128, step=32),
        "hands_per_update": size(1536 * batching**2, 0.45, 256, 32_768, step=128),
        "minibatches": batching * size(7, 0.15, 4, 16, step=1),
        "learning_rate": rate(5e-3, -0.3, 5e-4, 1e-2),
        "entropy": rate(0.07, -0.15, 0.03, 0.11),
        "final_entropy": rate(0.011, -0.25, 0.004, 0.025),
    }
