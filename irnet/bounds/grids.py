"""How a table depends on one member's state (D, c), and the terms of the drift, as exact matrices.

Part of the verifier: docs/proof.md, sections 3 and 4, whose equations the comments cite.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import prod
from typing import NamedTuple

# A linear form in the entries along one axis of a table, and one such form for each knot.
Form = dict[int, Fraction]
Matrix = list[Form]

EXACT = -1


class Cutoff(NamedTuple):
    """Degrees from d on are a tail of order p, and c is followed up to K, which is at most d."""

    d: int
    K: int
    p: int


class Knot(NamedTuple):
    """One state (D, c), or else the term of some `order` in the tail of class c, where D = d."""

    c: int
    D: int
    order: int = EXACT


def combine(*terms: tuple[Fraction | int, Form]) -> Form:
    """Return the sum of factor × form."""
    total: Form = {}
    for factor, form in terms:
        for knot, weight in form.items():
            total[knot] = total.get(knot, 0) + factor * weight
    return {knot: weight for knot, weight in total.items() if weight}


def compose(outer: Matrix, inner: Matrix) -> Matrix:
    """Return the product of two matrices."""
    return [combine(*((weight, inner[knot]) for knot, weight in form.items())) for form in outer]


class Grid:
    """The knots of a member that has `links` neighbours inside its piece.

    A member with at most one is `lumped`: its class K holds every c ≥ K. Any other member's
    functions vanish for c > K. Every term at a knot refers only to that knot and to later ones.
    """

    def __init__(self, links: int, cutoff: Cutoff) -> None:
        self.links, self.cutoff = links, cutoff
        d, K, p = cutoff
        self.lumped = links <= 1
        self.lowest = 0 if self.lumped else min(links, p)
        self.classes = range(max(links, 1), K + 1)
        knots = []
        for c in self.classes:
            knots += [Knot(c, D) for D in range(max(c, 2), d)]
            knots += [self._tail_knot(c, order) for order in range(p, self.lowest - 1, -1)]
        # The knot that an end's classes share goes last.
        self.knots = list(dict.fromkeys(reversed(knots)))[::-1]
        self.index = {knot: i for i, knot in enumerate(self.knots)}

    def _tail_knot(self, c: int, order: int) -> Knot:
        # An end has one limit as D grows, whatever its c.
        c = self.cutoff.K if self.links == 1 and order == 0 else c
        return Knot(c, self.cutoff.d, order)

    def is_lump(self, knot: Knot) -> bool:
        """Whether the knot stands for every c ≥ K."""
        return self.lumped and knot.c == self.cutoff.K

    def holds(self, coarse: Grid) -> bool:
        """Whether every function on the other grid is one on this grid: Lemma 2."""
        # Our class K cannot tell c = K, where an inner member is still alive, from c > K.
        spare = self.lumped and not coarse.lumped
        d, K, p = coarse.cutoff
        fits = d <= self.cutoff.d and K + spare <= self.cutoff.K and p <= self.cutoff.p
        return fits and coarse.lowest >= self.lowest and coarse.links >= max(self.links, 1)

    def coefficient(self, c: int, k: int) -> Form:
        """Return a_k, the factor of t_k in the tail of class c: (3)."""
        terms = ((k, 1), (k - 1, -1)) if k >= self.lowest else ()
        return {
            self.index[self._tail_knot(c, order)]: Fraction(sign)
            for order, sign in terms
            if order >= self.lowest
        }

    def value(self, knot: Knot) -> Form:
        """Return a function's entry at any state, or at a knot of a grid that holds this one."""
        d, K, p = self.cutoff
        c = min(knot.c, K) if self.lumped else knot.c
        if c not in self.classes or (knot.order == EXACT and c > knot.D):
            return {}
        if knot.order == EXACT and d > knot.D:
            return {self.index[Knot(c, knot.D)]: Fraction(1)}
        last = p if knot.order == EXACT else min(p, knot.order)
        ratios = [Fraction(d + j, knot.D + j) for j in range(last)]
        return combine(*((prod(ratios[:k]), self.coefficient(c, k)) for k in range(last + 1)))

    def matrix(self, form: Callable[[Knot], Form]) -> Matrix:
        return [form(knot) for knot in self.knots]

    def promoted(self, knot: Knot) -> Form:
        """Return the entry of F(D, c + 1)."""
        return self.value(knot._replace(c=knot.c + 1))

    def gain(self, knot: Knot) -> Form:
        """Return δF, the change when D rises, without that of the tail's last term: (5)."""
        c, D, order = knot
        if order == EXACT:
            return combine((1, self.value(Knot(c, D + 1))), (-1, self.value(knot)))
        return combine(*((Fraction(-k, D + k), self.coefficient(c, k)) for k in range(order)))

    def gain_at_rate(self, knot: Knot, less: Fraction | int) -> Form:
        """Return (D − less) δF: (6)."""
        c, D, order = knot
        if order == EXACT:
            return combine((D - less, self.gain(knot)))
        return combine(
            *((-k, self.coefficient(c, k)) for k in range(min(order + 1, self.cutoff.p))),
            *((Fraction(k * k, D + k), self.coefficient(c, k)) for k in range(order)),
            (-less, self.gain(knot)),
        )

    def last_term(self, knot: Knot) -> Form:
        """Return the function p a_p t_p, which is zero except at the knot of order p."""
        p = self.cutoff.p
        return combine((p, self.coefficient(knot.c, p))) if knot.order == p else {}

    def over_degree(self, knot: Knot) -> tuple[Form, Form]:
        """Return XF and X′F, where F/D = XF + θ X′F for some θ in [0, 1]: (7)."""
        c, D, order = knot
        if order == EXACT:
            return combine((Fraction(1, D), self.value(knot))), {}
        known: Form = {}
        carry = self.coefficient(c, 0)
        for k in range(order):
            known = combine((1, known), (Fraction(1, D + k), carry))
            carry = combine((1, self.coefficient(c, k + 1)), (Fraction(k, D + k), carry))
        return known, combine((Fraction(1, D), carry)) if order == self.cutoff.p else {}


