"""A growth rule: its function, its name, and which of a model's options it uses."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from types import FunctionType
from typing import Any

from irnet.errors import InputError, TooLargeError, option, unknown_name
from irnet.model import named_rules
from irnet.model.functions import compares_identity, find_declared_moves, get_names
from irnet.support.numbers import rational, whole_number

NAMES = ("a", "b", "walk:K", "preferential:S", "ancestor:K", "any-ancestor", "enhanced", "copy")
MOST_STEPS = 1000
MOST_SHIFT_DIGITS = 6  # so that the odds of the rule's coin fit a machine word at any degree


@dataclass(frozen=True)
class Rule:
    """A growth rule. `Model` makes one from a name or from a function.

    Attributes
    ----------
    name
        What a result records: ``"a"``, ``"walk:2"``, or ``"user:"`` and a function's name.
    kind
        What a tuned engine names: ``"isotropic"`` (one link, or rule (b)), ``"directed"``,
        ``"one-target"`` (rule (a) with several links), another name without its number, or
        ``"user"``.
    function
        Takes a `Net`, and returns the host or yields the hosts.
    parameters
        The numbers that a named rule was built with, as `named_rules` takes them.
    names
        The names in the code of the function and its helpers. They include every compiled move.
    moves
        The moves that it declares: those that its code calls on ``net``, and those of
        `TRAIT_MOVES` that it made in a trial. They decide `directed` and `uses_redirect`.
    functions
        The function and its helpers.
    packages
        The packages and modules whose objects a user's rule holds.
    """

    name: str
    kind: str
    function: Callable[..., Any] = field(repr=False)
    parameters: tuple[Any, ...] = field(repr=False)
    names: frozenset[str] = field(compare=False, repr=False)
    moves: frozenset[str] = field(repr=False)
    functions: tuple[FunctionType, ...] = field(compare=False, repr=False)
    packages: frozenset[str] = field(compare=False, repr=False)
    _rebuild: tuple[Any, ...] = field(compare=False, repr=False)

    @cached_property
    def yields(self) -> bool:
        """Whether one draw gives all the hosts. Otherwise there is a draw for each link."""
        return inspect.isgeneratorfunction(self.function)

    @property
    def uses_redirect(self) -> bool:
        """Whether the rule depends on r."""
        return "redirects" in self.moves

    @property
    def directed(self) -> bool:
        """Whether the rule tells a node's parent from its other neighbours."""
        return "parent" in self.moves

    @property
    def sees_order(self) -> bool:
        """Whether a user's rule could depend on the order of a list of neighbours."""
        return self.kind == "user" and bool(self.names & {"neighbours", "distinct_neighbours"})

    @property
    def reads_numpy(self) -> bool:
        """Whether the rule holds NumPy's arrays or numbers, whose arithmetic is not Python's."""
        return "numpy" in self.packages

    @property
    def compares_identity(self) -> bool:
        """Whether the rule may compare nodes with ``is``, which no back end can intercept."""
        return compares_identity(self.functions)

    def __reduce__(self) -> tuple[Any, ...]:
        # Rebuilding is cached, so a worker sees one function, and compiles it once.
        return self._rebuild

    def __str__(self) -> str:
        return self.name


def named_rule(text: str, links: int, directed: bool) -> Rule:
    """Read one of `NAMES`. No name ever loads code."""
    name, colon, number = text.strip().lower().replace("_", "-").partition(":")
    if name in ("a", "b") and not colon:
        if directed:
            return _built("a", "directed")
        if links > 1 and name == "a":
            return _built("a", "one-target", links)
        # With one link the two rules are the same model, and so compare equal.
        return _built("b" if links > 1 else "a", "isotropic")
    if name in ("any-ancestor", "enhanced", "copy") and not colon:
        return _built(name, name)
    if name in ("walk", "ancestor"):
        steps = _read_steps(name, number)
        return _built(f"{name}:{steps}", name, steps)
    if name == "preferential":
        shift = _read_shift(number if colon else 0, links)
        return _built(f"{name}:{shift}" if shift else name, name, shift, links)
    if name == "user" or ".py" in name:
        raise InputError(f"{text!r} is only a name: give {option('rule')} the function itself")
    raise unknown_name("rule", text, NAMES)


@cache
def _built(name: str, kind: str, *parameters: Any) -> Rule:
    function = getattr(named_rules, kind.replace("-", "_"))
    if parameters:
        function = function(*parameters)
    rebuild = (_built, (name, kind, *parameters))
    names, moves = get_names(function), find_declared_moves([function])
    return Rule(name, kind, function, parameters, names, moves, (function,), frozenset(), rebuild)


def _read_steps(name: str, text: str) -> int:
    if not text:
        raise InputError(f"the rule {name} needs a number of steps, as in {name}:2")
    steps = whole_number(text, f"the number in {name}", least=1)
    if steps > MOST_STEPS:
        raise TooLargeError(f"the number in {name} must be at most {MOST_STEPS}")
    return steps


def _read_shift(text: object, links: int) -> Fraction:
    shift = rational(text, "the shift in preferential")
    if shift <= -links:
        raise InputError(f"the shift in preferential must be above {-links}, not {shift}")
    if max(abs(shift.numerator), shift.denominator) > 10**MOST_SHIFT_DIGITS:
        raise TooLargeError(f"the shift may have at most {MOST_SHIFT_DIGITS} digits")
    return shift
