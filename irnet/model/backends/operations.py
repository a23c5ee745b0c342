"""The allow-list of operations that a user's rule may use in compiled code.

An entry maps a Python function and the kinds of its operands to an implementation, which either
returns Python's value, raises Python's error, or raises `FallbackError`. No entry, no compilation.

Numba stores a variable that is an int on one path and a float on another as a float. The two types
compute alike below 2^53, so every operation on floats checks that its operands are that small.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from irnet.model.backends.values import (
    FallbackError,
    count_iterations,
    emit_conversion,
    emit_raise_if,
    get_kind,
)
from irnet.model.moves import USES_NODE_NUMBERS, MoveError
from irnet.support.jit import INLINED, helper

MAX_FLOAT = 2.0**53
MAX_RANGE = 2**61
MIN_INT = -(2**63)
INT_OVERFLOW = "an integer exceeds 64 bits"

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)

IMPLEMENTATIONS: dict[Any, dict[tuple[str, ...], Any]] = {}
"""By function, then by operand kinds. An implementation takes the guard, then the operands."""

_SCALAR_TYPES = {"int": types.int64, "float": types.float64, "node": types.int64}


@cache
def get_intrinsic(function: Any) -> Any:
    """Return the intrinsic of a guard and a tuple of operands that stands for `function`."""

    @intrinsic
    def apply_operation(typing_context: Any, guard: Any, operands: Any) -> Any:
        kinds = tuple(get_kind(operand) or "unsupported" for operand in operands)
        if (selected := _select_implementation(function, kinds)) is None:
            return None
        implementation, kinds = selected
        parameters = [
            _SCALAR_TYPES.get(kind) or types.unliteral(getattr(operand, "type", operand))
            for kind, operand in zip(kinds, operands, strict=True)
        ]
        has_list = any(isinstance(parameter, types.List) for parameter in parameters)
        callee = types.Dispatcher(_compile_implementation(implementation, has_list))
        signature = typing_context.resolve_function_type(callee, (guard, *parameters), {})

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[1], len(operands))
            if_none = FallbackError("an operand is None")
            converted = [
                emit_conversion(context, builder, value, source, target, if_none)
                for value, source, target in zip(values, operands, parameters, strict=True)
            ]
            return context.get_function(callee, signature)(builder, [arguments[0], *converted])

        return signature.return_type(guard, operands), generate

    return apply_operation


@cache
def _compile_implementation(implementation: Any, counts_references: bool) -> Any:
    return numba.njit(**{**INLINED, "_nrt": counts_references})(implementation)


def _select_implementation(function: Any, kinds: tuple[str, ...]) -> Any:
    """Return an implementation and its operand kinds. An int may be promoted to a float."""
    candidates = {"int": ("int", "float"), "none": ("int", "float", "node")}
    for converted in product(*(candidates.get(kind, (kind,)) for kind in kinds)):
        if converted in IMPLEMENTATIONS[function]:
            return IMPLEMENTATIONS[function][converted], converted
    return None


def _register(function: Any, *signatures: str) -> Callable[[Any], Any]:
    """Add an implementation of `function`, for each list of operand kinds in `signatures`."""

    def register(implementation: Any) -> Any:
        for signature in signatures:
            IMPLEMENTATIONS.setdefault(function, {})[tuple(signature.split())] = implementation
        return implementation

    return register


def _create_checked_arithmetic(instruction: str) -> Any:
    @intrinsic
    def compute_checked(_context: Any, _left: Any, _right: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            result = getattr(builder, f"{instruction}_with_overflow")(*arguments)
            overflowed = builder.extract_value(result, 1)
            emit_raise_if(context, builder, overflowed, FallbackError(INT_OVERFLOW))
            return builder.extract_value(result, 0)

        return types.int64(types.int64, types.int64), generate

    return compute_checked


def _create_libm_call(name: str) -> Any:
    """Return an intrinsic that calls the C function that CPython does, on a tuple of floats."""

    @intrinsic
    def call_libm(_context: Any, operands: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            signature = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * len(operands))
            function = cgutils.get_or_insert_function(builder.module, signature, name)
            # Otherwise LLVM rewrites pow(x, 0.5) as sqrt(x), which may round differently.
            function.attributes.add("nobuiltin")
            return builder.call(function, cgutils.unpack_tuple(builder, arguments[0]))

        return types.float64(operands), generate

    return call_libm


_add, _subtract, _multiply = map(_create_checked_arithmetic, ("sadd", "ssub", "smul"))
_call_pow = _create_libm_call("pow")


@helper
def _check_float(x: float) -> float:
    if not abs(x) < MAX_FLOAT:
        raise FallbackError("a number in floating-point arithmetic is not below 2^53")
    return x


@helper
def _check_comparable(x: float) -> float:
    return x if math.isinf(x) else _check_float(x)


@helper
def _check_finite(x: float) -> float:
    if not math.isfinite(x):
        raise FallbackError("a function has no finite value")
    return x


@helper
def _check_divisor(x: Any) -> Any:
    if x == 0:
        raise ZeroDivisionError("division by zero")
    return x


@helper
def _check_dividend(x: int) -> int:
    if x == MIN_INT:
        raise FallbackError(INT_OVERFLOW)
    return x


@helper
def _check_shift(count: int) -> int:
    if not 0 <= count < 63:
        raise FallbackError("a shift count is outside 0 to 62")
    return count


@helper
def _check_bound(bound: int) -> int:
    if not -MAX_RANGE < bound < MAX_RANGE:  # The length of the range must fit 64 bits.
        raise FallbackError(INT_OVERFLOW)
    return bound


# Integers.

_register(operator.add, "int int")(lambda _, a, b: _add(a, b))
_register(operator.sub, "int int")(lambda _, a, b: _subtract(a, b))
_register(operator.mul, "int int")(lambda _, a, b: _multiply(a, b))
_register(operator.floordiv, "int int")(lambda _, a, b: _check_dividend(a) // _check_divisor(b))
_register(operator.mod, "int int")(lambda _, a, b: _check_dividend(a) % _check_divisor(b))
_register(operator.lshift, "int int")(lambda _, a, b: _multiply(a, 1 << _check_shift(b)))
_register(operator.rshift, "int int")(lambda _, a, b: a >> _check_shift(b))
_register(operator.and_, "int int")(lambda _, a, b: a & b)
_register(operator.or_, "int int")(lambda _, a, b: a | b)
_register(operator.xor, "int int")(lambda _, a, b: a ^ b)
_register(operator.neg, "int")(lambda _, a: _subtract(0, a))
_register(abs, "int")(lambda _, a: _subtract(0, a) if a < 0 else a)
_register(range, "int")(lambda _, stop: range(_check_bound(stop)))
_register(range, "int int")(lambda _, start, stop: range(_check_bound(start), _check_bound(stop)))
_register(range, "int int int")(
    lambda _, start, stop, step: range(_check_bound(start), _check_bound(stop), _check_bound(step))
)
_function: Any
for _function in (int, round, math.floor, math.ceil):
    _register(_function, "int")(lambda _, a: a)


@_register(operator.pow, "int int")
def _compute_integer_power(_guard: Any, base: int, exponent: int) -> int:
    if exponent < 0:
        raise FallbackError("an integer has a variable negative exponent")
    result = 1
    while exponent > 1:
        if exponent & 1:
            result = _multiply(result, base)
        base, exponent = _multiply(base, base), exponent >> 1
    return _multiply(result, base) if exponent else result


# Floats.

_register(operator.add, "float float")(lambda _, a, b: _check_float(a) + _check_float(b))
_register(operator.sub, "float float")(lambda _, a, b: _check_float(a) - _check_float(b))
_register(operator.mul, "float float")(lambda _, a, b: _check_float(a) * _check_float(b))
_register(operator.truediv, "float float")(
    lambda _, a, b: _check_float(a) / _check_divisor(_check_float(b))
)
_register(operator.floordiv, "float float")(
    lambda _, a, b: _check_float(a) // _check_divisor(_check_float(b))
)
_register(operator.mod, "float float")(
    lambda _, a, b: _check_float(a) % _check_divisor(_check_float(b))
)
_register(operator.neg, "float")(lambda _, a: -a)
_register(abs, "float")(lambda _, a: abs(a))
_register(float, "float")(lambda _, a: a)
_register(int, "float")(lambda _, a: np.int64(_check_float(a)))
_register(round, "float")(lambda _, a: np.int64(np.rint(_check_float(a))))
_register(math.floor, "float")(lambda _, a: math.floor(_check_float(a)))
_register(math.ceil, "float")(lambda _, a: math.ceil(_check_float(a)))
_register(math.sqrt, "float")(lambda _, a: _check_finite(math.sqrt(_check_float(a))))
for _function in (operator.pow, math.pow):
    _register(_function, "float float")(
        lambda _, a, b: _check_finite(_call_pow((_check_float(a), _check_float(b))))
    )
IMPLEMENTATIONS[pow] = IMPLEMENTATIONS[operator.pow]


def _register_libm_function(function: Any) -> None:
    call_libm = _create_libm_call(function.__name__)
    _register(function, "float")(lambda _, a: _check_finite(call_libm((_check_float(a),))))


for _function in (math.exp, math.log, math.log2, math.log10, math.tanh):
    _register_libm_function(_function)


# Comparisons and truth values.


def _register_comparison(compare: Any) -> None:
    _register(compare, "int int")(lambda _, a, b: compare(a, b))
    _register(compare, "float float")(
        lambda _, a, b: compare(_check_comparable(a), _check_comparable(b))
    )


for _function in COMPARISONS:
    _register_comparison(_function)
for _function in (operator.eq, operator.is_):
    _register(_function, "node node")(lambda _, a, b: a == b)
for _function in (operator.ne, operator.is_not):
    _register(_function, "node node")(lambda _, a, b: a != b)

_register(bool, "int", "float")(lambda _, a: a != 0)
_register(bool, "nodes")(lambda _, nodes: len(nodes) != 0)
_register(min, "int int")(lambda _, a, b: b if b < a else a)
_register(max, "int int")(lambda _, a, b: b if b > a else a)
_register(min, "float float")(lambda _, a, b: min(_check_comparable(a), _check_comparable(b)))
_register(max, "float float")(lambda _, a, b: max(_check_comparable(a), _check_comparable(b)))


def _reject_node_arithmetic(_guard: Any, left: Any, right: Any) -> bool:
    if True:  # Numba needs a path that returns, to infer a type.
        raise MoveError(USES_NODE_NUMBERS)
    return left == right


for _function in (operator.add, operator.sub, operator.mul, operator.mod, operator.floordiv):
    _register(_function, "node int", "int node", "node node")(_reject_node_arithmetic)
for _function in COMPARISONS:
    _register(_function, "node int", "int node")(_reject_node_arithmetic)


# Sequences. A pass over one counts against the iteration budget.

_register(len, "ints", "floats", "nodes")(lambda _, sequence: len(sequence))


@_register(operator.getitem, "ints int", "floats int", "nodes int")
def _get_item(_guard: Any, sequence: Any, index: int) -> Any:
    if not -len(sequence) <= index < len(sequence):
        raise IndexError("index out of range")
    return sequence[index + len(sequence) if index < 0 else index]


@_register(operator.contains, "ints int")
def _contains_integer(guard: Any, sequence: Any, value: int) -> bool:
    count_iterations(guard, len(sequence))
    for element in sequence:  # noqa: SIM110 (Numba has no generator expressions)
        if element == value:
            return True
    return False


@intrinsic
def _get_index(_context: Any, node: Any) -> Any:
    return types.int64(node), lambda _context, _builder, _signature, arguments: arguments[0]


@_register(operator.contains, "nodes node")
def _contains_node(guard: Any, nodes: Any, index: int) -> bool:
    count_iterations(guard, len(nodes))
    for node in nodes:  # noqa: SIM110
        if _get_index(node) == index:
            return True
    return False


@_register(sum, "ints")  # Python sums floats with compensation, so that sum is not listed.
def _sum_integers(guard: Any, sequence: Any) -> int:
    count_iterations(guard, len(sequence))
    total = 0
    for element in sequence:
        total = _add(total, element)
    return total


def _register_extremum(function: Any, kind: str) -> None:
    select = helper(IMPLEMENTATIONS[function][kind, kind])

    @_register(function, f"{kind}s")
    def find_extremum(guard: Any, sequence: Any) -> Any:
        if len(sequence) == 0:
            raise ValueError("min() or max() of an empty sequence")
        count_iterations(guard, len(sequence))
        result = sequence[0]
        for element in sequence:
            result = select(guard, result, element)
        return result


for _function, _kind in product((min, max), ("int", "float")):
    _register_extremum(_function, _kind)
