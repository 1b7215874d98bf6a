"""How kernels are compiled and cached."""

import hashlib
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, compiler, registry, serialize
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_CORE = Path(__file__).parent
_CORE_SOURCES = (*_CORE.glob("*.py"), _CORE.parent / "cards.py", *_CORE.parent.glob("rules/*.py"))
_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy"}


class Compiler:
    """A decorator for kernels, whose disk cache is keyed by every source that they can call.

    Numba alone notices only changes to a kernel's own file, and would run stale callees.
    """

    def __init__(self, sources: Iterable[Path] = ()) -> None:
        self.sources = (*sorted(_CORE_SOURCES), *sorted(sources))
        versions = numba.__version__, sys.implementation.cache_tag, numba.config.BOUNDSCHECK
        digest = hashlib.sha256(repr(versions).encode())
        for source in self.sources:
            digest.update(source.read_bytes())
        self.folder = _writable_folder(digest.hexdigest()[:16])

    def __call__(self, function: Function) -> Function:
        compiled = _Kernel(function, {}, dict(_OPTIONS))
        compiled.compiler, compiled._cache = self, _Cache(self.folder, function)
        return cast(Function, compiled)


class _Kernel(registry.CPUDispatcher):
    """Compiled even under NUMBA_DISABLE_JIT: its integers must wrap, which Python's do not."""

    def compile(self, signature: Any) -> Any:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            return super().compile(signature)
        finally:
            numba.config.DISABLE_JIT = disabled


class _Cache(caching.NullCache):
    """A file for each signature, with zlib's checksum, so that a damaged one is only a miss.

    Numba's own cache raises on a cut file or a full disk, and would run damaged machine code.
    """

    def __init__(self, folder: Path | None, function: Callable[..., Any]) -> None:
        self._folder, self._name = folder, f"{function.__module__}.{function.__qualname__}"

    def _file(self, folder: Path, signature: Any, codegen: Any) -> Path:
        key = repr((self._name, signature, codegen.magic_tuple()))  # The last is the processor.
        return folder / hashlib.sha256(key.encode()).hexdigest()[:32]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if self._folder:
            with suppress(OSError, zlib.error):
                stored = self._file(self._folder, signature, context.codegen()).read_bytes()
                parts = pickle.loads(zlib.decompress(stored))
                return compiler.CompileResult._rebuild(context, *parts)
        _explain_the_pause()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds an address of this process is of no use to another.
        if self._folder and not result.library.has_dynamic_globals:
            stored = zlib.compress(serialize.dumps(result._reduce()), level=0)
            with suppress(OSError):
                self._file(self._folder, signature, result.codegen).write_bytes(stored)


def _writable_folder(key: str) -> Path | None:
    """Where to cache, or None to compile in every process."""
    chosen = os.environ.get("HEARTS_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    for root in filter(None, (chosen, user_cache_dir("hearts-env"))):
        folder = Path(root, key).absolute()
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@cache
def _explain_the_pause() -> None:
    print("Compiling the Hearts engine; later runs reuse the result.", file=sys.stderr)


kernel = Compiler()
