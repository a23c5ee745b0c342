"""Compile kernels with Numba on first use, and keep the machine code between runs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba

from irnet.support.kernel_cache import KernelCache

INLINED = {
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
"""Numba's options for a `helper`."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the interpreter lock and is cached."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Without a source file, each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It must not allocate or return a new array.

    It is inlined by LLVM, and counts no references, which would cost more than most helpers do.
    """
    return cast(Function, numba.njit(**INLINED)(function))
