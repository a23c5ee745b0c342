"""One frozen `Model` selects the growth rule and the starting graph in every layer."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from irnet.errors import InputError, TooLargeError, option
from irnet.model import hosts
from irnet.model.branches import Arithmetic, Hosts
from irnet.model.numbering import numbered
from irnet.model.replay import TwinGraph
from irnet.model.rules import Rule, named_rule
from irnet.model.shapes import Shape
from irnet.support.numbers import rational, whole_number
lazy from irnet.model.user_rules import try_out, user_rule

MOST_LINKS = 100
MOST_REDIRECT_DIGITS = 30

_TITLES = {
    "isotropic": "isotropic redirection",
    "one-target": "isotropic redirection",
    "directed": "directed redirection",
}


@dataclass(frozen=True, init=False)
class Model:
    """A growth rule and the graph that it starts from.

    Parameters
    ----------
    redirect
        The probability r of redirection, 1 by default: a `Fraction`, text such as ``"1/3"``, a
        float, or ``"r"`` to keep it a symbol.
    directed
        Redirect to the target's parent. Classes are then rooted trees. A rule that asks for a
        parent implies it.
    links
        The links that each newcomer makes. A rule for one host is drawn so many times, and a
        repeat is drawn again.
    rule
        ``"a"``, ``"b"``, ``"walk:K"``, ``"preferential"``, ``"preferential:S"``, ``"ancestor:K"``,
        ``"any-ancestor"``, ``"enhanced"`` or ``"copy"``; or your own function of a `Net`.
    start
        The starting graph: from networkx or igraph, or a list of edges. The default is complete,
        on ``links + 1`` nodes.
    root
        In a directed model, the root of an undirected `start`.

    Examples
    --------
    >>> print(Model(redirect=0.25, directed=True))
    directed redirection, r = 1/4
    >>> print(Model(rule="preferential:-1/2", links=2))
    rule preferential:-1/2, 2 links
    """

    redirect: Fraction | Literal["r"]
    directed: bool
    links: int
    rule: Rule
    start: Shape
    start_names: tuple[Hashable, ...] = field(compare=False, repr=False)
    """What the user calls each node of `start`."""

    def __init__(
        self,
        *,
        redirect: Fraction | float | str | None = None,
        directed: bool = False,
        links: int = 1,
        rule: str | Rule | Callable[..., Any] = "a",
        start: Any = None,
        root: Hashable | None = None,
    ) -> None:
        r = Fraction(1) if redirect is None else _read_redirect(redirect)
        links = whole_number(links, "links", least=1)
        if links > MOST_LINKS:
            raise TooLargeError(f"links must be at most {MOST_LINKS}, not {links}")
        if directed not in (False, True):
            raise InputError(f"directed must be True or False, not {directed!r}")
        rule = rule_of(rule, links, directed)
        _check_options(rule, None if redirect is None else r, directed, links)
        if root is not None and (start is None or not rule.directed):
            raise InputError(
                f"{option('root')} names the root of {option('start')} in a directed model, "
                f"and this model {'has no such start' if rule.directed else 'is not directed'}"
            )
        start = Shape.complete(links + 1) if start is None else start
        start, names = numbered(start, rooted=rule.directed, root=root)
        _check_start(start, links, rule.directed)
        vars(self).update(redirect=r, directed=rule.directed, links=links, rule=rule)
        vars(self).update(start=start, start_names=names)
        if rule.kind == "user":
            try_out(rule, links, start, Fraction(1, 2) if self.symbolic else r)

    @property
    def symbolic(self) -> bool:
        """Whether r is a symbol."""
        return self.redirect == "r"

    @property
    def has_default_start(self) -> bool:
        """Whether growth starts from the complete graph on ``links + 1`` nodes."""
        return self.start == Shape.complete(self.links + 1)

    @property
    def links_vary(self) -> bool:
        """Whether the rule decides how many links a newcomer makes. `links` is then the least."""
        return self.rule.yields and self.rule.kind != "one-target"

    @property
    def grows_trees(self) -> bool:
        """Whether every realization is a tree."""
        return self.links == 1 and not self.links_vary and self.start.is_tree

    def with_redirect(self, redirect: Fraction | float | str) -> Model:
        """Return the same rule and start at another r."""
        model = Model(redirect=redirect, links=self.links, rule=self.rule, start=self.start)
        vars(model).update(start_names=self.start_names)
        return model

    def edge_count(self, size: int) -> int:
        """Return the number of edges in every network of this size."""
        if self.links_vary:
            raise InputError(f"under the rule {self.rule} the number of edges is not fixed")
        return len(self.start.edges) + self.links * (size - self.start.size)

    def checked_size(self, size: object) -> int:
        """Read a number of nodes, which cannot be below that of the starting graph."""
        n = whole_number(size, "the size N", least=None)
        if n < self.start.size:
            raise InputError(
                f"the size N must be at least {self.start.size} (the starting graph), not {n}"
            )
        return n

    def host_law(self, graph: TwinGraph, arithmetic: Arithmetic | None = None) -> dict[Hosts, Any]:
        """Return the probability of each choice of hosts, summed over twins.

        It is in `Fraction` arithmetic unless another is given.

        >>> path = TwinGraph(neighbours=[[1], [0]], counts=[1, 2])
        >>> sorted(Model().host_law(path).items())
        [((0,), Fraction(2, 3)), ((1,), Fraction(1, 3))]
        """
        return hosts.host_law(self.rule, self.links, graph, arithmetic or self._fractions)

    def attachment(
        self, graph: TwinGraph, arithmetic: Arithmetic | None = None
    ) -> hosts.Attachment:
        """Return the function from given hosts to the probability of joining exactly those.

        >>> path = TwinGraph(neighbours=[[1], [0]], counts=[1, 2])
        >>> Model().attachment(path)([1])
        Fraction(1, 6)
        """
        return hosts.attachment(self.rule, self.links, graph, arithmetic or self._fractions)

    def to_dict(self) -> dict[str, Any]:
        """Return the keywords that rebuild this model, as JSON records them.

        A user's rule is recorded by its name, and rebuilt only from the function itself.
        """
        return {
            "redirect": str(self.redirect)
            if self.rule.uses_redirect or self.rule.name == "a"
            else None,
            "directed": self.directed,
            "links": self.links,
            "rule": self.rule.name,
            "start": [list(edge) for edge in self.start.edges],
        }

    def __str__(self) -> str:
        kind, name = self.rule.kind, self.rule.name.removeprefix("user:")
        parts = [_TITLES.get(kind, f"rule {name}")]
        if self.symbolic:
            parts.append("any r")
        elif self.rule.uses_redirect and (kind != "isotropic" or self.redirect != 1):
            parts.append(f"r = {self.redirect}")
        if self.links > 1:
            parts.append(f"{self.links} links" + f" by rule ({name})" * (kind in _TITLES))
        if not self.has_default_start:
            parts.append(f"from a start of {self.start.size} nodes")
        return ", ".join(parts)

    @property
    def _fractions(self) -> Arithmetic:
        return Arithmetic(Fraction(1), self.redirect)


def rule_of(rule: Any, links: int = 1, directed: bool = False) -> Rule:
    """Return the rule that a name or a function stands for."""
    if isinstance(rule, Rule):
        return rule if rule.kind == "user" else named_rule(rule.name, links, rule.directed)
    if isinstance(rule, str):
        return named_rule(rule, links, directed)
    return user_rule(rule, links)


def _check_options(rule: Rule, redirect: object, directed: bool, links: int) -> None:
    """Refuse an option that the rule does not use."""
    name = rule.name.removeprefix("user:")
    if rule.kind == "one-target":
        if redirect not in (None, 1):
            raise InputError(
                f"links = {links} by rule (a) does not combine with redirect = {redirect}; "
                "rule (b) does"
            )
        return
    if redirect is not None and not rule.uses_redirect:
        raise InputError(f"the rule {name} does not use {option('redirect')}")
    if directed and not rule.directed:
        raise InputError(f"the rule {name} does not use {option('directed')}")
    if rule.directed and (links > 1 or rule.yields):
        several = f"links = {links}" if links > 1 else "a rule that yields several hosts"
        raise InputError(f"{several} does not combine with a directed model")
    if rule.yields and links > 1:
        raise InputError(f"the rule {name} does not use {option('links')}: it yields all its hosts")


def _read_redirect(value: object) -> Any:
    if str(value).strip().lower() == "r":
        return "r"
    r = rational(value, "redirect")
    if not 0 <= r <= 1:
        raise InputError(f"redirect must lie between 0 and 1, not {str(value).strip()}")
    if r.denominator > 10**MOST_REDIRECT_DIGITS:
        raise TooLargeError(f"redirect may have at most {MOST_REDIRECT_DIGITS} digits")
    return r


def _check_start(start: Shape, links: int, directed: bool) -> None:
    if start.size == 0:
        raise InputError("the starting graph is empty")
    if start.degrees[-1] < links:
        raise InputError(
            f"every node of the starting graph needs at least {links} neighbour(s) to redirect to, "
            f"but one has {start.degrees[-1]}"
        )
    if directed and not start.is_tree:
        raise InputError("a directed model must start from a tree")
