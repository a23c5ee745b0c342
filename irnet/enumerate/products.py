"""Trees whose probability is one product, and so is exact at any size.

Products are taken in pairs, so the time is near linear in the length of the answer.
"""

from collections import Counter
from collections.abc import Iterable
from operator import add, mul
from typing import Any

from flint import fmpq, fmpz

from irnet.enumerate.exact import arithmetic_of, exact, in_pairs
from irnet.errors import TooLargeError
from irnet.model import Model, TwinGraph
from irnet.model.branches import Replay
from irnet.model.closed_forms import attachment
from irnet.model.shapes import Shape
from irnet.support.progress import track

MOST_MOVES = 3 * 10**8  # of a replayed rule: some minutes

UNIFORM_WITHOUT_REDIRECTION = ("isotropic", "directed", "walk", "ancestor", "copy")
NEAR_THE_TARGET = (*UNIFORM_WITHOUT_REDIRECTION, "enhanced")
"""The kinds of rule that look no further from a uniform target than K + 1 links."""


def product_weight(shape: Shape, model: Model) -> Any | None:
    """Return the probability of a graph's class if that is one product, and else None."""
    if model.links > 1 or not shape.is_tree:
        return None
    kind = model.rule.kind
    is_uniform = kind in UNIFORM_WITHOUT_REDIRECTION and model.redirect == 0
    if model.has_default_start and (is_uniform or kind == "preferential"):
        return _equal_orders(shape, model)
    if _is_star(shape, model) and _is_star(model.start, model):
        return _star(shape.size, model)
    is_known = kind in (*NEAR_THE_TARGET, "preferential", "any-ancestor")
    if is_known and _is_path(shape, model) and _is_path(model.start, model):
        return _path(shape.size, model)
    return None


def _is_star(shape: Shape, model: Model) -> bool:
    hub_degree = len(shape.neighbours[0]) if model.directed else shape.degrees[0]
    return shape.is_tree and hub_degree == shape.size - 1


def _is_path(shape: Shape, model: Model) -> bool:
    starts_at_root = not model.directed or len(shape.neighbours[0]) == 1
    return shape.is_tree and shape.degrees[0] <= 2 and starts_at_root


def _star(size: int, model: Model) -> Any:
    """P = ∏ p(hub | the star of n nodes). Either node of a lone undirected edge can be the hub."""
    arithmetic, steps, moves = arithmetic_of(model), list[Any](), Replay.moves_made
    with track("Growing the star", size - model.start.size) as advance:
        # The largest goes first, since a rule that looks at every leaf cannot go far.
        for n in reversed(range(model.start.size, size)):
            to_hub = attachment(model, TwinGraph([[1], [0]], [1, n - 1]), arithmetic)([0])
            if not steps and (Replay.moves_made - moves) * size > MOST_MOVES:
                raise TooLargeError(f"the rule has too many branches on a star of {size:,} nodes")
            steps.append(to_hub * (2 if n == 2 and not model.directed else 1))
            advance(1)
    return _product(steps)


def _path(size: int, model: Model) -> Any:
    """P = ∏ p(a free end | the path of n nodes), which is twice as likely with two free ends."""
    arithmetic, kind, sizes = arithmetic_of(model), model.rule.kind, range(model.start.size, size)

    def to_end(n: int) -> Any:
        rows = [[u for u in (node - 1, node + 1) if 0 <= u < n] for node in range(n)]
        return attachment(model, TwinGraph(rows, [1] * n), arithmetic)([n - 1])

    if kind == "preferential":
        shift = exact(model.rule.parameters[0])
        steps = [(1 + shift) / (2 * (n - 1) + shift * n) for n in sizes]
    elif kind == "any-ancestor":
        steps = [fmpq(1, n * n) for n in sizes]
    else:
        # Once no target sees both ends, n p(end) stays the same.
        long = min(size, 2 * max(model.rule.parameters, default=1) + 4)
        limit = long * to_end(long)
        steps = [limit / n if n >= long else to_end(n) for n in sizes]
    return _product(steps) * (1 if model.directed else fmpz(2) ** len(sizes))


