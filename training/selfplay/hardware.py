"""Suiting a run to its machine: the device, the number format and the allocator."""

import ctypes
import platform

import torch

from hearts_env.errors import InputError

from ..config import Config

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def keep_freed_memory() -> None:
    """glibc would hand each step's arrays back to the system, and fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        allocator = ctypes.CDLL(None)
        allocator.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        allocator.mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def choose_device(name: str, local_rank: int) -> torch.device:
    """A bare `cuda` gives this machine's workers its GPUs in turn."""
    device = torch.device(name)
    if device.type == "cuda":
        available = torch.cuda.device_count()
        if (device.index or 0) >= available:
            raise InputError(f"device={name}, but PyTorch finds {available} GPUs here")
        return torch.device("cuda", local_rank % available) if device.index is None else device
    return device


def choose_precision(config: Config, device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed of processors that have instructions for it, and ruins others'."""
    if config.network.torch_class:
        if config.precision == "bfloat16":
            raise InputError("precision=bfloat16 is for the built-in network only")
        return torch.float32
    if config.precision == "auto":
        has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
        return torch.bfloat16 if device.type == "cpu" and has_instructions() else torch.float32
    return getattr(torch, config.precision)
