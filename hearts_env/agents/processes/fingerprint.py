"""What an object and its code can reach: whether that has changed, and its open files."""

import gc
import io
import random
import sys
import zlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..base import PolicyAgent
from ..neighbours import is_installed

_MAX_OBJECTS = 50_000
_MAX_PARTS = 2_000  # Of each.
# Their objects change as they are used, but are no memory of a game.
_IDLE_PACKAGES = {"_abc", "_io", "hearts_env", "logging", "numba", "threading", "training"}


def fingerprint(root: object) -> int:
    return hash(tuple(_reach(root)[0]))


def flush_files(root: object) -> None:
    """A fork would write the waiting text of the files that it reaches twice, and `_exit` never."""
    for value in _reach(root)[1]:
        if issubclass(type(value), io.TextIOWrapper | io.BufferedWriter):
            with suppress(OSError, ValueError):
                value.flush()


def _reach(root: object) -> tuple[list[Any], Iterable[Any]]:
    """The nearest plain values and other objects. It cannot see into compiled libraries."""
    plain, seen, waiting = [], dict[int, Any](), deque([root])
    while waiting and len(seen) < _MAX_OBJECTS:
        value = waiting.popleft()
        if value is None or isinstance(value, str | bytes | int | float | np.generic):
            plain.append(value)
        elif id(value) not in seen:
            seen[id(value)] = value
            waiting.extend(islice(_parts(value), _MAX_PARTS))
    return plain, seen.values()


def _parts(value: Any) -> Any:
    kind, torch = type(value), sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor) and value.layout == torch.strided:
        return [value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy()]
    if torch and isinstance(value, torch.distributions.Distribution):
        return ()  # Stable-Baselines3 leaves the last one on its policy.
    if isinstance(value, np.ndarray | bytearray):
        return [zlib.crc32(np.asarray(value).tobytes())]
    if isinstance(value, dict):
        return chain([len(value)], chain.from_iterable(list(islice(value.items(), _MAX_PARTS))))
    if isinstance(value, list | tuple | set | deque):
        return [len(value), *islice(value, _MAX_PARTS)]
    if isinstance(value, ModuleType | type | FunctionType):
        return _variables(value)
    is_idle = kind.__module__.partition(".")[0] in _IDLE_PACKAGES and kind is not PolicyAgent
    if is_idle or isinstance(value, random.Random) or hasattr(kind, "cache_info"):
        return ()
    with suppress(AttributeError):  # Its attributes are listed in another way once it has a dict.
        object.__getattribute__(value, "__dict__")
    return gc.get_referents(value)


def _variables(code: Any) -> list[Any]:
    """Those of a module, class or function of the user's."""
    name = code.__name__ if isinstance(code, ModuleType) else str(code.__module__)
    file = getattr(sys.modules.get(name), "__file__", None)
    is_ours = name.partition(".")[0] in _IDLE_PACKAGES and ".agents.imports._" not in name
    if is_ours or (is_installed(file) if file else name in sys.stdlib_module_names):
        return []
    own = [value for key, value in vars(code).items() if key[:2] != "__" or callable(value)]
    if isinstance(code, FunctionType):
        used = map(code.__globals__.get, _names(code.__code__))
        return [*own, *used, code.__closure__, code.__defaults__, code.__kwdefaults__]
    return [*own, *getattr(code, "__bases__", ())]


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *chain.from_iterable(inner)]
