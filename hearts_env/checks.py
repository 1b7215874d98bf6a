"""Checks of plain values at the public edge."""

from collections.abc import Iterable
from numbers import Integral

from .errors import InputError, brief, suggest

MAX_SEED = 2**128


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}"
        )
    return int(value)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    """The choice that `value` names, whatever its letter case."""
    choices = tuple(choices)
    if isinstance(value, str) and value.strip().lower() in choices:
        return value.strip().lower()
    raise InputError(f"{name} cannot be {brief(value)}: {suggest(value, choices)}")


def checked_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < MAX_SEED:
        raise InputError(f"seed must be a whole number from 0 to 2**128 - 1, not {brief(seed)}")
    return int(seed)