class Terms(NamedTuple):
    """The matrices of one member in a row, (8) to (12). A `hinge` counts only where positive."""

    gain: Matrix  # δ
    over_degree: Matrix  # X
    over_degree_hinge: Matrix  # X′
    leaves: Matrix  # L
    outside_hinge: Matrix  # O
    tail_hinge: Matrix  # R
    promotion: Matrix  # P
    promotion_hinge: Matrix  # P′
    promotion_change: Matrix  # F(D, c + 1) − F(D, c)


@cache
def grid(links: int, cutoff: Cutoff) -> Grid:
    return Grid(links, cutoff)


@cache
def terms(grid: Grid) -> Terms:
    """Return the matrices of a member with this grid."""
    _, K, p = grid.cutoff

    def at(knot: Knot) -> tuple[Form, ...]:
        c, D, _ = knot
        itself, gain, last = {grid.index[knot]: Fraction(1)}, grid.gain(knot), grid.last_term(knot)
        over, over_hinge = grid.over_degree(knot)
        change = combine((1, grid.promoted(knot)), (-1, itself))
        forms: tuple[Form, ...]
        if grid.is_lump(knot):
            # c is unknown, so the rates may be anything from zero to their largest.
            leaves = combine((-1, last))
            outside = grid.gain_at_rate(knot, Fraction(K + grid.links, 2))
            forms = (leaves, outside, last, {}, itself)
        else:
            forms = (
                combine((1, grid.gain_at_rate(knot, c)), (-1, last)),
                combine((Fraction(c - grid.links, 2), gain)),
                combine((Fraction(c + p, D + p), last)),
                combine((1, itself), (-c, over)),
                combine((-c, over_hinge)),
            )
        return gain, over, over_hinge, *forms, change

    return Terms(*map(list, zip(*map(at, grid.knots), strict=True)))
