"""The processor's instructions on 64-bit words that Numba does not expose."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_DOUBLE_WORD = ir.IntType(128)


@intrinsic
def multiply_add(_context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return the high and the low word of ``a * b + c + d``, which cannot overflow the two."""

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        a, b, c, d = (builder.zext(word, _DOUBLE_WORD) for word in words)
        total = builder.add(builder.add(builder.mul(a, b), c), d)
        halves = (builder.lshr(total, _DOUBLE_WORD(64)), total)
        return context.make_tuple(
            builder, signature.return_type, [builder.trunc(half, _WORD) for half in halves]
        )

    return types.UniTuple(types.uint64, 2)(*[types.uint64] * 4), generate


@intrinsic
def leading_zeros(_context: Any, word: Any) -> Any:
    """Count the zero bits above a word's highest set bit; 64 for zero."""

    def generate(_context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.ctlz(words[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate
