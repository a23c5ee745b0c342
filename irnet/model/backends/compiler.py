"""Compile a rule into an engine's loop, or fall back to Python. Every engine goes through here.

An engine builds its loop around the `function` that `compile_kernel` passes to it::

    guard = allocate_guard()
    reset_guard(guard, size)
    host = function(guard, as_net(network))  # a node's index, or AGAIN
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from irnet.errors import notify
from irnet.model.backends.rewriting import RuleCompiler, add_guard_parameter
from irnet.model.backends.values import FallbackError
from irnet.model.moves import MoveError, describe_error, rule_error
from irnet.model.rules import Rule
from irnet.support.jit import INLINED, kernel

LoopBuilder = Callable[[Any, Any], Any]
"""Takes the compiled rule and a decorator for its callers. Returns a function of two arguments."""

_LOOP: Any = None


@dataclass(frozen=True)
class RuleKernel:
    """An engine's compiled loop, or else the `fallback_reason` why the rule must run in Python."""

    rule: Rule
    dispatcher: Any = None
    fallback_reason: str = ""

    def __call__(self, network: Any, job: Any) -> Any:
        """Run the loop. Raise `FallbackError` if Python must, or `InputError` if the rule fails."""
        if self.fallback_reason:
            raise FallbackError(self.fallback_reason)
        try:
            return self.dispatcher(network, job)
        except (MoveError, ZeroDivisionError, IndexError, ValueError, TypeError) as error:
            if isinstance(error, ZeroDivisionError) and self.rule.reads_numpy:
                raise FallbackError("NumPy gives a division by zero a value") from error
            raise rule_error(self.rule, describe_error(error)) from error


def compile_kernel(rule: Rule, label: str, build_loop: LoopBuilder, *examples: Any) -> RuleKernel:
    """Compile the loop of `build_loop` for arguments of the types of `examples`.

    A named rule is trusted, and its kernel is cached on disk under its name and `label`. A user's
    rule is restricted to the allow-list of `rewriting`, and compiled once in each process.
    """
    if rule.kind != "user":
        jit = numba.njit(**INLINED)
        loop = build_loop(jit(add_guard_parameter(rule.function, ["net"])), jit)
        name = hashlib.sha256(f"{rule.name} {rule.kind} {label}".encode()).hexdigest()[:16]
        cached: Any = kernel(_create_entry(loop, f"loop_{name}"))
        cached.targetoptions["_nrt"] = False
        return RuleKernel(rule, cached)
    signature = tuple(map(numba.typeof, examples))
    for counts_references in (False, True):  # Only a rule that allocates pays for the counting.
        options = {**INLINED, "_nrt": counts_references}
        function = RuleCompiler(rule, options).get_dispatcher(rule.function, is_entry=True)
        try:
            entry = _create_entry(build_loop(function, numba.njit(**options)), "user_loop")
            return RuleKernel(rule, numba.njit(signature, nogil=True, _nrt=False)(entry))
        except Exception as error:  # Numba rejects code with errors of many types.
            message = str(error)
    return RuleKernel(rule, fallback_reason=f"{_find_source_line(rule, message)} is not compiled")


def run_with_fallback[Result](
    rule: Rule, run_compiled: Callable[[], Result], run_python: Callable[[], Result]
) -> Result:
    """Return ``run_compiled()``, or after a `FallbackError` the notice and ``run_python()``.

    A random job must repeat the same draws in Python. Fresh ones would bias the sample towards
    the networks that compiled code can finish.
    """
    try:
        return run_compiled()
    except FallbackError as error:
        reason = str(error)
    notify_fallback(rule, reason)
    return run_python()


def notify_fallback(rule: Rule, reason: str) -> None:
    """Issue the notice that `rule` runs in Python."""
    name = rule.name.removeprefix("user:")
    notify(f"the rule {name} runs in Python, some hundreds of times slower: {reason}")


def _create_entry(loop: Any, name: str) -> Any:
    """Return a function that calls `loop`. Numba can cache it, unlike a closure.

    It is compiled to count no references, or an error in the loop would leak its arguments.
    """
    # The cache is kept by the file, and so goes stale with the loop's engine.
    code = _call_loop.__code__.replace(co_filename=loop.py_func.__code__.co_filename)
    entry = FunctionType(code, {"_LOOP": loop, "__name__": __name__})
    entry.__qualname__ = name
    return entry


def _call_loop(network: Any, job: Any) -> Any:
    return _LOOP(network, job)


def _find_source_line(rule: Rule, message: str) -> str:
    """Return the user's first line in Numba's `message`, or else the rule's own first line."""
    files = "|".join(re.escape(Path(f.__code__.co_filename).name) for f in rule.functions)
    code = rule.function.__code__
    match = re.search(rf'({files})(?:", line | \()(\d+)', message)
    file, line = match.groups() if match else (Path(code.co_filename).name, code.co_firstlineno)
    return f"line {line} of {file}"
