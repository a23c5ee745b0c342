"""Two joined hubs with m and n leaves: the recurrence in both, its values, and its limit.

The recurrence is for h = Q / (m! n!), which is the class probability H unless the hubs can swap
(m = n) or one of them is itself a leaf (m or n = 0).
"""

from collections import deque
from collections.abc import Iterator
from math import factorial, lcm, log2
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from mpmath import mpf

from irnet.families import parse_family
from irnet.formulas.algebra.decimals import real
from irnet.formulas.algebra.precision import mp, working_precision
from irnet.formulas.algebra.rational import LEAVES, ONE, N, Number, RationalFunction, plain
from irnet.formulas.deriving.counts import Count, Threshold
from irnet.formulas.deriving.growth import Chance, Growth
from irnet.formulas.deriving.skeletons import skeleton_system
from irnet.model import TwinGraph
from irnet.model.shapes import Shape
from irnet.support.progress import track

SHARES = 10
LARGEST_EXTRAPOLATED = 240
FITTED_POINTS = 9
SMALLEST_EXPONENT = -(2**40)


class Estimate(NamedTuple):
    """An extrapolated value, and how far it moved in the last orders of the fit."""

    value: float
    error: float


class Scaling(NamedTuple):
    """For large hubs, h(m, n) ≈ F(x) / (m + n)^power with x = m / (m + n)."""

    power: int
    function: dict[float, Estimate]

    @property
    def diagonal(self) -> Estimate:
        """The c in H(m, m) ≈ c / m^power."""
        return Estimate(*(part / 2 ** (self.power + 1) for part in self.function[0.5]))


def two_hubs(m: int, n: int) -> Shape:
    """Return the graph, in which node 0 has the m leaves."""
    return Shape.of([(0, 1), *((int(leaf >= m), leaf + 2) for leaf in range(m + n))])


