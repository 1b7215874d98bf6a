"""How kernels are compiled and cached."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_CORE = Path(__file__).parent
_CORE_SOURCES = (*_CORE.glob("*.py"), _CORE.parent / "cards.py", _CORE.parent / "rules.py")
_kernel_ids: set[int] = set()


class Compiler:
    """A decorator for kernels, whose disk cache is keyed by every source that they can call.

    Numba alone notices only changes to a kernel's own file, and would run stale callees.
    """

    def __init__(self, sources: Iterable[Path] = ()) -> None:
        digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
        for source in (*sorted(_CORE_SOURCES), *sorted(sources)):
            digest.update(source.read_bytes())
        self._folder = _writable_folder(digest.hexdigest()[:16])

    def __call__(self, function: Function) -> Function:
        # Numba reads this setting while decorating, so other users of Numba are unaffected.
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, self._folder
        try:
            compiled = numba.njit(cache=bool(self._folder), nogil=True, error_model="numpy")(
                function
            )
        finally:
            numba.config.CACHE_DIR = usual_folder
        _kernel_ids.add(id(compiled))
        return cast(Function, compiled)


def _writable_folder(key: str) -> str:
    """Where to cache, or "" to compile in every process."""
    chosen = os.environ.get("HEARTS_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    for root in filter(None, (chosen, user_cache_dir("hearts-env"))):
        folder = Path(root, key)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return str(folder)
    return ""


class _CompileNotice(event.Listener):
    """Explains the pause, once, when a kernel is missing from the cache."""

    shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and id(started.data["dispatcher"]) in _kernel_ids:
            self.shown = True
            print("Compiling the Hearts engine; later runs reuse the result.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
kernel = Compiler()
