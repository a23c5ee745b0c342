"""The moves that a growth rule is written in, and what its readers in Python have in common."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from numbers import Number
from operator import index
from pathlib import Path
from typing import Any, NoReturn

from irnet.errors import InputError
from irnet.model.backends.watchdog import DrawTimeout, Watchdog
lazy from irnet.model.rules import Rule

TRAIT_MOVES = frozenset({"parent", "redirects"})
"""They decide whether a model is directed and whether it has r, so a rule must declare them."""

USES_NODE_NUMBERS = "it uses node numbers, but nodes can only be compared with == and !="
DEPENDS_ON_ORDER = "it depends on the order of net.neighbours, so on node numbers"
NO_NODE_FOR_MOVE = "a move was given no node"
INVALID_COIN = "net.coin(a, b) is given odds that are not a probability"
TOO_FEW_NEIGHBOURS = "it asks for more distinct neighbours than a node has"
NEVER_ENDS = "it never ends"


class MoveError(Exception):
    """A rule broke the terms of the moves. `Net.draw` adds the rule's name and line."""


class Node:
    """A node as a rule sees it. It can be compared with another, and passed to a move."""

    __slots__ = ("_group",)

    def __init__(self, group: int) -> None:
        self._group = group

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            raise MoveError(USES_NODE_NUMBERS)
        return self is other

    def __hash__(self) -> int:
        return 0  # so that the order of a set tells nothing of its nodes

    def __repr__(self) -> str:
        return "Node"  # An address would give nodes an order.

    def _refuse(self, *_: object) -> NoReturn:
        raise MoveError(USES_NODE_NUMBERS)

    __lt__ = __le__ = __gt__ = __ge__ = __index__ = __bool__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __mod__ = __floordiv__ = _refuse


_AGAIN = Node(-1)


class Net(ABC):
    """The network as a growth rule sees it, just before a newcomer arrives.

    A rule is a function that takes a `Net` and returns the newcomer's host, or yields its several
    hosts. All its randomness comes from these moves.

    Examples
    --------
    >>> import irnet
    >>> def two_steps(net):
    ...     return net.neighbour(net.neighbour(net.node()))
    >>> irnet.law(4, "nucleus", model=irnet.Model(rule=two_steps)).mean
    Fraction(5, 3)
    """

    size: int
    """The number of nodes."""

    _asked_again = False
    _rule: Rule | None = None

    @abstractmethod
    def node(self) -> Node:
        """Draw a uniform node."""

    @abstractmethod
    def node_by_degree(self) -> Node:
        """Draw a node in proportion to its degree."""

    @abstractmethod
    def neighbour(self, node: Node) -> Node:
        """Draw a uniform neighbour of a node."""

    @abstractmethod
    def distinct_neighbours(self, node: Node, count: int) -> Iterable[Node]:
        """Draw a uniform set of so many neighbours of a node, in no particular order."""

    @abstractmethod
    def neighbours(self, node: Node) -> Iterable[Node]:
        """Return all the neighbours of a node, in no particular order."""

    @abstractmethod
    def parent(self, node: Node) -> Node:
        """Return a node's parent; the root is its own. A rule that asks for it is directed."""

    @abstractmethod
    def degree(self, node: Node) -> int:
        """Return the number of a node's neighbours."""

    @abstractmethod
    def coin(self, favourable: int, possible: int) -> bool:
        """Be true with probability ``favourable / possible``, for whole numbers."""

    @abstractmethod
    def redirects(self) -> bool:
        """Be true with the model's probability of redirection, r."""

    def again(self) -> Node:
        """Return or yield this in place of a host, to start the draw again."""
        self._asked_again = True
        return _AGAIN

    def draw(self, rule: Rule) -> list[Node]:
        """Run a rule once. Return its distinct hosts, or none if it starts again."""
        self._asked_again = False
        if rule is not self._rule:
            self._disable_undeclared_moves(rule)
        if rule.kind == "user":
            _WATCHDOG.ensure_running()
        try:
            outcome = rule.function(self)
            hosts = {}
            for host in outcome if rule.yields else (outcome,):
                if host is _AGAIN:
                    return []
                hosts[id(_checked_host(host))] = host
            if self._asked_again:
                raise MoveError(f"it must {'yield' if rule.yields else 'return'} net.again()")
            if not hosts:
                raise MoveError("it yields no node")
        except InputError:
            raise
        except (Exception, DrawTimeout, SystemExit) as error:
            raise rule_error(rule, describe_error(error) + _format_line(rule, error)) from error
        return list(hosts.values())

    def _disable_undeclared_moves(self, rule: Rule) -> None:
        self._rule = rule
        for name in TRAIT_MOVES:
            if name not in rule.moves:
                setattr(self, name, partial(_reject_undeclared_move, name))
            elif name in vars(self):
                delattr(self, name)


_WATCHDOG = Watchdog(Net.draw.__code__)


def describe_error(error: BaseException) -> str:
    """Return the cause, in one line, of an exception that a rule raised."""
    if isinstance(error, DrawTimeout):
        return NEVER_ENDS
    text = " ".join(str(error).split())
    return text if isinstance(error, MoveError) else f"{type(error).__name__}: {text}"


def describe_undeclared_move(name: str) -> str:
    """Return the cause of the error for a move that is not in `Rule.moves`."""
    return (
        f"it calls {name}(), which it did not in its trial on a small network; "
        f"write the call as net.{name}(...) to declare it"
    )


def _reject_undeclared_move(name: str, *_arguments: object, **_keywords: object) -> NoReturn:
    raise MoveError(describe_undeclared_move(name))


def rule_error(rule: Rule, cause: str) -> InputError:
    """Return the error for a rule that cannot be followed."""
    return InputError(f"cannot follow the rule {rule.name.removeprefix('user:')}: {cause}")


def group_of(node: Node) -> int:
    """Return a node's number, or that of its group of twins. Only readers may ask."""
    if not isinstance(node, Node) or node is _AGAIN:
        raise MoveError(USES_NODE_NUMBERS if isinstance(node, Number) else NO_NODE_FOR_MOVE)
    return node._group


def check_coin(favourable: Any, possible: Any) -> None:
    """Refuse a coin whose odds are no probability. A count may be a symbol."""
    try:
        for odds in (favourable, possible):
            if type(odds) is not int and isinstance(odds, Number):
                index(odds)  # type: ignore[arg-type]
    except TypeError:
        raise MoveError(f"net.coin(a, b) takes whole numbers, not {odds}") from None
    if not (0 <= favourable <= possible and possible):
        raise MoveError(f"net.coin({favourable}, {possible}) is not a probability")


def check_count(count: int, degree: Any) -> None:
    """Refuse to draw more distinct neighbours than there are."""
    if count < 0 or (isinstance(degree, int) and degree < count):
        raise MoveError(f"it asks for {count} distinct neighbours of a node of degree {degree}")


def _checked_host(host: object) -> Node:
    if isinstance(host, Node):
        return host
    if isinstance(host, Number):
        raise MoveError(USES_NODE_NUMBERS)
    advice = "; to join several hosts, yield each" * isinstance(host, list | tuple | set)
    what = "None" if host is None else f"a {type(host).__name__}"
    raise MoveError(f"it gives no node, but {what}{advice}")


def _format_line(rule: Rule, error: BaseException) -> str:
    """Name the last line of the rule's files that `error` passed through."""
    files = {function.__code__.co_filename for function in rule.functions}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_code.co_filename in files:
            return f" (line {line} of {Path(frame.f_code.co_filename).name})"
    return ""
