"""Let Numba inline a rule's function into an engine's kernel.

An engine keeps its network in a named tuple, gives that the moves, and calls the rule::

    @move(Forest)
    def degree(forest, node):
        return forest.degrees[node]

    host = function(guard, as_net(forest))

`backends.compiler` supplies the function. To an engine, nodes are integers, and `again` is `AGAIN`.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.extending import (
    intrinsic,
    make_attribute_wrapper,
    models,
    overload_attribute,
    overload_method,
    register_model,
)

from irnet.model.backends.values import AGAIN
from irnet.support.jit import INLINED, helper

# Without reference counts, an array can be returned only to the code that a move is pasted into.
_VIEWS = ("neighbours", "distinct_neighbours")

_moves: dict[tuple[type, str], Any] = {}


def move(network: type) -> Callable[[Callable[..., Any]], Any]:
    """Make a function the move of its name for a class of named tuples, and a helper too.

    `size` is such a move. One that returns an array of nodes must return a contiguous int32 view.
    """

    def register(function: Callable[..., Any]) -> Any:
        name = function.__name__
        inlined = (
            numba.njit(inline="always", _nrt=True)(function) if name in _VIEWS else helper(function)
        )
        _moves[network, name] = inlined
        return inlined

    return register


class _NetType(types.Type):
    """A named tuple as a rule sees it, so that the moves hide no field of any other tuple."""

    def __init__(self, network: Any) -> None:
        self.network = network
        super().__init__(f"Net({network})")

    def move(self, name: str) -> Any:
        return _moves[self.network.instance_class, name]


@register_model(_NetType)
class _NetModel(models.StructModel):
    def __init__(self, manager: Any, net: _NetType) -> None:
        super().__init__(manager, net, [("network", net.network)])


@intrinsic
def as_net(_context: Any, network: Any) -> Any:
    """Hand an engine's named tuple to a rule."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        net = context.make_helper(builder, signature.return_type)
        net.network = values[0]
        if context.enable_nrt:
            context.nrt.incref(builder, network, values[0])
        return net._getvalue()

    return _NetType(network)(network), generate


@intrinsic
def require_net(_context: Any, net: Any) -> Any:
    """Return the argument, and fail to compile unless it is a net."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, net, values[0])
        return values[0]

    return (net(net), generate) if isinstance(net, _NetType) else None


make_attribute_wrapper(_NetType, "network", "_network")


def _without_arguments(name: str) -> Callable[..., Any]:
    def choose(net: Any) -> Any:
        function = net.move(name)
        return lambda net: function(net._network)

    return choose


def _with_one(name: str) -> Callable[..., Any]:
    def choose(net: Any, first: Any) -> Any:
        function = net.move(name)
        return lambda net, first: function(net._network, first)

    return choose


def _with_two(name: str) -> Callable[..., Any]:
    def choose(net: Any, first: Any, second: Any) -> Any:
        function = net.move(name)
        return lambda net, first, second: function(net._network, first, second)

    return choose


_FORMS = {
    **dict.fromkeys(("node", "node_by_degree", "redirects"), _without_arguments),
    **dict.fromkeys(("neighbour", "neighbours", "parent", "degree"), _with_one),
    **dict.fromkeys(("coin", "distinct_neighbours"), _with_two),
}
_CALLED = {"jit_options": INLINED, "strict": False}
_PASTED = {"inline": "always", "jit_options": {"_nrt": True}, "strict": False}

for _name, _form in _FORMS.items():
    overload_method(_NetType, _name, **_PASTED if _name in _VIEWS else _CALLED)(_form(_name))
overload_method(_NetType, "again", **_CALLED)(lambda net: lambda net: AGAIN)
overload_attribute(_NetType, "size", **_CALLED)(_without_arguments("size"))
