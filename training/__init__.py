"""Self-play training and evaluation. Names load on first use, so that `hearts --help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hearts_env import load_agent

    from .evaluation import evaluate, rank
    from .best_response import exploit
    from .trainer import resume, train

__all__ = ["evaluate", "exploit", "load_agent", "rank", "resume", "train"]

_HOMES = {
    "evaluate": ".evaluation",
    "exploit": ".best_response",
    "load_agent": "hearts_env",
    "rank": ".evaluation",
    "resume": ".trainer",
    "train": ".trainer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
