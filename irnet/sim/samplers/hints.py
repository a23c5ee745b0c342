"""Hints to the processor and the compiler. They change the speed of a kernel, and nothing else."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from irnet.support.jit import helper

AHEAD = 32
"""How many draws early a target is drawn, so that its memory can be fetched."""

_WORD = ir.IntType(64)


@helper
def prefetch(table: NDArray[Any], row: int) -> None:
    """Hint that a row will be read soon. It need not exist."""
    _prefetch_address(table.ctypes.data + np.uint64(row * table.strides[0]))


@intrinsic
def _prefetch_address(_context: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, flag = builder.inttoptr(arguments[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, flag(0), flag(3), flag(1)])

    return types.void(types.uint64), generate


@intrinsic
def borrowed(_context: Any, view: Any) -> Any:
    """Return a view that has no owner, since a helper counts no references for its caller."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(view)(context, builder, arguments[0])
        array.meminfo, array.parent = array.meminfo.type(None), array.parent.type(None)
        return array._getvalue()

    return view(view), generate


@intrinsic(prefer_literal=True)
def local_copy(_context: Any, array: Any, words: Any) -> Any:
    """Copy an array of so many 64-bit words to the caller's stack, where it can stay in registers.

    Otherwise it is read again after each write to any other array, which might overlap it.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        copy = context.make_array(array)(context, builder, arguments[0])
        source = builder.bitcast(copy.data, _WORD.as_pointer())
        stack = cgutils.alloca_once(builder, _WORD, size=words.literal_value)
        for place in range(words.literal_value):
            value = builder.load(cgutils.gep(builder, source, place))
            builder.store(value, cgutils.gep(builder, stack, place))
        copy.data = builder.bitcast(stack, copy.data.type)
        copy.meminfo, copy.parent = copy.meminfo.type(None), copy.parent.type(None)
        return copy._getvalue()

    return array(array, words), generate


@intrinsic
def inline_generators(_context: Any) -> Any:
    """Inline the generators that the caller has used so far. Numba's `forceinline` skips them."""

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        for block in builder.function.blocks:
            for call in block.instructions:
                if isinstance(call, ir.CallInstr) and "4next" in call.callee.name:
                    call.attributes.add("alwaysinline")

    return types.void(), generate


@intrinsic
def copy_within(_context: Any, array: Any, source: Any, target: Any, length: Any) -> Any:
    """Copy a stretch of an array to another that does not overlap it, with C's `memcpy`."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        whole = context.make_array(array)(context, builder, arguments[0])
        start, end = (builder.gep(whole.data, [place]) for place in arguments[1:3])
        cgutils.raw_memcpy(builder, end, start, arguments[3], whole.itemsize)

    return types.void(array, types.int64, types.int64, types.int64), generate
