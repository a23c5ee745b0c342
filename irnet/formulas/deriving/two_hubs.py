"""The result of deriving the two-hub family, with both numbers of leaves symbolic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from mpmath import mpf

from irnet.errors import InputError, TooLargeError, option
from irnet.families import LARGEST_INDEX, Family, parse_family
from irnet.formulas.algebra import values
from irnet.formulas.algebra.expressions import LEAF_COUNT, SIZE, equation, expression_of
from irnet.formulas.algebra.printing import formula_of, text_of
from irnet.formulas.algebra.values import Exact, Rounded, for_people, for_programs
from irnet.formulas.deriving.derivation import Derivation
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.hub_recurrence import Estimate, HubRecurrence, Scaling, two_hubs
from irnet.formulas.deriving.proofs.documents import (
    Equation,
    Proof,
    ProvedResult,
    Sentence,
    Step,
    say,
)
from irnet.formulas.deriving.proving import COMPARED_SIZES, proved_family, require_agreement
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.results.report import Kind, Report, Table
from irnet.support.numbers import whole_number
from irnet.support.rounding import to_error

LARGEST_EXACT = 400
LARGEST_SYMBOLIC = 40
LARGEST_DECIMAL = 2000

_M = sympy.Symbol("m")
_H = sympy.Function("h")


@dataclass(frozen=True, repr=False)
class TwoHubs(ProvedResult):
    """Two joined hubs with m and n leaves. ``irnet.derive("two-hub")`` makes one.

    No solution in both m and n is known, so `expression` is None. The family ``two-hub:B`` is the
    solution at a fixed n.
    """

    model: Model
    system: HubRecurrence
    at: tuple[int, int] | None = None
    digits: int | None = None
    shows_proof: bool = False

    expression = None

    @property
    def valid_from(self) -> int:
        """The size m + n + 2 from which the recurrence holds."""
        return max(4, self.model.start.size + 1)

    @cached_property
    def recurrence(self) -> sympy.Eq:
        """The recurrence of h, which is the class probability away from m = n and the boundary."""
        n = LEAF_COUNT
        left, right = (expression_of(each, _M) for each in (self.system.left, self.system.right))
        return equation(_H(_M, n), left * _H(_M - 1, n) + right * _H(_M, n - 1))

    @cached_property
    def boundary(self) -> list[sympy.Eq]:
        """h(m, 0) and h(0, n), from the two stars."""
        sides = [(_H(_M, 0), _M), (_H(0, LEAF_COUNT), LEAF_COUNT)]
        equations = []
        for hub, (name, leaves) in enumerate(sides):
            star = proved_family(parse_family(f"0-1@{hub}"), self.system.growth)
            whole = star.expression * expression_of(self.system.star_factors[hub])
            equations.append(equation(name, whole.subs(SIZE, leaves + 2)))
        return equations

    @cached_property
    def proof(self) -> Proof:
        """The steps from the rule to the recurrence."""
        m, n, weight = _M, LEAF_COUNT, sympy.Function("Q")
        left, right = (expression_of(each, m) for each in (self.system.left, self.system.right))
        ways = [[m, left, weight(m - 1, n)], [n, right, weight(m, n - 1)]]
        orders = sympy.factorial(m) * sympy.factorial(n)
        doubled = "" if self.model.directed else ", and twice as many if the hubs are equal"
        last_node: list[Sentence | Equation] = [
            say(
                "Let {} be the probability of the graph times the number of its automorphisms. The "
                "last node is one of the {} leaves of the first hub, which a newcomer joins with "
                "probability {}, or one of the {} of the second, with probability {}. So",
                *(weight(m, n), m, left, n, right),
            ),
            Equation([[weight(m, n)]], ways),
        ]
        symmetry = say(
            f"With a leaf on each hub there are {{}} automorphisms{doubled}. Putting {{}} gives "
            "the claim. A hub without leaves makes a star, whose own derivation gives",
            orders,
            Equation.of(_H(m, n), weight(m, n) / orders),
        )
        steps = [
            Step("Claim", [say(f"For {self._range},"), Equation.of(*self.recurrence.args)]),
            Step("1. The last node", last_node),
            Step("2. Symmetry", [symmetry, *(Equation.of(*each.args) for each in self.boundary)]),
        ]
        return Proof(self._title, steps)

    @cached_property
    def scaling(self) -> Scaling | None:
        """The limit of large hubs. It is a power law only for isotropic redirection at r = 1."""
        if self.model.rule.kind != "isotropic" or self.model.redirect != 1:
            return None
        return self.system.scaling()

    @property
    def asymptotic(self) -> sympy.Expr | None:
        """H(m, m) at large m, with an extrapolated coefficient."""
        if self.scaling is None:
            return None
        return sympy.Float(self.scaling.diagonal.value, 10) / _M**self.scaling.power

    @cached_property
    def value(self) -> Exact | mpf | None:
        """H `at` one pair of sizes: exact, or a decimal if `digits` were asked for."""
        if self.at is None:
            return None
        return self.decimal(*self.at, self.digits) if self.digits else self.exact(*self.at)

    def exact(self, m: int, n: int) -> Exact:
        """Return the exact class probability H(m, n).

        Parameters
        ----------
        m, n
            The leaves of each hub. In a directed model the root has m.

        Returns
        -------
        Fraction, or a SymPy expression in r

        Examples
        --------
        >>> import irnet
        >>> irnet.derive("two-hub").exact(1, 2)
        Fraction(5, 12)
        """
        m, n = self._checked(m, n)
        largest = LARGEST_SYMBOLIC if self.model.symbolic else LARGEST_EXACT
        if max(m, n) <= largest:
            return values.exact_value(self.system.probability(m, n))
        hint = (
            "give a number for r" if self.model.symbolic else f"{option('digits')} gives a decimal"
        )
        return self._with_small_hub(m, n, f"{largest} leaves each; {hint}").exact(m + n + 2)

    def decimal(self, m: int, n: int, digits: int = values.DEFAULT_DIGITS) -> mpf:
        """Return H(m, n) as a decimal.

        Parameters
        ----------
        m, n
            As for `exact`.
        digits
            The significant digits, up to 1,000.

        Returns
        -------
        mpmath.mpf
            It prints with those digits.

        Examples
        --------
        >>> import irnet
        >>> irnet.derive("two-hub").decimal(1, 2, digits=4)
        0.4167
        """
        (m, n), digits = self._checked(m, n), values.read_digits(digits, self.model)
        if m and n and max(m, n) <= LARGEST_DECIMAL:
            return Rounded(self.system.probability(m, n, bits=int(3.33 * digits) + 40), digits)
        return self._with_small_hub(m, n, f"{LARGEST_DECIMAL} leaves each").decimal(
            m + n + 2, digits
        )

    def report(self) -> Report:
        facts: list[tuple[str, object]] = []
        if self.at is not None:
            facts.append((f"H{self.at}", for_people(self.value)))
        facts.append(("recurrence", formula_of(self.recurrence)))
        facts += [("boundary", formula_of(each)) for each in self.boundary]
        facts.append(("holds for", self._range))
        halved = "" if self.model.directed else ", halved at m = n"
        facts.append(("probability", f"H(m, n) = h(m, n) for m, n ≥ 1{halved}"))
        tables = []
        if self.scaling is not None:
            power = self.scaling.power
            value, error = _rounded(self.scaling.diagonal)
            facts.append(("large hubs", f"H(m, m) ≈ ({value} ± {error})/m^{power}, extrapolated"))
            rows = [(x, *_rounded(each)) for x, each in self.scaling.function.items()]
            title = f"h ≈ F(x)/(m + n)^{power} with x = m/(m + n), and F(1 − x) = F(x)"
            tables.append(Table.of(dict.fromkeys(("x", "F(x)", "error"), Kind.NUMBER), rows, title))
        notes = ["The family two-hub:B gives the solution at n = B."]
        return Report(self._title, facts, tables, notes)

    def fields(self) -> dict[str, Any]:
        record = {
            "family": "two-hub",
            "model": self.model,
            "expression": None,
            "recurrence": text_of(self.recurrence),
            "boundary": list(map(text_of, self.boundary)),
            "valid_from": self.valid_from,
            "asymptotic": for_programs(self.asymptotic),
        }
        if self.scaling is not None:
            record["diagonal"] = self.scaling.diagonal._asdict()
            record["scaling"] = [{"x": x, **f._asdict()} for x, f in self.scaling.function.items()]
        if self.at is not None:
            record |= {"at": self.at, "value": for_programs(self.value)}
        return record

    def _checked(self, m: object, n: object) -> tuple[int, int]:
        m, n = (whole_number(each, "a number of leaves") for each in (m, n))
        self.model.checked_size(m + n + 2)
        return m, n

    def _with_small_hub(self, m: int, n: int, limit: str) -> Derivation:
        """Return the solution at the smaller count, which reaches any size of the other hub."""
        if min(m, n) > LARGEST_INDEX:
            raise TooLargeError(f"two hubs of over {LARGEST_INDEX} leaves may have up to {limit}")
        family = parse_family(f"two-hub:{min(m, n)}")
        if m < n and self.model.directed:
            leaves = ((0, 2 + leaf) for leaf in range(m))
            family = Family(f"two-hub at m = {m}", Shape.of([(0, 1), *leaves]), (1,))
        return proved_family(family, self.system.growth)

    @property
    def _title(self) -> str:
        return f"Probability of two hubs with m and n leaves under {self.model}"

    @property
    def _range(self) -> str:
        return f"m, n ≥ {self.system.fewest} and m + n + 2 ≥ {self.valid_from}"


def derive_two_hubs(growth: Growth) -> TwoHubs:
    """Derive the recurrence, and compare its first values with brute force."""
    growth.require_fixed_links()
    result = TwoHubs(growth.model, HubRecurrence(growth))
    least = max(2 * result.system.fewest, result.valid_from - 2)
    for total in range(least, least + COMPARED_SIZES):
        m, n = total // 2, total - total // 2
        direct = growth.probability(two_hubs(m, n))
        require_agreement("two-hub", total + 2, result.system.probability(m, n), direct)
    return result


def read_leaves(at: object) -> tuple[int, int]:
    """Read ``M,N``."""
    parts = at if isinstance(at, tuple | list) else str(at).split(",")
    if len(parts) != 2:
        raise InputError(
            f"for two-hub, {option('at')} takes two numbers of leaves, such as 3,2, not {at}"
        )
    m, n = (whole_number(each, "a number of leaves") for each in parts)
    return m, n


def _rounded(estimate: Estimate) -> tuple[str, str]:
    return to_error(*estimate), f"{estimate.error:.2g}"
