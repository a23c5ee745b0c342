"""The result of deriving a family that has one member of each size, or a moment."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import sympy
from mpmath import mpf

from irnet.errors import InputError, TooLargeError, option
from irnet.families import Family
from irnet.formulas.algebra import values
from irnet.formulas.algebra.asymptotics import Asymptotic, expand
from irnet.formulas.algebra.expressions import SIZE, R, Writer, cancelled, equation, expression_of
from irnet.formulas.algebra.printing import formula_of, subscripted, text_of
from irnet.formulas.algebra.sequences import Sequence
from irnet.formulas.algebra.solving import Solution
from irnet.formulas.algebra.values import Exact, for_people, for_programs
from irnet.formulas.deriving.births import BIRTH
from irnet.formulas.deriving.moments import Moment, MomentSystem
from irnet.formulas.deriving.point_values import PointValues
from irnet.formulas.deriving.proofs.documents import Proof, ProvedResult, say
from irnet.formulas.deriving.proofs.steps import proof_steps
from irnet.formulas.deriving.systems import System
from irnet.model import Model
from irnet.results.report import Kind, Report, Table

# Past this many sums in all, each is named and defined apart.
MOST_SUMS_INLINED = 100

LARGEST_SIZE_DIGITS = 100


@dataclass(frozen=True, repr=False)
class Derivation(ProvedResult):
    """A probability or a moment, derived from the growth rule and proved. `derive` makes one.

    Formulas are SymPy expressions in ``Symbol("N")``, and ``Symbol("r")`` if r is a symbol.

    Attributes
    ----------
    family
        The family, or the moment.
    compared
        The sizes at which the result was compared with brute force.
    """

    family: Family | Moment
    model: Model
    system: System
    solutions: dict[Sequence, Solution]
    terms: int = 3
    at: int | None = None
    digits: int | None = None
    born: int | Literal["k"] | None = None
    amplitude: sympy.Expr = sympy.S.One
    compared: range = range(0)
    shows_proof: bool = False

    @property
    def name(self) -> str:
        """What was derived."""
        return f"{self.family}" + ("" if self.born is None else f" born at {self.born} nodes")

    @property
    def solution(self) -> Solution:
        """The solution of the system's own sequence."""
        return self.solutions[self.system.sequence]

    @cached_property
    def expression(self) -> sympy.Expr:
        """The formula for N ≥ `valid_from`. A very long one refers to `definitions`."""
        return self._written_by(self._writer)

    @property
    def definitions(self) -> list[sympy.Eq]:
        """The sums U1, U2, ... that `expression` names, if any."""
        return self._writer.definitions()

    @property
    def closed(self) -> bool:
        """Whether `expression` is free of sums."""
        return self.solution.is_closed

    @property
    def valid_from(self) -> int:
        """The size from which `expression` holds."""
        after_exceptions = (size + 1 for size in self.system.exceptions)
        return max(self.solution.base, self.system.smallest, *after_exceptions)

    @property
    def small_values(self) -> dict[int, Exact]:
        """The value at each size below `valid_from`."""
        sizes = range(self.system.smallest, self.valid_from)
        return {size: values.exact_value(self.system.at(size)) for size in sizes}

    @property
    def recurrence(self) -> sympy.Eq:
        """The recurrence of the probability P, the mean M or the variance V."""
        return self.system.recurrence(self.system.sequence)

    @cached_property
    def equations(self) -> list[tuple[str, sympy.Eq, sympy.Eq]]:
        """That recurrence and those that feed it, each with its meaning and its starting value."""
        system, rows = self.system, []
        for each in filter(system.unknowns.__contains__, reversed(system.sequences)):
            unknown = system.unknowns[each]
            start = equation(
                system.written(each, unknown.start), expression_of(each.at(unknown.start))
            )
            if self.born == "k":
                start = equation(
                    system.written(each, BIRTH + 1), self.expression.subs(SIZE, BIRTH + 1)
                )
            rows.append((unknown.meaning, system.recurrence(each), start))
        return rows

    @property
    def asymptotic(self) -> sympy.Expr:
        """The first `terms` terms at large N. `expansion` defines any constants C1, C2, ..."""
        return self.expansion.expression

    @cached_property
    def expansion(self) -> Asymptotic:
        """The large-N expansion term by term, with its constants."""
        digits = None if self.model.symbolic else self.digits or values.DEFAULT_DIGITS
        found = expand(self.solution, self.terms, digits, self._writer)
        number, of_birth = self.amplitude.as_independent(BIRTH, as_Add=False)
        terms = tuple(number * term for term in found.terms)
        return Asymptotic(cancelled(of_birth * found.scale), terms, found.constants)

    @cached_property
    def value(self) -> Exact | mpf | None:
        """The value `at` one size: exact, or a decimal if `digits` were asked for."""
        if self.at is None:
            return None
        return self.decimal(self.at, self.digits) if self.digits else self.exact(self.at)

    @cached_property
    def proof(self) -> Proof:
        """The steps from the rule to the formula, to be checked by hand."""
        if self.born is not None:
            raise InputError(f"the proof is for the whole family: leave out {option('born')}")
        steps = proof_steps(self.system, self.solutions, self.valid_from, self.compared)
        if self.at is not None:
            value = sympy.Float(str(self.value), self.digits) if self.digits else self.value
            steps[0].lines.append(say("At {} nodes, the value is {}.", self.at, value))
        return Proof(title_of(self.name, self.family, self.model), steps)

    def exact(self, size: int) -> Exact:
        """Return the exact value at one size.

        Parameters
        ----------
        size
            The number of nodes.

        Returns
        -------
        Fraction, or a SymPy expression in r

        Examples
        --------
        >>> import irnet
        >>> irnet.derive("one-defect").exact(6)
        Fraction(37, 120)
        """
        return values.exact_value(self.point_values.exact(self._checked(size)))

    def decimal(self, size: int, digits: int = values.DEFAULT_DIGITS) -> mpf:
        """Return the value at one size as a decimal.

        Parameters
        ----------
        size
            The number of nodes, up to 1e100.
        digits
            The significant digits, up to 1,000.

        Returns
        -------
        mpmath.mpf
            It prints with those digits.

        Examples
        --------
        >>> import irnet
        >>> irnet.derive("one-defect").decimal(10**12, digits=25)
        1.333333333334666668171174e-12
        """
        digits = values.read_digits(digits, self.model)
        return self.point_values.decimal(self._checked(size), digits)

    def report(self) -> Report:
        rows = [(name, formula_of(step), formula_of(first)) for name, step, first in self.equations]
        subject = "family" if isinstance(self.family, Family) else "quantity"
        columns = {subject: Kind.TEXT, "recurrence": Kind.FORMULA, "start": Kind.FORMULA}
        return Report(
            title_of(self.name, self.family, self.model),
            list(self._facts()),
            [Table.of(columns, rows, "From the growth rule")],
            list(self._notes()),
        )

    def fields(self) -> dict[str, Any]:
        """Return the JSON fields, with every formula as text that SymPy reads."""
        record = {
            "family": str(self.family),
            "model": self.model,
            "born": self.born,
            "expression": text_of(self.expression),
            "closed": self.closed,
            "definitions": list(map(text_of, self.definitions)),
            "valid_from": self.valid_from,
            "small_values": {n: for_programs(value) for n, value in self.small_values.items()},
            "recurrence": text_of(self.recurrence),
            "system": [
                {"family": name, "recurrence": text_of(step), "start": text_of(start)}
                for name, step, start in self.equations
            ],
            "asymptotic": self.expansion.text,
            "constants": [
                {"name": str(name), "definition": text_of(sum_), "value": for_programs(value)}
                for name, sum_, value in self.expansion.constants
            ],
        }
        if self.at is not None:
            record |= {"at": self.at, "value": for_programs(self.value)}
        return record

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the caches, which hold functions."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _written_by(self, writer: Writer) -> sympy.Expr:
        return writer.combination(self.solution.combination, over=1 / self.amplitude)

    def _facts(self) -> Iterator[tuple[str, object]]:
        if self.at is not None:
            yield f"at N = {self.at}", for_people(self.value)
        writer = Writer(self.solution.combination, most_sums=1)
        solution = equation(self.system.written(self.system.sequence), self._written_by(writer))
        yield "closed form" if self.closed else "explicit sum", formula_of(solution)
        yield from (("where", formula_of(each)) for each in writer.definitions())
        yield "proved for", f"N ≥ {self.valid_from}" + (" and N > k" if self.born == "k" else "")
        for size, value in self.small_values.items():
            yield f"but at N = {size}", for_people(value)
        yield "large N", self.expansion.formula
        for name, definition, digits in self.expansion.constants:
            if digits is not None:
                yield f"{subscripted(name.name)} ≈", for_people(digits)
            # A definition that names sums of its own is too long to read. JSON has it.
            if not writer.definitions():
                yield f"{subscripted(name.name)} =", formula_of(definition)

    def _notes(self) -> Iterator[str]:
        if isinstance(self.system, MomentSystem):
            yield self.system.legend
        elif not self.solution.combination:
            yield f"This model never grows the graph from N = {self.valid_from} on."
        if not self.closed:
            yield "Gosper's algorithm finds no closed form, so the solution is left as a sum."
        if self.born is None:
            yield "The solution satisfies each recurrence, and matches brute force at small N."
        else:
            yield "Born at k means perfect for the last time at k nodes. The parts add up to P."
        if self.born == "k":
            yield f"The earliest k may count more than once: give {option('born')} its number."
        if self.model.symbolic and self.asymptotic.has(R):
            yield "The expansion at large N is for 0 < r < 1."
        if any(c.denominator.involves("r") for c in self.solution.combination.values()):
            yield "At a value of r that makes a denominator vanish, take the limit."

    def _checked(self, size: object) -> int:
        if self.born == "k":
            raise InputError(f"a value needs a number for {option('born')}, not the letter k")
        size = self.model.checked_size(size)
        if size < self.system.smallest:
            raise InputError(
                f"{self.name} needs at least {self.system.smallest} nodes, and N is {size}"
            )
        if size > 10**LARGEST_SIZE_DIGITS:
            raise TooLargeError(f"the size N must be at most 1e{LARGEST_SIZE_DIGITS}")
        return size

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.solution.combination, MOST_SUMS_INLINED)

    @cached_property
    def point_values(self) -> PointValues:
        """What evaluates the formula, in the algebra's own numbers."""
        return PointValues(self.system, self.solution, self.valid_from, self.model.symbolic)


def title_of(name: str, subject: Family | Moment, model: Model) -> str:
    """Say what a formula gives."""
    if isinstance(subject, Moment):
        return f"{subject.statistic.capitalize()} of {subject.observable} under {model}"
    return f"Probability of {name} under {model}"
