"""`check`: proves or refutes a user's formula for a probability or a moment."""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

import sympy
from flint import arb, fmpq

from irnet.errors import InputError, TooLargeError
from irnet.families import Family
from irnet.formulas.algebra.expressions import R, expression_of
from irnet.formulas.algebra.precision import working_precision
from irnet.formulas.algebra.printing import text_of
from irnet.formulas.algebra.rational import Number, RationalFunction
from irnet.formulas.algebra.values import exact_value
from irnet.formulas.checking.evaluation import (
    Evaluator,
    ExhaustedError,
    NeedsNumberError,
    UndefinedError,
    as_rational,
)
from irnet.formulas.checking.identities import LATEST_REGULAR, compare
from irnet.formulas.checking.intervals import UndecidedError, ball_of, enclosures, spelled
from irnet.formulas.checking.parsing import parse
from irnet.formulas.checking.trees import LOOPS, Node
from irnet.formulas.checking.verdicts import COMPARED_DIGITS, Check, Counterexample
from irnet.formulas.deriving.derivation import Derivation
from irnet.formulas.deriving.derive import derive
from irnet.formulas.deriving.moments import Moment
from irnet.model import Model
from irnet.support.numbers import whole_number

USUAL_SPAN = 200
SYMBOLIC_SPAN = 30
FAR_SIZES = (10**49, 10**49 + 1, 10**99, 10**99 + 1)

# A formula that is not rational in r is compared at these r. It must be defined at the first
# kind. At the second it may hold only as a limit.
PLAIN_REDIRECTS = [Fraction(k, 1009) for k in (*range(59, 1009, 100), 1, 1008)]
SPECIAL_REDIRECTS = [Fraction(k, 12) for k in range(13)]


def check(
    family: str | Family | Moment,
    expression: str | sympy.Expr,
    *,
    model: Model | None = None,
    first: int | str | None = None,
    last: int | str | None = None,
) -> Check:
    r"""Prove or refute a formula for a family's class probability, a mean or a variance.

    Parameters
    ----------
    family, model
        As for `derive`.
    expression
        A formula in N, and in r if the model keeps it a symbol: plain text, LaTeX or SymPy's. It
        is never run as Python.
    first
        The size at which the claim starts; by default, where the derived solution does.
    last
        How far to compare values when there is no proof.

    Returns
    -------
    Check
        The verdict, and for a wrong formula its smallest counterexample.

    Examples
    --------
    >>> check("path", r"\frac{2}{(N-1)!}").verdict
    'proved'
    >>> wrong = check("one-defect", "4/(3N)")
    >>> wrong.counterexample.n, wrong.asymptotically_right
    (5, True)
    """
    text = (text_of(expression) if isinstance(expression, sympy.Expr) else str(expression)).strip()
    formula = parse(text, symbolic=model is not None and model.symbolic)
    derived = derive(family, model=model, terms=1)
    if not isinstance(derived, Derivation):
        raise InputError("check needs one graph of each size: fix one hub, as in two-hub:2")
    start = _size(
        derived.valid_from if first is None else first, "the first size", derived.system.smallest
    )
    result = partial(Check, derived.family, derived.model, text, first=start)
    identical, regular = compare(formula, derived.solution) or (None, 0)
    if identical:
        end = max(start, regular, derived.valid_from)
    else:
        end = (
            _horizon(formula, start, derived.model)
            if last is None
            else _size(last, "the last size", start)
        )
        # A difference that is known not to vanish shows soon after the last zero or pole.
        end = end if identical is None else max(end, regular + USUAL_SPAN)
    if end > (reach := derived.point_values.largest_exact()):
        if start > reach:
            raise TooLargeError(f"the exact values of {derived.name} reach only N = {reach:,} here")
        identical, end = None, reach
    comparer = _Comparer(formula, derived.model.symbolic)
    for size in range(start, end + 1):
        try:
            found = comparer.difference(size, derived.system.at(size))
        except (ExhaustedError, UndecidedError) as reason:
            if size == start:
                raise _refusal(reason, size) from None
            identical, end = None, size - 1
            break
        if found:
            far = True if identical else _is_asymptotic(formula, derived)
            wrong, redirects = found
            return result(
                "refuted", counterexample=wrong, asymptotically_right=far, redirects=redirects
            )
    if identical and comparer.exactly and not comparer.redirects:
        return result("proved")
    redirects = tuple(sorted(comparer.redirects))
    return result("checked", last=end, exact_comparison=comparer.exactly, redirects=redirects)


