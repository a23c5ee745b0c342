"""Rewrite the Numba IR of a user's rule so that it computes what its Python does, or reject it.

Each statement is matched against an allow-list before types are inferred. Operators and built-ins
become the checked `operations`, every callee is resolved statically, and every loop is counted.
"""

import builtins
import dis
import inspect
import math
import operator
from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numba
import numpy as np
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import UnsupportedError
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import FixupArgs

from irnet.model.backends import values
from irnet.model.backends.operations import COMPARISONS, IMPLEMENTATIONS, MIN_INT, get_intrinsic
from irnet.model.backends.values import AGAIN, AGAIN_CALLED, FallbackError, count_iterations
from irnet.model.compiling import require_net
from irnet.model.moves import NO_NODE_FOR_MOVE, TRAIT_MOVES, MoveError, describe_undeclared_move
from irnet.model.rules import Rule
from irnet.support.jit import helper

GUARD_PARAMETER = "_irnet_guard"

MOVE_SIGNATURES: dict[str, tuple[tuple[str, ...], Any]] = {
    "node": ((), values.to_node),
    "node_by_degree": ((), values.to_node),
    "again": ((), values.to_node),
    "neighbour": (("node",), values.to_node),
    "parent": (("node",), values.to_node),
    "neighbours": (("node",), values.to_nodes),
    "distinct_neighbours": (("node", "int"), values.to_nodes),
    "degree": (("node",), None),
    "coin": (("int", "int"), None),
    "redirects": ((), None),
}
"""By move: the kinds of its arguments, and the conversion of its result."""

# These only move values, or iterate over them, and Numba gives them Python's meaning.
_STRUCTURAL_EXPRESSIONS = frozenset(
    ("build_tuple", "build_list", "getiter", "iternext", "pair_first", "pair_second", "undef")
) | {"exhaust_iter", "static_getitem", "null"}
# CPython emits these for a variable that may be unbound, which Numba would read as 0.
_UNSUPPORTED_OPCODES = frozenset(("LOAD_FAST_CHECK", "DELETE_FAST", "STORE_GLOBAL", "STORE_DEREF"))

_UNRESOLVED = object()

_read_host = values.create_node_reader("it gives no node, but None", reject_again=False)
_ARGUMENT_READERS = {
    reject_again: values.create_node_reader(NO_NODE_FOR_MOVE, reject_again=reject_again)
    for reject_again in (False, True)
}


def add_guard_parameter(function: Any, parameter_names: Sequence[str]) -> Any:
    """Copy `function`, with a signature that Numba reads as the guard and `parameter_names`.

    Those after the first may be omitted. The rewriting supplies their real defaults.
    """
    copy: Any = FunctionType(
        function.__code__, function.__globals__, function.__name__, None, function.__closure__
    )
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    required = [inspect.Parameter(name, kind) for name in (GUARD_PARAMETER, *parameter_names[:1])]
    optional = [inspect.Parameter(name, kind, default=None) for name in parameter_names[1:]]
    copy.__signature__ = inspect.Signature(required + optional)
    return copy


class RuleCompiler:
    """Creates the Numba dispatchers of one user's rule and of its helpers."""

    def __init__(self, rule: Rule, options: dict[str, Any]) -> None:
        self.rule, self._options = rule, options
        self._dispatchers: dict[tuple[FunctionType, bool], Any] = {}

    def get_dispatcher(self, function: Any, *, is_entry: bool = False) -> Any:
        """Return the dispatcher of `function`. The entry takes only the guard and the net."""
        if (function, is_entry) not in self._dispatchers:
            names = list(_get_signature(function).parameters)
            copy = add_guard_parameter(function, names)
            copy.rewriting = (self, function, is_entry)
            jit = numba.njit(**self._options, pipeline_class=_Pipeline)
            self._dispatchers[function, is_entry] = jit(copy)
        return self._dispatchers[function, is_entry]


