"""Read the bytecode of a rule's functions."""

import dis
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import CodeType, FunctionType


def walk_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and the code of each function that is defined in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk_code(constant)


def get_names(function: FunctionType) -> frozenset[str]:
    """Return the globals and attributes that `function` names, and its string constants."""
    parts = list(walk_code(function.__code__))
    strings = (c for code in parts for c in code.co_consts if isinstance(c, str))
    return frozenset(strings).union(*(code.co_names for code in parts))


def find_declared_moves(functions: Iterable[FunctionType]) -> frozenset[str]:
    """Return each X of an expression ``net.X``, under that name or the first function's own."""
    codes = [function.__code__ for function in functions]
    net_names = {"net", *codes[0].co_varnames[:1]}
    return frozenset(
        instruction.argval
        for previous, instruction in _pair_instructions(codes)
        if instruction.opname == "LOAD_ATTR" and _get_loaded_variable(previous) in net_names
    )


def compares_identity(functions: Iterable[FunctionType]) -> bool:
    """Return whether any function calls `id`, or uses ``is`` with no constant on its right."""
    return any(
        (instruction.opname == "IS_OP" and "CONST" not in previous.opname)
        or (instruction.opname, instruction.argval) == ("LOAD_GLOBAL", "id")
        or (instruction.opname.startswith("LOAD_") and instruction.argval in ("is_", "is_not"))
        for previous, instruction in _pair_instructions(f.__code__ for f in functions)
    )


def _pair_instructions(codes: Iterable[CodeType]) -> Iterator[tuple[dis.Instruction, ...]]:
    for code in codes:
        for part in walk_code(code):
            yield from pairwise(i for i in dis.get_instructions(part) if i.opname != "EXTENDED_ARG")


def _get_loaded_variable(instruction: dis.Instruction) -> str | None:
    """Return the local variable that `instruction` leaves on top of the stack, if any."""
    if "LOAD_FAST" not in instruction.opname and instruction.opname != "LOAD_DEREF":
        return None
    return instruction.argval[-1] if isinstance(instruction.argval, tuple) else instruction.argval
