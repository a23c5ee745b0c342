"""The exact numbers of this layer: FLINT's rationals, or rational functions when r is a symbol."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly
lazy import sympy

from irnet.enumerate.rational_functions import RationalFunction
from irnet.errors import ExactnessError
from irnet.model import Arithmetic, Model
from irnet.results.report import Formula, Kind
from irnet.support.numbers import decimal_text


def arithmetic_of(model: Model) -> Arithmetic:
    """Return the arithmetic that holds this model's weights."""
    r = RationalFunction(fmpq_poly([0, 1])) if model.symbolic else exact(model.redirect)
    return Arithmetic(fmpq(1), r)


def as_weight(number: Any, model: Model) -> Any:
    """Return a constant in the type of this model's weights."""
    return 0 * arithmetic_of(model).redirect + number


def exact(value: Any) -> fmpq:
    """Return an integer, a `Fraction` or a float as the rational that it is."""
    return fmpq(*map(int, Fraction(value).as_integer_ratio()))


def totals(outcomes: Iterable[tuple[Hashable, Any]]) -> dict[Any, Any]:
    """Add up the weights of equal outcomes."""
    weights: dict[Any, Any] = {}
    for outcome, weight in outcomes:
        weights[outcome] = weights[outcome] + weight if outcome in weights else weight
    return weights


def in_pairs[Item](combine: Callable[[Item, Item], Item], items: list[Item]) -> Item:
    """Combine neighbours until one is left. With numbers that grow, this is near linear in time."""
    while len(items) > 1:
        odd = items[len(items) // 2 * 2 :]
        items = [*map(combine, items[::2], items[1::2], strict=False), *odd]
    return items[0]


def check_total(total: Any) -> None:
    """Withhold a result unless its weights add up to exactly 1."""
    if total != 1:
        raise ExactnessError("the weights do not sum to exactly 1, so the result is withheld")


@Rational.register
class _LowestTerms(NamedTuple):
    """`Fraction` takes a `Rational` as it is, and spares a gcd that is quadratic in Python."""

    numerator: int
    denominator: int


def public(weight: Any) -> Any:
    """Return a weight as users get it: a `Fraction`, or a SymPy expression in r."""
    if isinstance(weight, fmpq):
        return Fraction(_LowestTerms(int(weight.p), int(weight.q)))  # type: ignore[call-overload]
    above, below = map(_expression, weight.as_written())
    return above / below


def weight_columns(model: Model) -> dict[str, Kind]:
    """Return the columns in which a table shows a weight."""
    if model.symbolic:
        return {"probability": Kind.FORMULA}
    return {"probability": Kind.FRACTION, "decimal": Kind.NUMBER}


def weight_cells(weight: Any) -> list[str]:
    """Return the cells for `weight_columns`."""
    if not isinstance(weight, fmpq):
        return [_formula(weight)]
    rounded = int(weight.p) / int(weight.q)
    return [str(weight), f"{rounded:.6g}" if rounded > 1e-300 else decimal_text(weight)]


def weight_facts(label: str, weight: Any) -> list[tuple[str, object]]:
    """Return a weight as a report's facts: exact, and then rounded if that tells more."""
    if not isinstance(weight, fmpq):
        return [(label, _formula(weight))]
    rounded = [(f"{label} (decimal)", decimal_text(weight, 10))]
    return [(label, public(weight)), *rounded * (weight.q != 1)]


def _expression(polynomial: fmpq_poly) -> Any:
    coefficients = [sympy.Rational(int(c.p), int(c.q)) for c in reversed(polynomial.coeffs())]
    return sympy.Poly(coefficients or [0], sympy.Symbol("r")).as_expr()


def _formula(weight: RationalFunction) -> Formula:
    above, below = map(_polynomial_formula, weight.as_written())
    if weight.denominator.is_one():
        return above
    return Formula(f"({above})/({below})", rf"\frac{{{above.latex}}}{{{below.latex}}}")


def _polynomial_formula(polynomial: fmpq_poly) -> Formula:
    # SymPy's printers take a millisecond for each polynomial, and a table has thousands.
    text, latex = [], []
    for power, coefficient in enumerate(polynomial.coeffs()):
        if coefficient:
            sign, size = "-" if coefficient < 0 else "+", abs(coefficient)
            number = str(size) if size.q == 1 else rf"\frac{{{size.p}}}{{{size.q}}}"
            factors = [(str(size), number)] if size != 1 or not power else []
            factors += [("r", "r") if power == 1 else (f"r**{power}", f"r^{{{power}}}")][:power]
            text.append(f"{sign} {'*'.join(plain for plain, _ in factors)}")
            latex.append(f"{sign} {' '.join(typeset for _, typeset in factors)}")
    return Formula(*(" ".join(terms).removeprefix("+ ") or "0" for terms in (text, latex)))
