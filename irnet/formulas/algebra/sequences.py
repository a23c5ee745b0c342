"""Sequences given by triangular systems of first-order recurrences, and their exact values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq, fmpq_mat

from irnet.formulas.algebra.long_products import product
from irnet.formulas.algebra.rational import ONE, N, Number, RationalFunction, plain
from irnet.support.progress import track

MOST_SINGLE_STEPS = 300
STEPS_IN_A_BATCH = 1 << 14


Combination = dict["Sequence", RationalFunction]
"""A sum of sequences, each with a rational function of N as its coefficient."""


@dataclass(eq=False)
class Sequence:
    """The y with y(N+1) = ratio(N) y(N) + Σ c(N) source(N) for N ≥ base, and y(base) = first.

    With no sources it is a hypergeometric term, and otherwise such a term times a sum.

    >>> Sequence(N / (N + 1), {}, base=1, first=fmpq(1)).at(10)
    1/10
    """

    ratio: RationalFunction
    sources: Combination
    base: int
    first: Number
    _later: list[Number] = field(default_factory=list, repr=False)

    def at(self, size: int) -> Number:
        """Return one value, and remember every value up to it."""
        if size < self.base:
            raise IndexError(f"the sequence starts at {self.base}, after {size}")
        if self.is_constant:
            return self.first
        value = self._later[-1] if self._later else self.first
        for step in range(self.base + len(self._later), size):
            value = self.ratio.at(step) * value + value_of(self.sources, step)
            self._later.append(value)
        return self._later[size - self.base - 1] if size > self.base else self.first

    def far_at(self, size: int) -> Number:
        """Return one value at a large N, by a product tree of the system's matrices."""
        system = with_sources([self])
        start = max(sequence.base for sequence in system)
        near = size <= start + len(self._later) + MOST_SINGLE_STEPS
        if near or self.is_constant or any(each.involves_redirect for each in system):
            return self.at(size)
        if not self.sources:
            return self.first * product(self.ratio, self.base, size)
        place = {sequence: index for index, sequence in enumerate(system)}
        entries = [
            (place[sequence], place[source], coefficient)
            for sequence in system
            for source, coefficient in sequence.step.items()
        ]

        def steps(low: int, high: int) -> fmpq_mat:
            if high - low > 1:
                middle = (low + high) // 2
                return steps(middle, high) * steps(low, middle)
            matrix = fmpq_mat(len(system), len(system))
            for row, column, coefficient in entries:
                matrix[row, column] = coefficient.at(low)
            return matrix

        values = fmpq_mat([[sequence.at(start)] for sequence in system])
        # Wide matrices of long numbers cost more than they save.
        batch = max(16, STEPS_IN_A_BATCH // len(system) ** 2)
        with track("Exact value", size - start) as advance:
            for low in range(start, size, batch):
                values = steps(low, min(size, low + batch)) * values
                advance(batch)
        return values[place[self], 0]

    @cached_property
    def is_constant(self) -> bool:
        """Whether every value is the first."""
        return not self.sources and self.ratio == 1

    @property
    def is_closed(self) -> bool:
        """Whether this can be written without a sum."""
        return not self.sources

    @property
    def step(self) -> Combination:
        """The value at N + 1, as a combination of values at N."""
        return {self: self.ratio, **self.sources}

    @property
    def involves_redirect(self) -> bool:
        """Whether the symbol r occurs in this sequence's own equation."""
        parts = (self.ratio, RationalFunction.of(self.first), *self.sources.values())
        return any(part.involves("r") for part in parts)


class HarmonicSum(Sequence):
    """The sum of inner(k) / (k - root)^order over base ≤ k < N.

    `inner` is another such sum, or is 1, and then this is a difference of harmonic numbers.
    """

    def __init__(self, inner: Sequence, order: int, root: int, base: int) -> None:
        super().__init__(ONE, {inner: (N - root) ** -order}, base, fmpq(0))
        self.inner, self.order, self.root = inner, order, root

    @property
    def is_closed(self) -> bool:
        return self.inner.is_constant


class Products:
    """Makes the product of two sequences, which obeys the product of their recurrences."""

    def __init__(self) -> None:
        self.factors: dict[Sequence, tuple[Sequence, Sequence]] = {}
        self._known: dict[frozenset[Sequence], Sequence] = {}

    def of(self, left: Sequence, right: Sequence) -> Sequence:
        """Return the same sequence whenever it is asked for, in either order."""
        for one, other in ((left, right), (right, left)):
            if one.is_constant and one.first == 1:
                return other
        if (pair := frozenset((left, right))) not in self._known:
            sources = self.expanded(left.sources, right.step)
            add_to(sources, self.expanded({left: left.ratio}, right.sources))
            base = max(left.base, right.base)
            first = plain(left.at(base) * right.at(base))
            self._known[pair] = Sequence(left.ratio * right.ratio, sources, base, first)
            self.factors[self._known[pair]] = left, right
        return self._known[pair]

    def expanded(self, left: Combination, right: Combination) -> Combination:
        """Multiply two combinations out."""
        total: Combination = {}
        for one, coefficient in left.items():
            for other, its_coefficient in right.items():
                add_to(total, {self.of(one, other): coefficient * its_coefficient})
        return total


def constant_one() -> Sequence:
    """Return the sequence that a rational function is a multiple of."""
    return Sequence(ONE, {}, 0, fmpq(1))


def value_of(combination: Combination, size: int) -> Number:
    """Evaluate a combination exactly."""
    return sum((c.at(size) * sequence.at(size) for sequence, c in combination.items()), fmpq(0))


def add_to[Key](
    total: dict[Key, RationalFunction],
    part: Mapping[Key, RationalFunction],
    factor: RationalFunction = ONE,
) -> None:
    """Add a multiple of one linear combination to another, and drop what cancels."""
    for key, coefficient in part.items():
        total[key] = total.get(key, 0) + factor * coefficient
        if not total[key]:
            del total[key]


def shifted(combination: Combination) -> Combination:
    """Write a combination's value at N + 1 in the values at N."""
    total: Combination = {}
    for sequence, coefficient in combination.items():
        add_to(total, sequence.step, coefficient.shift(1))
    return total


def defined_from(combination: Combination) -> int:
    """Return the least N from which a combination can be evaluated."""
    return max((max(each.base, c.past_poles) for each, c in combination.items()), default=0)


def with_sources(sequences: Iterable[Sequence]) -> list[Sequence]:
    """List sequences and all that they depend on, each after its sources."""
    ordered: dict[Sequence, None] = {}

    def visit(sequence: Sequence) -> None:
        if sequence not in ordered:
            for source in sequence.sources:
                visit(source)
            ordered[sequence] = None

    for sequence in sequences:
        visit(sequence)
    return list(ordered)
