"""Splits a family with one defect by the size at which the defect was made.

The part born at K is the probability of the histories that are a perfect star or book for the
last time at K nodes. The parts for all K add up to the class probability.
"""

import sympy
from flint import fmpq

from irnet.errors import InputError, TooLargeError, option
from irnet.families import Family, parse_family
from irnet.formulas.algebra.expressions import Writer, product_of, summation_index
from irnet.formulas.algebra.sequences import Sequence
from irnet.formulas.algebra.solving import solve
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.skeletons import Skeleton
from irnet.formulas.deriving.systems import System

LATEST_BIRTH = 10_000
LATEST_SYMBOLIC_BIRTH = 300

BIRTH = summation_index(1)


class Births:
    """The parts of one family."""

    def __init__(self, family: Family, system: System, growth: Growth) -> None:
        self._system, self._whole = system, system.sequence
        if family.skeleton is None or len(system.sequences) != 2:
            raise InputError(
                f"{option('born')} needs a family that grows with one defect, and {family} does not"
            )
        skeleton = Skeleton.of(family, growth.model.directed)
        perfect = parse_family("book", links=family.links)
        size = max(skeleton.shape.size, growth.model.start.size)
        while growth.key(skeleton.padded(size)) == growth.key(perfect.shape(size)):
            size += 1
        self.earliest = size - 1
        self._latest = size + LATEST_SYMBOLIC_BIRTH if growth.model.symbolic else LATEST_BIRTH
        ratio = self._whole.ratio
        if not ratio or max(self._whole.base, ratio.past_roots) > size:
            raise InputError(
                f"{option('born')} needs one formula for the growth of {family} at every size, "
                f"and {growth.model} has none"
            )

    def at(self, born: int) -> System:
        """Return the recurrence of the part born at one size."""
        if born < self.earliest:
            raise InputError(f"the defect is born at {self.earliest} nodes or more, not at {born}")
        if born > self._latest:
            raise TooLargeError(
                f"{option('born')} must be at most {self._latest:,}, or the letter k"
            )
        whole = self._whole
        if born == self.earliest:
            # Where the first member is itself perfect, it can take the defect in further ways.
            first = whole.at(born + 1)
        else:
            first = sum(c.at(born) * clean.far_at(born) for clean, c in whole.sources.items())
        part = Sequence(whole.ratio, {}, born + 1, first)
        exceptions = {
            size: value * part.at(size) / whole.at(size)
            for size, value in self._system.exceptions.items()
            if size > born and value
        }
        unknown = self._system.unknowns[whole]._replace(start=max([born, *exceptions]) + 1)
        return System(part, {part: unknown}, born + 1, exceptions)

    def in_general(self) -> tuple[System, sympy.Expr]:
        """Return the part born at the symbol k, as a recurrence in N times a function of k."""
        whole, base = self._whole, self.earliest + 1
        ((clean, coefficient),) = whole.sources.items()
        fed = {t: c * coefficient for t, c in solve(clean)[clean].combination.items()}
        later = sympy.Mul(*product_of(whole.ratio, base, BIRTH + 1))
        amplitude = sympy.factor_terms(Writer(fed, 0).combination(fed, depth=1, over=later))
        part = Sequence(whole.ratio, {}, base, fmpq(1))
        smallest = max([self.earliest, *self._system.exceptions]) + 1
        return System(part, {part: self._system.unknowns[whole]}, smallest), amplitude