class HubRecurrence:
    """h(m, n) = left h(m−1, n) + right h(m, n−1), with N standing for m in both coefficients.

    It holds for m and n from `fewest` on. In a directed model the root is the hub with m leaves.
    """

    def __init__(self, growth: Growth) -> None:
        self.growth = growth
        (self.left, one), (self.right, other) = self._chance(0), self._chance(1)
        self.fewest = max(one, other)
        self.stars = [skeleton_system(parse_family(f"0-1@{hub}"), growth) for hub in (0, 1)]
        # A hub without leaves is one more twin of the other's leaves, unless it is the root.
        self.star_factors = [N - 1, ONE if growth.model.directed else N - 1]
        self._rows: dict[int, list[RationalFunction]] = {}
        self._boundary: dict[tuple[int, int], Number] = {}

    def probability(self, m: int, n: int, *, bits: int | None = None) -> Any:
        """Return H(m, n), exactly or else as an mpmath number of this many bits."""
        if not m or not n:
            return self.stars[bool(n)].at(m + n + 2)
        swaps = 2 if m == n and not self.growth.model.directed else 1
        if bits is None:
            return plain(self._exact(m, n) / swaps)
        ((mantissas, exponents),) = deque(self._rounded_diagonals(m, n, m + n, bits), maxlen=1)
        with working_precision(bits):
            return mp.ldexp(mantissas[m], int(exponents[m]) - bits) / swaps

    def scaling(self) -> Scaling:
        """Extrapolate h along rays of fixed m / (m + n), for a model in which it has a limit."""
        last, bits = LARGEST_EXTRAPOLATED, 200
        with working_precision(bits):
            rays: list[dict[int, mpf]] = [{} for _ in range(SHARES // 2)]
            diagonals = self._rounded_diagonals(last, last, last, bits)
            for total, (mantissas, exponents) in enumerate(diagonals, 1):
                if total % SHARES == 0:
                    for share, ray in enumerate(rays, 1):
                        m = share * total // SHARES
                        ray[total] = mp.ldexp(mantissas[m], int(exponents[m]) - bits)
            power = int(mp.nint(mp.log(rays[-1][last // 2] / rays[-1][last], 2)))
            limits = (_limit({s: h * s**power for s, h in ray.items()}) for ray in rays)
            return Scaling(power, {share / SHARES: each for share, each in enumerate(limits, 1)})

    def _chance(self, hub: int) -> Chance:
        """Return the probability that one hub gains the last leaf."""
        threshold = Threshold(1, 1)
        graph = _before(hub, Count(N, threshold), Count(LEAVES, threshold))
        probability = self.growth.step(graph, [hub], symbolic=True)

        def holds_along(edge: int) -> bool:
            by_m = self.growth.chance(lambda m: _before(hub, m, edge), [hub], edge)
            by_n = self.growth.chance(lambda n: _before(hub, edge, n), [hub], edge, LEAVES)
            try:
                return (by_m, by_n) == tuple((probability.given(**{x: edge}), edge) for x in "nN")
            except ZeroDivisionError:
                return False

        fewest = 1 + threshold.excess
        while fewest > 1 and holds_along(fewest - 1):
            fewest -= 1
        return Chance(probability, fewest)

    def _diagonals(
        self, most_m: int, most_n: int, last: int
    ) -> Iterator[tuple[int, range, list[int]]]:
        """Yield m + n = 1, 2, ..., last, the m at which the recurrence holds, and the other m."""
        with track("Two hubs", last) as advance:
            for total in range(1, last + 1):
                low, high = max(0, total - most_n), min(total, most_m) + 1
                inner = range(max(low, self.fewest), min(high, total + 1 - self.fewest))
                if not inner or total + 2 <= self.growth.model.start.size:
                    inner = range(low, low)
                yield total, inner, [*range(low, inner.start), *range(inner.stop, high)]
                advance(1)

    def _exact(self, most_m: int, most_n: int) -> Number:
        """Return h. Each diagonal is scaled to whole numbers, which spares a gcd in every cell."""
        scale, before = fmpq(1), dict[int, Any]()
        for total, inner, others in self._diagonals(most_m, most_n, most_m + most_n):
            weights = {m: [each.at(m) for each in self._row(total - m)] for m in inner}
            if not self.growth.model.symbolic:
                common = lcm(*(int(each.q) for pair in weights.values() for each in pair))
                weights = {m: [each * common for each in pair] for m, pair in weights.items()}
                scale *= common
            before = {m: before[m - 1] * a + before[m] * b for m, (a, b) in weights.items()}
            before |= {m: scale * self._at_boundary(m, total - m) for m in others}
        return before[most_m] / scale

    def _rounded_diagonals(
        self, most_m: int, most_n: int, last: int, bits: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield h = mantissa 2^(exponent − bits) by m, with whole mantissas of about `bits` bits.

        The same recurrence in floats, for log₂ h, chooses the exponents. No term is negative, so
        each diagonal adds at most 4 / 2^bits to the relative error.
        """
        parts = [_coefficients(each) for each in _whole_multiples(self.left, self.right)]
        mantissas, logs = np.zeros(most_m + 1, object), np.full(most_m + 1, -np.inf)
        exponents = _exponents(logs)
        for total, inner, others in self._diagonals(most_m, most_n, last):
            if inner:
                here, fewer = slice(inner.start, inner.stop), slice(inner.start - 1, inner.stop - 1)
                a, b, d = (_values(part, inner, total) for part in parts)
                with np.errstate(divide="ignore"):
                    log_a, log_b, log_d = (np.log2(each.astype(float)) for each in (a, b, d))
                logs[here] = np.logaddexp2(logs[fewer] + log_a, logs[here] + log_b) - log_d
                # Neither term exceeds the sum, so with this margin every shift is to the right.
                margin, new = int(log_d.max()) + 3, _exponents(logs[here])
                wide = mantissas[inner.start - 1 : inner.stop] << margin
                left = wide[:-1] * a >> np.maximum(0, margin + new - exponents[fewer])
                right = wide[1:] * b >> np.maximum(0, margin + new - exponents[here])
                mantissas[here], exponents[here] = (left + right) // d, new
            for m in others:
                value = self._at_boundary(m, total - m)
                logs[m] = log2(int(value.p)) - log2(int(value.q)) if value else -np.inf
                exponents[m] = _exponents(logs[m])
                with working_precision(bits + 10):
                    mantissas[m] = int(mp.ldexp(real(value), bits - int(exponents[m])))
            yield mantissas, exponents

    def _row(self, n: int) -> list[RationalFunction]:
        if n not in self._rows:
            self._rows[n] = [RationalFunction.of(c.given(n=n)) for c in (self.left, self.right)]
        return self._rows[n]

    def _at_boundary(self, m: int, n: int) -> Number:
        """Return h for a star, up to the start's size, and where a hub has too few leaves."""
        size, growth = m + n + 2, self.growth
        if not m or not n:
            return self.stars[bool(n)].at(size) * self.star_factors[bool(n)].at(size)
        if size <= growth.model.start.size:
            return growth.weight(two_hubs(m, n)) / (factorial(m) * factorial(n))
        if (m, n) not in self._boundary:
            self._boundary[m, n] = sum(
                growth.step(_before(hub, m, n), [hub]) * self._at_boundary(*earlier)
                for hub, earlier in enumerate(((m - 1, n), (m, n - 1)))
            )
        return self._boundary[m, n]


def _before(hub: int, m: Any, n: Any) -> TwinGraph:
    """Return the graph in which this hub still lacks one of its leaves."""
    return TwinGraph([[1, 2], [0, 3], [0], [1]], [1, 1, m - (1 - hub), n - hub])


def _whole_multiples(left: RationalFunction, right: RationalFunction) -> list[RationalFunction]:
    """Return the integer polynomials a, b and d for which the two are a/d and b/d."""
    below = left.denominator * (right * left.denominator).denominator
    parts = [left * below, right * below, below]
    common = lcm(*(int(c.q) for part in parts for c in part.top.coeffs()))
    return [part * common for part in parts]


def _coefficients(polynomial: RationalFunction) -> list[tuple[int, int, int]]:
    """Put n = total − m, and return c, i and j for each term c m^i total^j."""
    m, total, r = polynomial.top.context().gens()
    terms = polynomial.top.compose(m, total - m, r).terms()
    return [(int(c), int(i), int(j)) for (i, j, _), c in terms]


def _values(terms: list[tuple[int, int, int]], ms: range, total: int) -> np.ndarray:
    """Evaluate |Σ c m^i total^j|, in machine words if it fits them."""
    by_power = [0] * (1 + max((i for _, i, _ in terms), default=0))
    for c, i, j in terms:
        by_power[i] += c * total**j
    fits = sum(abs(c) * total**power for power, c in enumerate(by_power)) < 2**63
    m = np.arange(ms.start, ms.stop, dtype=np.int64).astype(np.int64 if fits else object)
    return abs(np.polyval(np.array(by_power[::-1], m.dtype), m))


def _exponents(logs: np.ndarray) -> np.ndarray:
    return np.floor(np.maximum(logs, SMALLEST_EXPONENT)).astype(np.int64)


def _limit(values: dict[int, mpf]) -> Estimate:
    """Extrapolate the values at the largest sizes to infinity, as a polynomial in 1/size."""

    def through(count: int) -> mpf:
        sizes = sorted(values)[-count:]
        return mp.fsum(
            values[s] * mp.fprod(mp.mpf(s) / (s - t) for t in sizes if t != s) for s in sizes
        )

    *coarser, best = map(through, range(FITTED_POINTS - 2, FITTED_POINTS + 1))
    return Estimate(float(best), float(max(abs(best - each) for each in coarser)))
