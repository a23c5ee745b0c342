"""The value of a derived formula at one N, within the limits on time."""

from irnet.errors import TooLargeError, option
from irnet.formulas.algebra.decimals import Decimals
from irnet.formulas.algebra.rational import Number
from irnet.formulas.algebra.solving import Solution
from irnet.formulas.algebra.values import Rounded, decimal_value
from irnet.formulas.deriving.systems import System

MOST_STEPS_ROUNDED = 1000
MOST_EXACT_WORK = 2_000_000
MOST_SYMBOLIC_WORK = 2_000


class PointValues:
    """Evaluates a closed form term by term, and any other solution by its recurrences."""

    def __init__(self, system: System, solution: Solution, valid_from: int, symbolic: bool) -> None:
        self._system, self._solution, self._decimals = system, solution, Decimals(solution)
        self._valid_from, self._symbolic = valid_from, symbolic

    def exact(self, size: int) -> Number:
        """Return the exact value, unless it is too long."""
        if size < self._valid_from:
            return self._system.at(size)
        if not self._solution.is_rational and size > (largest := self.largest_exact()):
            advice = "give a number for r" if self._symbolic else f"{option('digits')} rounds it"
            raise TooLargeError(f"the exact value is too long past N = {largest:,}; {advice}")
        return (self._solution if self._solution.is_closed else self._system).at(size)

    def decimal(self, size: int, digits: int) -> Rounded:
        """Round the exact value at a small N, and use the expansion at a large one."""
        if size > self._valid_from + MOST_STEPS_ROUNDED and not self._solution.is_rational:
            try:
                return Rounded(self._decimals.at(size, digits), digits)
            except TooLargeError:
                if size > self.largest_exact():
                    raise
        stepped = size <= self._valid_from + MOST_STEPS_ROUNDED
        return decimal_value(self._system.at(size) if stepped else self.exact(size), digits)

    def largest_exact(self) -> int:
        """Return the last size within reach, by the sequences and the length of their steps."""
        closed = self._solution.is_closed
        sequences = self._solution.terms if closed else self._system.sequences
        count = max(1, len(sequences))  # The formula 0 has none.
        if self._symbolic:
            return self._valid_from + MOST_SYMBOLIC_WORK // count
        parts = (part for each in sequences for part in (each.ratio.top, each.ratio.bottom))
        bits = max((c.height_bits() for part in parts for c in part.coeffs()), default=0)
        degree = max((each.ratio.denominator.degree for each in sequences), default=0)
        work = max(2, count if closed else count * count // 2)
        work *= (1 + bits // 16) * max(1, degree * degree // 4)
        return self._valid_from + MOST_EXACT_WORK // work
