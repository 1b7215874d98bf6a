"""Suiting the learner to its device: which one, the precision, the allocator and the clock."""

import ctypes
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from hearts_env.core.devices import require_cuda
from hearts_env.errors import InputError

from ..config import Config
from ..errors import TrainingError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_LARGE_NETWORK = 300_000  # In weights. About here, torch in bfloat16 overtakes NumPy.


def keep_freed_memory() -> None:
    """glibc would hand each step's arrays back to the system, and fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        allocator = ctypes.CDLL(None)
        allocator.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        allocator.mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def gpu_count(name: str) -> int:
    """How many GPUs the device of this name stands for: all for a bare `cuda`, and 0 for `cpu`."""
    device = torch.device(name)
    if device.type != "cuda":
        return 0
    require_cuda()
    available = torch.cuda.device_count()
    if (device.index or 0) >= available:
        build = "" if torch.version.cuda or torch.version.hip else ", since this build has no CUDA"
        raise InputError(f"device={name}, but PyTorch finds {available} GPUs here{build}")
    return available if device.index is None else 1


def choose_device(name: str, local_rank: int) -> torch.device:
    """A bare `cuda` gives this machine's workers its GPUs in turn."""
    if not (gpus := gpu_count(name)):
        return torch.device(name)
    device = torch.device(f"cuda:{local_rank % gpus}" if name == "cuda" else name)
    try:  # Counting them succeeds even where the driver, or the GPU, is too old for this build.
        torch.ones(1, device=device).sum().item()
    except (AssertionError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"device={name}, but PyTorch {torch.__version__} cannot use {device}: {cause}\n"
            "If the driver is too old, update it, or install a PyTorch built for an older CUDA."
        ) from None
    torch.cuda.set_device(device)  # Kernels run there, and so does a user's bare `.cuda()`.
    return device


@contextmanager
def explaining_a_full_gpu() -> Iterator[None]:
    try:
        yield
    except torch.cuda.OutOfMemoryError as error:
        raise TrainingError(
            "the GPU's memory ran out: lower the algorithm's hands_per_update, or give device=cpu"
        ) from error


def choose_precision(config: Config, device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed of processors that have instructions for it, and ruins others'."""
    if config.network.torch_class:
        if config.precision == "bfloat16":
            raise InputError("precision=bfloat16 is for the built-in network only")
        return torch.float32
    if config.precision == "auto" and device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float32
    if config.precision == "auto":
        has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
        return torch.bfloat16 if device.type == "cpu" and has_instructions() else torch.float32
    return getattr(torch, config.precision)


def plays_with_numpy(config: Config, network: torch.nn.Module) -> bool:
    """NumPy wastes less on each of a hand's fifty calls, but only torch multiplies in bfloat16."""
    if config.device != "cpu" or config.plays_with == "torch":
        return False
    low = sum(each.numel() for each in network.parameters() if each.dtype == torch.bfloat16)
    return config.plays_with == "numpy" or low < _LARGE_NETWORK


class Stopwatch:
    """Adds up the time of its blocks. A GPU's is read from its own clock, with no wait in them."""

    def __init__(self, device: torch.device) -> None:
        self._on_gpu, self._marks = device.type == "cuda", list[Any]()

    def _mark(self, *_: object) -> None:
        self._marks.append(
            torch.cuda.Event(enable_timing=True) if self._on_gpu else time.perf_counter()
        )
        if self._on_gpu:
            self._marks[-1].record()

    __enter__ = __exit__ = _mark

    def seconds(self) -> float:
        """Only once the host has waited for the device."""
        spans = zip(self._marks[::2], self._marks[1::2], strict=True)
        return sum(a.elapsed_time(b) / 1000 if self._on_gpu else b - a for a, b in spans)