def _equal_orders(shape: Shape, model: Model) -> Any:
    """P = H · ∏ p / |Aut|, where each of the H orders of arrival has the same ∏ p.

    Under preferential attachment, ∏ p = ∏_v (1 + S)···(k_v - 1 + S) / ∏_n (2(n - 1) + S n).
    """
    tree, sizes = _Hung(shape, rooted=model.directed), range(2, shape.size)
    if model.rule.kind == "preferential":
        shift, passed, gains = exact(model.rule.parameters[0]), shape.size, []
        nodes_of_degree = Counter(shape.degrees)
        for k in range(1, shape.degrees[0]):
            passed -= nodes_of_degree[k]
            gains.append((k + shift) ** passed)
        one_order = _product(gains) / _product(2 * (n - 1) + shift * n for n in sizes)
    else:
        one_order = fmpq(1, _factorial(shape.size - 1))
    powers = (fmpz(size) ** times for size, times in Counter(tree.sizes).items())
    orders = _factorial(shape.size) / _product(powers)
    if not model.directed:
        orders *= tree.all_roots()
    return orders / tree.automorphisms() * one_order


class _Hung:
    """A tree hung from its root, or else from a centroid. `order` has parents before children."""

    def __init__(self, shape: Shape, *, rooted: bool) -> None:
        self._hang(shape, 0)
        if not rooted:
            self._hang(shape, next(v for v in self.order[::-1] if 2 * self.sizes[v] > shape.size))
        self._rooted = rooted

    def _hang(self, shape: Shape, root: int) -> None:
        self.order, self.children = [root], [list(row) for row in shape.neighbours]
        for node in self.order:
            for child in self.children[node]:
                self.children[child].remove(node)
            self.order += self.children[node]
        self.sizes = [1] * shape.size
        for node in reversed(self.order):
            self.sizes[node] += sum(map(self.sizes.__getitem__, self.children[node]))

    def all_roots(self) -> fmpq:
        """Return Σ H_v / H_root, where H_v = N! / ∏ (subtree sizes) counts the orders from node v.

        Moving the root to a child with s nodes multiplies H by s / (N - s). So the sum is
        R(root), for R(v) = 1 + Σ R(child) s / (N - s). Along each chain of largest children, the
        maps x → a x + b from a child's R to its parent's are composed in pairs.
        """
        size, chains = len(self.order), dict[int, list[tuple[fmpq, fmpq]]]()

        def share(child: int) -> fmpq:
            return fmpq(self.sizes[child], size - self.sizes[child])

        def closed(node: int) -> fmpq:
            if not self.children[node]:
                return fmpq(1)
            a, b = in_pairs(lambda f, g: (g[0] * f[0], g[0] * f[1] + g[1]), chains.pop(node))
            return a + b

        for node in reversed(self.order):
            if self.children[node]:
                *others, largest = sorted(self.children[node], key=self.sizes.__getitem__)
                rest = in_pairs(add, [fmpq(1), *(share(child) * closed(child) for child in others)])
                chains[node] = chains.pop(largest, [])
                chains[node].append((share(largest), rest))
        return closed(self.order[0])

    def automorphisms(self) -> fmpq:
        """|Aut| = ∏ m! over each m equal branches of a node; twice that for two equal halves."""
        kinds, kind_of, ties = dict[tuple[int, ...], int](), [0] * len(self.order), Counter[int]()
        for node in reversed(self.order):
            branches = tuple(sorted(map(kind_of.__getitem__, self.children[node])))
            kind_of[node] = kinds.setdefault(branches, len(kinds))
            if len(branches) > 1:
                ties.update(Counter(branches).values())
        for child in [] if self._rooted else self.children[node]:
            if 2 * self.sizes[child] == len(self.order):
                rest = sorted(kind_of[other] for other in self.children[node] if other != child)
                ties[2] += kinds.get(tuple(rest)) == kind_of[child]
        return _product(_factorial(m) ** times for m, times in ties.items())


def _factorial(n: Any) -> fmpz:
    return fmpz.fac_ui(n)


def _product(factors: Iterable[Any]) -> Any:
    return in_pairs(mul, [fmpq(1), *factors])
