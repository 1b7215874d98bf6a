"""Running row kernels on a GPU. All that is particular to numba-cuda is here."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from cuda import core as driver
from numba import cuda
from numba.core import cgutils, types
from numba.core.dispatcher import Dispatcher
from numba.cuda.dispatcher import _Kernel
from numba.cuda.extending import intrinsic
from numba.cuda.types import Tuple
from numba.cuda.typing.typeof import typeof
from numba.extending import _Intrinsic

from . import bits, jit

vars(np).setdefault("row_stack", np.vstack)  # NumPy 2.5 lacks it, and numba-cuda asks for it.

_BLOCK = 32  # Tables take unequal paths, so small blocks keep the most of them busy.
_MANY_ROWS, _LARGE_BLOCK = 1 << 18, 256  # By then, starting the blocks would take longest.
_ARRAY_KEYS = "data", "shape", "strides", "typestr"


def has_driver() -> bool:
    return cuda.is_available() and cuda.cudadrv.driver.get_version() >= (13, 0)


def launch(kernel: jit.RowKernel, arguments: tuple[Any, ...], stream: int) -> None:
    """Queue a thread for each row of the first array, on this stream of the current GPU.

    numba-cuda's own call types and unpacks every argument anew, which takes longer than a kernel.
    """
    if rows := len(arguments[0]):
        kinds, words = zip(*map(_passed, arguments, kernel.records), strict=True)
        code = _compiled(kernel, kinds).library.get_cufunc().kernel
        block = _BLOCK if rows < _MANY_ROWS else _LARGE_BLOCK
        grid = driver.LaunchConfig(grid=(-(-rows // block), 1, 1), block=(block, 1, 1))
        driver.launch(driver.Stream.from_handle(stream), grid, code, *chain(*words))


def _passed(value: Any, record: np.dtype | None) -> tuple[Any, list[Any]]:
    """The type and the machine words of a number, or of any library's array."""
    if not (described := getattr(value, "__cuda_array_interface__", None)):
        return _unpacked(value)
    if record:
        return _unpacked_array(described["data"], (len(value),), None, record)
    return _unpacked_array(*map(described.get, _ARRAY_KEYS))


@lru_cache(maxsize=4096)  # Allocators reuse their addresses.
def _unpacked_array(*description: Any) -> tuple[Any, list[Any]]:
    described = dict(zip(_ARRAY_KEYS, description, strict=True), version=3)
    return _unpacked(cuda.from_cuda_array_interface(described, sync=False))


def _unpacked(value: Any) -> tuple[Any, list[Any]]:
    kind, words = typeof(value), list[Any]()
    _Kernel._prepare_args(SimpleNamespace(extensions=()), kind, value, 0, [], words)
    return kind, words


@cache
def _compiled(kernel: jit.RowKernel, kinds: tuple[Any, ...]) -> Any:
    return _grid_of(kernel).compile((Tuple(kinds),))


@cache
def _grid_of(kernel: jit.RowKernel) -> Any:
    key = kernel.row.compiler.key

    def grid(arguments: tuple[Any, ...]) -> None:
        key  # noqa: B018 - Numba keys its disk cache by the closure, and so by all our sources.
        i = cuda.grid(1)
        if i < len(arguments[0]):
            row(i, *arguments)  # type: ignore[name-defined]  # noqa: F821

    named = _with_globals(grid, {"cuda": cuda, "row": _for_cuda(kernel.row)})
    named.__qualname__ = kernel.row.py_func.__qualname__
    return cuda.jit(named, cache=True)


@cache
def _for_cuda(value: Any) -> Any:
    """What a name in a kernel means on a GPU. A kernel keeps its code, and its names change."""
    if value in _STAND_INS:
        return _STAND_INS[value]
    if isinstance(value, _Intrinsic):
        return intrinsic(value._defn)
    function = value.py_func
    used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    ours = {n: _for_cuda(v) for n, v in used.items() if isinstance(v, Dispatcher | _Intrinsic)}
    return _device(_with_globals(function, ours | {"np": _NUMPY}))


def _with_globals(function: Any, names: dict[str, Any]) -> Any:
    return FunctionType(
        function.__code__, function.__globals__ | names, closure=function.__closure__
    )


def _device(function: Callable[..., Any]) -> Any:
    return cuda.jit(function, device=True)


@intrinsic
def _copy_words(typing_context: Any, target: Any, source: Any) -> Any:
    """A GPU would copy a record, which has no alignment, byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, rows: Any) -> None:
        to, from_ = (builder.bitcast(row, cgutils.intp_t.as_pointer()) for row in rows)
        for word in range(target.size // 8):
            at = [cgutils.intp_t(word)]
            builder.store(builder.load(builder.gep(from_, at)), builder.gep(to, at))

    return types.void(target, source), generate


_NUMPY = jit.constants(
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt", "tanh")},
    **{name: getattr(np, name) for name in ("float32", "float64", "int32", "int64", "uint64")},
)
_STAND_INS = {jit.copy_row: _copy_words, bits._without_lowest: _device(bits._drop_lowest)}
