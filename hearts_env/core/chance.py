"""Randomness without state: every draw is a hash of a key and a counter."""

import hashlib

import numpy as np

from .bits import count, nth_card
from .jit import kernel

# What deals are for. Each purpose has its own, whatever the seed.
PURPOSES = ("training", "evaluation", "monitoring")


def root_key(seed: int, label: str) -> int:
    """The key of one named stream of a seed, the same in every process."""
    digest = hashlib.blake2b(f"{label}:{seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@kernel
def draw(key: int, counter: int) -> int:
    """64 random bits, which serve as the key of a further stream too (SplitMix64)."""
    bits = np.uint64(key) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ bits >> np.uint64(31))  # type: ignore[return-value]


@kernel
def draw_below(key: int, counter: int, limit: int) -> int:
    """Uniform from 0 to `limit - 1`, for a limit under 2**23."""
    return (draw(key, counter) & (1 << 40) - 1) * limit >> 40


@kernel
def draw_fraction(key: int, counter: int) -> float:
    """Uniform from 0 up to 1. Its product with a whole number under 2**12 is exact."""
    return (draw(key, counter) & (1 << 41) - 1) * 2.0**-41


@kernel
def draw_card(key: int, counter: int, cards: int) -> int:
    return nth_card(cards, draw_below(key, counter, count(cards)))


@kernel
def draw_subset(key: int, cards: int, wanted: int) -> int:
    """A uniform subset of `cards`."""
    chosen = 0
    for counter in range(wanted):
        chosen |= 1 << draw_card(key, counter, cards & ~chosen)
    return chosen
