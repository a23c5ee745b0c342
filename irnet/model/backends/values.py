"""The values of a user's rule in compiled code: nodes, numbers, sequences and the guard.

A node has a Numba type of its own, so no arithmetic can produce one. The guard is a pointer to two
integers on the engine's stack. Every function of a rule takes it as a hidden first parameter.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from irnet.model.moves import NEVER_ENDS, USES_NODE_NUMBERS, MoveError
from irnet.support.jit import helper

AGAIN = -1
"""The index that stands for ``net.again()``."""

MAX_ITERATIONS, MAX_ITERATIONS_PER_NODE = 10**8, 100
"""Of all loops together, in all attempts at one host: the first, plus the second for each node."""

ITERATIONS_LEFT, AGAIN_CALLED = range(2)

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class FallbackError(Exception):
    """Compiled code cannot give Python's result, so the job must run in Python."""


class _NodeType(types.Type):
    """A node: 64 bits in a register, and 32 bits in a list of neighbours."""


@register_model(_NodeType)
class _NodeModel(models.PrimitiveModel):
    def __init__(self, manager: Any, node_type: _NodeType) -> None:
        super().__init__(manager, node_type, _INT64)

    def get_data_type(self) -> Any:
        return _INT32

    def as_data(self, builder: Any, value: Any) -> Any:
        return builder.trunc(value, _INT32)

    def from_data(self, builder: Any, value: Any) -> Any:
        return builder.sext(value, _INT64)

    def load_from_data_pointer(self, builder: Any, pointer: Any, align: Any = None) -> Any:
        return self.from_data(builder, builder.load(pointer, align=align))


NODE = _NodeType("Node")
NODE_ARRAY = types.Array(NODE, 1, "C", readonly=True)
GUARD = types.CPointer(types.int64)


def get_kind(value_type: Any) -> str | None:
    """Classify a Numba type: "int", "float", "node", "none", or a sequence such as "ints"."""
    value_type = types.unliteral(value_type)
    if isinstance(value_type, types.Optional):
        return get_kind(value_type.type)
    if isinstance(value_type, types.Array | types.List | types.UniTuple):
        element = types.unliteral(value_type.dtype)
        return f"{_SCALAR_KINDS[element]}s" if element in _SCALAR_KINDS else None
    return "none" if value_type == types.none else _SCALAR_KINDS.get(value_type)


_SCALAR_KINDS = {types.boolean: "int", types.int64: "int", types.float64: "float", NODE: "node"}


def emit_raise_if(context: Any, builder: Any, condition: Any, error: Exception) -> None:
    """Generate code that raises `error` if `condition` is true."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, type(error), error.args)


def emit_conversion(
    context: Any, builder: Any, value: Any, source: Any, target: Any, if_none: Exception
) -> Any:
    """Generate the conversion from the type `source` to `target`. None raises `if_none`."""
    if source == types.none:
        emit_raise_if(context, builder, cgutils.true_bit, if_none)
        return context.get_constant_null(target)
    if isinstance(source, types.Optional):
        optional = context.make_helper(builder, source, value)
        emit_raise_if(context, builder, builder.not_(optional.valid), if_none)
        value, source = optional.data, source.type
    return value if source == NODE else context.cast(builder, value, source, target)


@intrinsic
def allocate_guard(_context: Any) -> Any:
    """Return an uninitialised guard on the stack of the calling function."""
    return GUARD(), lambda _context, builder, *_: cgutils.alloca_once(builder, _INT64, size=2)


@helper
def reset_guard(guard: Any, size: int) -> None:
    """Set the iteration budget for one host in a network of `size` nodes."""
    guard[ITERATIONS_LEFT] = MAX_ITERATIONS + MAX_ITERATIONS_PER_NODE * size


@helper
def count_iterations(guard: Any, count: int) -> None:
    """Subtract `count` from the iteration budget."""
    guard[ITERATIONS_LEFT] -= count
    if guard[ITERATIONS_LEFT] < 0:
        raise MoveError(NEVER_ENDS)


@intrinsic
def to_node(_context: Any, index: Any) -> Any:
    """Convert the index that a move returns to a node."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], index, types.int64)

    return NODE(index), generate


@intrinsic
def to_nodes(_context: Any, indices: Any) -> Any:
    """Convert the contiguous int32 array that a move returns to a read-only array of nodes."""
    if (indices.dtype, indices.layout) != (types.int32, "C"):
        return None

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, indices, arguments[0])
        return arguments[0]

    return NODE_ARRAY(indices), generate


def create_node_reader(if_none: str, *, reject_again: bool) -> Any:
    """Return the intrinsic from a node to its index, which raises `MoveError` on anything else."""

    @intrinsic
    def to_index(_context: Any, node: Any) -> Any:
        kind = get_kind(node)

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            error = MoveError(if_none if kind in ("node", "none") else USES_NODE_NUMBERS)
            source = node if kind == "node" else types.none
            index = emit_conversion(context, builder, arguments[0], source, types.int64, error)
            if reject_again:
                emit_raise_if(context, builder, builder.icmp_signed("<", index, _INT64(0)), error)
            return index

        return (types.int64(node), generate) if kind in ("node", "none", "int", "float") else None

    return to_index


@intrinsic
def to_integer(_context: Any, value: Any) -> Any:
    """Accept only an int or a bool as the argument of a move."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        error = FallbackError("a move is given None")
        return emit_conversion(context, builder, arguments[0], value, types.int64, error)

    return (types.int64(value), generate) if get_kind(value) == "int" else None