def _size(value: object, what: str, least: int) -> int:
    size = whole_number(value, what, least=least)
    if size > LATEST_REGULAR:
        raise TooLargeError(f"{what} of a claim must be at most {LATEST_REGULAR}, not {size}")
    return size


def _refusal(reason: Exception, size: int) -> InputError:
    if isinstance(reason, ExhaustedError):
        return TooLargeError(f"the expression takes {reason} at N = {size}")
    return InputError(f"the expression is undecided at N = {size}: no precision tells {reason}")


def _horizon(formula: Node, start: int, model: Model) -> int:
    """Return how far to compare: past any size that the formula itself mentions."""
    if model.symbolic:
        return start + SYMBOLIC_SPAN
    numbers = (int(node.value or 0) for node in formula.walk() if node.operation == "number")
    return max([start + USUAL_SPAN, *(n + 10 for n in numbers if n <= LATEST_REGULAR)])


class _Difference(NamedTuple):
    """A counterexample, and its r if it holds at only one."""

    counterexample: Counterexample
    redirects: tuple[Fraction, ...] = ()


class _Comparer:
    """Compares a formula with exact values, and keeps how far short of exactly it fell."""

    def __init__(self, formula: Node, symbolic: bool) -> None:
        self._formula, self._symbolic, self._evaluator = formula, symbolic, Evaluator()
        self.exactly, self.redirects = True, set[Fraction]()

    def difference(self, size: int, exact: Number) -> _Difference | None:
        """Return a difference at one size that is certain, if there is one."""
        try:
            found = self._at(size, exact, R)
            return found and _Difference(found)
        except NeedsNumberError:
            pass
        for r in (*PLAIN_REDIRECTS, *SPECIAL_REDIRECTS):
            try:
                there = RationalFunction.of(exact).given(r=fmpq(r.numerator, r.denominator))
                found = self._at(size, there, sympy.Rational(r))
            except ZeroDivisionError, UndecidedError:
                if r in PLAIN_REDIRECTS:
                    raise
                continue
            if found is None:
                self.redirects.add(r)
            elif found.claimed is not None or r in PLAIN_REDIRECTS:
                return _Difference(found, (r,))
        return None

    def _at(self, size: int, exact: Number, redirect: sympy.Expr) -> Counterexample | None:
        wrong = partial(Counterexample, size, exact_value(exact))
        try:
            claimed = self._evaluator.at(self._formula, size, redirect)
        except UndefinedError:
            return wrong(None)
        if (rational := as_rational(claimed)) is not None:
            return None if rational == exact else wrong(exact_value(rational))
        if self._symbolic and redirect is R:
            raise NeedsNumberError
        tolerance = abs(arb(exact or 1)) / 10**COMPARED_DIGITS
        for gap in enclosures(claimed - expression_of(exact)):
            if gap > 0 or gap < 0:
                return wrong(spelled(claimed))
            if abs(gap) < tolerance:
                self.exactly = False
                return None
        raise UndecidedError("whether its value is right")


def _is_asymptotic(formula: Node, derived: Derivation) -> bool | None:
    """Judge whether formula / truth tends to 1, from its values at huge sizes."""
    operations = {node.operation for node in formula.walk()}
    if operations & set(LOOPS):
        return None
    if not derived.model.symbolic:
        return _tends_to_one(formula, derived, {})
    judgements = set()
    for r in PLAIN_REDIRECTS[:10:4]:
        there = derive(derived.family, model=derived.model.with_redirect(r), terms=1)
        judgements.add(_tends_to_one(formula, there, {"r": fmpq(r.numerator, r.denominator)}))
    if False in judgements:
        return False
    # A few values of r speak for the others only in a formula that is smooth in r.
    return None if None in judgements or operations & {"floor", "ceiling", "abs"} else True


def _tends_to_one(formula: Node, derived: Derivation, names: dict[str, fmpq]) -> bool | None:
    try:
        truths = [arb(derived.decimal(size, 60)) for size in FAR_SIZES]
    except TooLargeError:
        return None
    with working_precision(1400):
        claims = (ball_of(formula, {"N": size, **names}) for size in FAR_SIZES)
        errors = [abs(claim / truth - 1) for claim, truth in zip(claims, truths, strict=True)]
        if not all(error.is_finite() for error in errors):
            return None
        nearer, farther = errors[0].max(errors[1]), errors[2].max(errors[3])
        # An error that falls as slowly as 1/log N still halves between these sizes.
        bound = (nearer * 0.6).min(arb(0.05)).max(arb(1e-55))
    return True if farther < bound else False if farther >= bound else None
