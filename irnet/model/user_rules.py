"""Take a user's function as a rule, and try it out before any engine relies on it."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from random import Random
from types import FunctionType
from typing import Any

from irnet.errors import InputError, TooLargeError
from irnet.model.backends.order_check import check_neighbour_order
from irnet.model.backends.watchdog import DrawTimeout
from irnet.model.branches import Arithmetic
from irnet.model.freezing import freeze_function, thaw_function
from irnet.model.functions import find_declared_moves, get_names
from irnet.model.moves import TRAIT_MOVES, Node, rule_error
from irnet.model.replay import TwinGraph, draw_law
from irnet.model.rules import Rule
from irnet.model.sampling import GrowingNetwork
from irnet.model.shapes import Shape

TRIAL_NEWCOMERS = 48
TRIAL_REPLAYS = 4

_OWN_RANDOMNESS = "it has randomness or a memory of its own, but may only use the moves of net"


def user_rule(function: Callable[..., Any], links: int = 1) -> Rule:
    """Make a rule of a function as it stands now: no later change of what it reads reaches it."""
    plain = _to_plain_function(function)
    name = f"user:{plain.__name__}"
    try:
        serialised = freeze_function(plain)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise InputError(f"cannot copy the rule {plain.__name__}: {error}") from error
    return _restore_rule(name, serialised, _observe_moves(name, serialised, links))


@lru_cache(maxsize=64)
def try_out(rule: Rule, links: int, start: Shape, redirect: Fraction) -> None:
    """Refuse a rule that gives no node, uses node numbers or its own randomness, or never ends."""
    if "random" in rule.packages or any("random" in f.__code__.co_names for f in rule.functions):
        raise rule_error(rule, _OWN_RANDOMNESS)
    network = GrowingNetwork(start, redirect, Random(0))
    history = _grow_trial(network, rule, links)
    if _grow_trial(GrowingNetwork(start, redirect, Random(0)), rule, links) != history:
        raise rule_error(rule, _OWN_RANDOMNESS)
    # A rule that has too many branches for a replay can still be simulated.
    shape, exact = start, Arithmetic(Fraction(1), redirect)
    with suppress(TooLargeError):
        for hosts in history[:TRIAL_REPLAYS]:
            shape = shape.joined_to(hosts)
            groups, neighbours = shape.twins(rooted=rule.directed)
            draw_law(rule, TwinGraph(neighbours, list(map(len, groups))), exact, moves=50_000)
    if rule.sees_order:
        check_neighbour_order(rule, redirect, [network.size], network.get_neighbour_indices)


@lru_cache(maxsize=64)
def _restore_rule(name: str, serialised: bytes, observed_moves: frozenset[str]) -> Rule:
    functions, packages = thaw_function(serialised)
    return Rule(
        name,
        "user",
        functions[0],
        parameters=(),
        names=observed_moves.union(*map(get_names, functions)),
        moves=observed_moves | find_declared_moves(functions),
        functions=functions,
        packages=packages,
        _rebuild=(_restore_rule, (name, serialised, observed_moves)),
    )


@lru_cache(maxsize=64)
def _observe_moves(name: str, serialised: bytes, links: int) -> frozenset[str]:
    """Return the `TRAIT_MOVES` that the rule makes in a trial from the default start."""
    rule = _restore_rule.__wrapped__(name, serialised, frozenset())
    network = _ObservedNetwork(Shape.complete(links + 1), Fraction(1, 2), Random(0))
    try:
        _grow_trial(network, replace(rule, moves=TRAIT_MOVES), links)
    except InputError as error:  # `try_out` reports it, if it occurs with the model's own options.
        if isinstance(error.__cause__, DrawTimeout):
            raise
    return network.observed_moves


class _ObservedNetwork(GrowingNetwork):
    observed_moves: frozenset[str] = frozenset()

    def parent(self, node: Node) -> Node:
        self.observed_moves |= {"parent"}
        return super().parent(node)

    def redirects(self) -> bool:
        self.observed_moves |= {"redirects"}
        return super().redirects()


def _to_plain_function(function: Any) -> FunctionType:
    function = getattr(function, "py_func", function)  # if Numba has it already
    if isinstance(function, partial) and not function.args:
        return _replace_defaults(_to_plain_function(function.func), function.keywords)
    if not isinstance(function, FunctionType):
        raise InputError(f"a rule is a name or a plain function, not a {type(function).__name__}")
    return function


def _replace_defaults(function: FunctionType, keywords: dict[str, Any]) -> FunctionType:
    """Return a copy of `function` that takes `keywords` by default."""
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        bound = signature.bind(None, **keywords)
    except TypeError as error:
        raise InputError(f"cannot call the rule {function.__name__}: {error}") from error
    bound.apply_defaults()
    if bound.kwargs.keys() - signature.parameters.keys():  # **kwargs has no defaults.
        return _bind_keywords(function, keywords)
    code, scope, name = function.__code__, function.__globals__, function.__name__
    return FunctionType(code, scope, name, bound.args[1:], function.__closure__, bound.kwargs)


def _bind_keywords(function: FunctionType, keywords: dict[str, Any]) -> FunctionType:
    def return_host(net: Any) -> Any:
        return function(net, **keywords)

    def yield_hosts(net: Any) -> Any:
        yield from function(net, **keywords)

    rule: Any = yield_hosts if inspect.isgeneratorfunction(function) else return_host
    rule.__name__, rule.__module__ = function.__name__, function.__module__
    return rule


def _grow_trial(network: GrowingNetwork, rule: Rule, links: int) -> list[list[int]]:
    return [network.add_node(rule, links) for _ in range(TRIAL_NEWCOMERS)]
