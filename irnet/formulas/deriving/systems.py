"""A system of recurrences, with what each of its sequences means."""

from dataclasses import dataclass, field
from typing import NamedTuple

import sympy
from flint import fmpq
from sympy import Expr

from irnet.formulas.algebra.expressions import SIZE, equation, expression_of
from irnet.formulas.algebra.rational import Number, plain
from irnet.formulas.algebra.sequences import Combination, Sequence, with_sources


class Unknown(NamedTuple):
    """A sequence's letter, and what it is for every N from `start`."""

    name: str
    meaning: str
    start: int


@dataclass(frozen=True)
class System:
    """The recurrences of a probability or of a moment.

    That quantity is `sequence`, at every N from `smallest` that `exceptions` does not list. Each
    sequence that feeds it is one of the `unknowns`, one of their `products`, or the constant 1.
    """

    sequence: Sequence
    unknowns: dict[Sequence, Unknown]
    smallest: int
    exceptions: dict[int, Number] = field(default_factory=dict)
    products: dict[Sequence, tuple[Sequence, Sequence]] = field(default_factory=dict)

    @property
    def sequences(self) -> list[Sequence]:
        """The sequences, each after those that feed it."""
        return with_sources([self.sequence])

    def at(self, size: int) -> Number:
        """Return the exact value, by stepping the recurrences."""
        if size < self.smallest:
            return fmpq(0)
        if size in self.exceptions:
            return plain(self.exceptions[size])
        return plain(self.sequence.far_at(size))

    def written(self, sequence: Sequence, size: Expr | int = SIZE) -> Expr:
        """Return the symbol of a sequence's value."""
        if sequence in self.unknowns:
            return sympy.Function(self.unknowns[sequence].name)(size)
        factors = self.products.get(sequence, ())
        return sympy.Mul(*(self.written(factor, size) for factor in factors))

    def written_sum(self, combination: Combination) -> Expr:
        """Write a combination of the sequences."""
        return sympy.Add(*(expression_of(c, times=self.written(s)) for s, c in combination.items()))

    def recurrence(self, sequence: Sequence) -> sympy.Eq:
        """Return one equation of the system."""
        return equation(self.written(sequence, SIZE + 1), self.written_sum(sequence.step))