class _Pipeline(CompilerBase):
    """Numba's default pipeline, with `_RewritePass` first."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_RewritePass, FixupArgs)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=True, analysis_only=False)
class _RewritePass(FunctionPass):
    _name = "rewrite_user_rule"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _FunctionRewriter(state.func_ir, *state.func_id.func.rewriting).rewrite()
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        state.typingctx.refresh()  # It must learn the intrinsics that the rewriting created.
        return True


class _FunctionRewriter:
    """Rewrites one function. `_body` collects the new statements of the current block."""

    def __init__(
        self, function_ir: Any, compiler: RuleCompiler, function: FunctionType, is_entry: bool
    ) -> None:
        self._ir, self._compiler, self._rule = function_ir, compiler, compiler.rule
        self._function, self._is_entry = function, is_entry
        self._first_block = function_ir.blocks[min(function_ir.blocks)]
        self._scope, self._location = self._first_block.scope, function_ir.loc
        self._guard = self._scope.get(GUARD_PARAMETER)
        self._body: list[Any] = []

    def rewrite(self) -> None:
        """Replace the body of every block."""
        self._check_code()
        if self._is_entry:
            self._bind_defaults()
        self._definitions = build_definitions(self._ir.blocks)
        for label, block in self._ir.blocks.items():
            self._body = []
            if isinstance(block.terminator, ir.Raise):
                self._emit_call(_fall_back_on_raise)
                block.body = [*self._body, ir.Jump(label, block.loc)]  # The jump is unreachable.
                continue
            for statement in block.body:
                self._location = statement.loc
                self._rewrite_statement(statement, label)
                self._body.append(statement)
                if self._is_entry and statement is block.body[0] and block is self._first_block:
                    self._emit_call(_set_again_called, self._guard, self._emit_constant(0))
            block.body = self._body

    def _check_code(self) -> None:
        code = self._function.__code__
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            self._reject("*args and **kwargs")
        if code.co_flags & inspect.CO_GENERATOR and not self._is_entry:
            self._reject("a helper that yields")
        for instruction in dis.get_instructions(code):
            if instruction.opname in _UNSUPPORTED_OPCODES:
                self._location = self._location.with_lineno(instruction.line_number)
                self._reject(f"the variable {instruction.argval}")

    def _bind_defaults(self) -> None:
        """Define the parameters after the net as constants."""
        parameters = _get_signature(self._function).parameters
        for statement in self._first_block.find_insts(ir.Assign):
            if isinstance(statement.value, ir.Arg) and statement.value.index > 1:
                name = statement.value.name
                statement.value = ir.Global(name, parameters[name].default, statement.loc)

    def _rewrite_statement(self, statement: Any, label: int) -> None:
        if isinstance(statement, ir.Assign):
            statement.value = self._rewrite_value(statement.value)
        elif isinstance(statement, ir.Jump | ir.Branch):
            # Labels are ordered, so every cycle has a jump that does not go forward.
            if min(statement.get_targets()) <= label:
                self._emit_call(count_iterations, self._guard, self._emit_constant(1))
        elif not isinstance(statement, ir.Return):
            self._reject("this statement")

    def _rewrite_value(self, value: Any) -> Any:
        if (constant := self._resolve_constant(value)) is not _UNRESOLVED:
            return self._convert_constant(constant)
        if isinstance(value, ir.Yield):
            value.value = self._emit_call(_read_host, value.value)
            return value
        self._check_numpy_booleans(value)
        if isinstance(value, ir.Var | ir.Arg):
            return value
        match value.op:
            case "binop" | "inplace_binop":
                return self._rewrite_binary(value)
            case "unary" if value.fn is operator.not_:
                value.value = self._emit_operation(bool, value.value)
                return value
            case "unary":
                return self._emit_operation(value.fn, value.value)
            case "getitem":
                return self._emit_operation(operator.getitem, value.value, value.index)
            case "getattr" if value.attr == "append":  # Only a list has it.
                return value
            case "getattr" if value.attr == "size" or value.attr in MOVE_SIGNATURES:
                value.value = self._emit_call(require_net, value.value)
                return value
            case "call" if not (value.vararg or value.varkwarg):
                return self._rewrite_call(value)
            case "cast":  # It precedes a return.
                return self._rewrite_result(value)
            case operation if operation in _STRUCTURAL_EXPRESSIONS:
                return value
        self._reject("this expression")

    def _rewrite_result(self, cast: Any) -> Any:
        if self._is_entry and self._rule.yields:
            self._emit_call(_check_again_yielded, self._guard)
        elif self._is_entry:
            index = self._emit_call(_read_host, cast.value)
            cast.value = self._emit_call(_check_again_returned, self._guard, index)
        return cast

    def _rewrite_binary(self, expression: Any) -> Any:
        function = expression.fn if expression.op == "binop" else expression.immutable_fn
        operands = (expression.lhs, expression.rhs)
        if function in (operator.is_, operator.is_not) and any(
            self._resolve_constant(operand) is None for operand in operands
        ):
            return expression
        return self._emit_operation(function, *operands)

    def _rewrite_call(self, call: Any) -> Any:
        callee = self._resolve_constant(call.func)
        if isinstance(callee, FunctionType) and callee in self._rule.functions:
            return self._rewrite_helper_call(callee, call)
        if call.kws:
            self._reject("a keyword argument")
        if callee is enumerate and len(call.args) == 1:
            return self._emit_call(enumerate, *call.args)
        if callee in (min, max) and len(call.args) > 2:
            result, *others = call.args
            for operand in others:
                result = self._emit_operation(callee, result, operand)
            return result
        if callee is not _UNRESOLVED:
            return self._emit_operation(callee, *call.args)
        method = self._get_definition(call.func)
        if not (isinstance(method, ir.Expr) and method.op == "getattr"):
            self._reject("a call of a variable function")
        return self._rewrite_move(method.attr, call) if method.attr in MOVE_SIGNATURES else call

    def _rewrite_helper_call(self, function: FunctionType, call: Any) -> Any:
        dispatcher = self._compiler.get_dispatcher(function)
        if dispatcher.is_compiling or function is self._function:
            self._reject("recursion")
        signature = _get_signature(function)
        try:
            bound = signature.bind(*call.args, **dict(call.kws)).arguments
        except TypeError:
            self._reject("a call with the wrong arguments")
        arguments = [
            bound[name] if name in bound else self._emit_constant(parameter.default)
            for name, parameter in signature.parameters.items()
        ]
        return self._emit_call(dispatcher, self._guard, *arguments)

    def _rewrite_move(self, name: str, call: Any) -> Any:
        kinds, convert_result = MOVE_SIGNATURES[name]
        if len(call.args) != len(kinds):
            self._reject("a call with the wrong arguments")
        if name in TRAIT_MOVES and name not in self._rule.moves:
            self._emit_call(_create_raiser(MoveError, describe_undeclared_move(name)))
        if name == "again":
            self._emit_call(_set_again_called, self._guard, self._emit_constant(1))
        readers = {"node": _ARGUMENT_READERS["again" in self._rule.names], "int": values.to_integer}
        pairs = zip(kinds, call.args, strict=True)
        call.args = [self._emit_call(readers[kind], argument) for kind, argument in pairs]
        return self._emit_call(convert_result, self._emit(call)) if convert_result else call

    def _check_numpy_booleans(self, value: Any) -> None:
        """NumPy's True + True is True, so a comparison of its values may only be a condition."""
        if not self._rule.reads_numpy or isinstance(value, ir.Arg):
            return
        if getattr(value, "op", "") == "call" and self._resolve_constant(value.func) is bool:
            return
        for operand in [value] if isinstance(value, ir.Var) else value.list_vars():
            for definition in self._definitions.get(operand.name, ()):
                if getattr(definition, "op", "") == "binop" and definition.fn in COMPARISONS:
                    self._reject("a comparison as a value, in a rule that reads NumPy's numbers")

    def _get_definition(self, value: Any) -> Any:
        """Follow a variable through its assignments, while each is the only one."""
        visited = set()
        while isinstance(value, ir.Var) and value.name not in visited:
            visited.add(value.name)
            if len(definitions := self._definitions.get(value.name, ())) == 1:
                (value,) = definitions
        return value

    def _resolve_constant(self, value: Any) -> Any:
        """Return the Python object that an expression always has, or `_UNRESOLVED`."""
        value = self._get_definition(value)
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            return value.value
        if isinstance(value, ir.Expr) and value.op == "getattr":
            module = self._resolve_constant(value.value)
            if isinstance(module, ModuleType):
                return getattr(module, value.attr, _UNRESOLVED)
        return _UNRESOLVED

    def _convert_constant(self, value: Any) -> Any:
        if value is ir.UNDEFINED:
            self._reject("an undefined name")
        if value is None or _is_number(value):
            number = value.item() if isinstance(value, np.generic) else value
            return ir.Const(number, self._location)
        # The names of a call's keywords arrive as constants, singly or in a tuple.
        elements = value if type(value) is tuple else (value,)
        is_keywords = {type(element) for element in elements} == {str}
        is_function = isinstance(value, FunctionType) or _is_listed_function(value)
        if is_keywords or is_function or isinstance(value, ModuleType):
            # Its uses are resolved statically. No operation accepts the placeholder.
            return ir.Global("placeholder", Ellipsis, self._location)
        if type(value) is tuple and len(value) <= 8 and all(map(_is_number, value)):
            variables = [self._emit_constant(element) for element in value]
            return ir.Expr.build_tuple(variables, self._location)
        if type(value) in (tuple, list) and value and all(map(_is_number, value)):
            has_float = any(isinstance(element, float) for element in value)
            value = np.array(value, np.float64 if has_float else np.int64)
        if type(value) is np.ndarray and value.ndim == 1 and value.dtype in (np.int64, np.float64):
            return ir.Global("table", np.ascontiguousarray(value), self._location)
        self._reject(f"a value of type {type(value).__name__}")

    def _emit_operation(self, function: Any, *operands: Any) -> Any:
        if function is enumerate or not _is_listed_function(function):
            self._reject(f"{getattr(function, '__name__', function)}")
        if function in (pow, operator.pow) and len(operands) == 2 and not self._rule.reads_numpy:
            exponent = self._resolve_constant(operands[1])
            if type(exponent) is int and exponent < 0:  # Python then converts both to floats.
                function = math.pow
        packed = self._emit(ir.Expr.build_tuple(list(operands), self._location))
        return self._emit_call(get_intrinsic(function), self._guard, packed)

    def _emit_constant(self, value: Any) -> Any:
        return self._emit(self._convert_constant(value))

    def _emit_call(self, function: Any, *arguments: Any) -> Any:
        callee = self._emit(ir.Global("callee", function, self._location))
        return self._emit(ir.Expr.call(callee, list(arguments), (), self._location))

    def _emit(self, value: Any) -> Any:
        variable = self._scope.redefine("$checked", self._location)
        self._body.append(ir.Assign(value, variable, self._location))
        return variable

    def _reject(self, description: str) -> NoReturn:
        raise UnsupportedError(f"{description} is not compiled", loc=self._location)


def _get_signature(function: FunctionType) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)


def _is_number(value: Any) -> bool:
    if type(value) is int:
        return MIN_INT < value < -MIN_INT
    return type(value) in (bool, float, np.int64, np.float64)


def _is_listed_function(value: Any) -> bool:
    return any(value is function for function in (*IMPLEMENTATIONS, builtins.enumerate))


def _create_raiser(error_type: type[Exception], message: str) -> Callable[[], None]:
    @helper
    def raise_error() -> None:
        raise error_type(message)

    return raise_error


_fall_back_on_raise = _create_raiser(FallbackError, "the rule raises an exception")


@helper
def _set_again_called(guard: Any, is_called: int) -> None:
    guard[AGAIN_CALLED] = is_called


@helper
def _check_again_returned(guard: Any, host: int) -> int:
    if guard[AGAIN_CALLED] and host != AGAIN:
        raise MoveError("it must return net.again()")
    return host


@helper
def _check_again_yielded(guard: Any) -> None:
    if guard[AGAIN_CALLED]:
        raise MoveError("it must yield net.again()")
