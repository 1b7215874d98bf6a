"""numba-cuda with no driver. It compiles and launches as usual, and the processor runs its code."""

import ctypes
import re
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import llvmlite.binding as llvm
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv import devices

THREAD = """
@thread = global i32 0
define i32 @tid.x() { %i = load i32, ptr @thread  ret i32 %i }
define i32 @ntid.x() { ret i32 0 }
define i32 @ctaid.x() { ret i32 0 }
"""


class Context:
    device = SimpleNamespace(compute_capability=(9, 0), id=0)


def do_without_the_driver(patch):
    context = Context()
    patch.setattr(devices._runtime, "ensure_context", nullcontext)
    patch.setattr(devices._runtime, "get_or_create_context", lambda _: context)
    patch.setattr(dispatcher.CUDACache, "load_overload", lambda *_: None)  # It keeps no LLVM.
    patch.setattr(dispatcher.CUDACache, "save_overload", lambda *_: None)
    patch.setattr(dispatcher._Kernel, "bind", lambda _: None)
    patch.setattr(codegen.CUDACodeLibrary, "get_cufunc", lambda it: SimpleNamespace(kernel=it))
    patch.setattr("cuda.core.Stream", SimpleNamespace(from_handle=int))
    patch.setattr("cuda.core.launch", run_threads)


def run_threads(stream, config, library, *arguments):
    engine = for_the_processor(library)
    kinds = {int: ctypes.c_int64, bool: ctypes.c_bool}
    entry = ctypes.CFUNCTYPE(None, *(kinds.get(type(a), type(a)) for a in arguments))
    thread = entry(engine.get_function_address(library._entry_name))
    number = ctypes.c_int32.from_address(engine.get_global_value_address("thread"))
    for index in reversed(range(config.grid[0] * config.block[0])):  # No order may be relied on.
        number.value = index
        thread(*arguments)


@cache
def for_the_processor(library):
    assert ".entry" in library.get_asm_str()  # Its PTX.
    whole = llvm.parse_assembly(THREAD)
    for text in library.llvm_strs:
        text = re.sub(r"^target .*", "", text, flags=re.M).replace("llvm.nvvm.read.ptx.sreg.", "")
        whole.link_in(llvm.parse_assembly(text.replace("__nv_", "")))
    return llvm.create_mcjit_compiler(
        whole, llvm.Target.from_default_triple().create_target_machine(opt=0)
    )
