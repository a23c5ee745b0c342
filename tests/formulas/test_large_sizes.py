"""Expansions, constants and decimals, against extrapolation of the exact values."""

import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from mpmath import mp

from irnet import Model, Notice, TooLargeError, derive
from tests.formulas.drawing import N, R, close, decimal, evaluated, families


def with_digits(result):
    constants = {c.symbol: sympy.Float(c.value, 40) for c in result.expansion.constants}
    return [term.xreplace(constants) for term in result.expansion.terms]


def fitted(result, orders, sizes):
    """Fit the exact values to these powers of N and log N, and return the coefficients."""
    with mp.workdps(150):
        rows = [
            [mp.mpf(n) ** (mp.mpf(e.p) / e.q) * mp.log(n) ** logs for e, logs in orders]
            for n in sizes
        ]
        values = [mp.mpf(v.numerator) / v.denominator for v in map(result.exact, sizes)]
        return mp.lu_solve(mp.matrix(rows), values)


@pytest.mark.parametrize(
    ("name", "model", "firsts"),
    [
        ("one-defect", Model(), ["-1", "-5/2"]),
        ("two-hub:2", Model(), ["-1", "-5/2", "-11/3"]),
        ("book-defect-b", Model(links=2), ["-2", "-13/3"]),
        ("book-defect-c", Model(links=2), ["-3", "-11/3"]),
        ("book", Model(links=2, rule="b"), ["-6"]),
    ],
)
def test_coefficients_match_an_extrapolation(name, model, firsts):
    result = derive(name, model=model, terms=7, digits=30)
    powers = sorted((sympy.Rational(e) - j for e in firsts for j in range(14)), reverse=True)
    orders = [(power, 0) for power in powers]
    found = fitted(result, orders, range(200, 200 + 5 * len(orders), 5))
    terms = with_digits(result)
    assert len(terms) == 7
    for term, power, coefficient in zip(terms, powers, found, strict=False):
        assert close(mpmath.mpf((term / N**power).evalf(20)), coefficient, 7)


def test_a_logarithm_matches_an_extrapolation():
    result = derive("defects:3", terms=12, digits=30)
    halves = [sympy.Rational(-j, 2) for j in range(2, 32)]
    orders = [(e, logs) for e in halves for logs in range(1 + bool(e.q == 2 and e < -5))]
    found = dict(
        zip(orders, fitted(result, orders, range(900, 900 + 50 * len(orders), 50)), strict=True)
    )
    terms = with_digits(result)
    assert any(term.has(sympy.log) for term in terms)
    for term in terms:
        logs = int(term.has(sympy.log))
        coefficient, power = (term / sympy.log(N) ** logs).as_coeff_exponent(N)
        assert close(mpmath.mpf(coefficient.evalf(20)), found[power, logs], 5)


@given(families(most_nodes=6, redirects=(1, 0, "1/2", "2/7")))
def test_decimals_and_expansions_match_exact_values(drawn):
    text, model = drawn
    result, size = derive(text, model=model, terms=4, digits=20), 1001
    exact = decimal(result.exact(size))
    assert close(result.decimal(size, 20), exact, 20)
    if exact:
        size = 10**20
        scale, terms = result.expansion.scale, with_digits(result)
        with mp.workdps(60):
            series = [mpmath.mpf(term.subs(N, sympy.Float(size, 60)).evalf(50)) for term in terms]
            rest = result.decimal(size, 30) / evaluated(scale, size) - sum(series)
            assert abs(rest) <= abs(series[-1]) / 2 + abs(series[0]) / 10**19


def test_the_expansion_in_r_holds_at_each_r():
    general = derive("one-defect", model=Model(redirect="r"), terms=4).asymptotic
    special = derive("one-defect", model=Model(redirect="3/7"), terms=4).asymptotic
    assert general.has(R)
    assert close(evaluated(general, 50), evaluated(special, 50))


@pytest.mark.parametrize(
    ("name", "model", "terms", "power"),
    [
        ("book-defect-c", Model(links=2), 2, Fraction(1, 3)),
        ("book-defect-b", Model(links=2), 4, Fraction(2, 3)),
        ("book", Model(links=2, rule="b"), 1, 1),
    ],
)
def test_a_constant_is_the_limit_of_its_definition(name, model, terms, power):
    ((_, definition, value),) = derive(name, model=model, terms=terms).expansion.constants
    sizes = range(40, 100, 5)
    partial = [evaluated(str(definition).replace("oo", "N"), size) for size in sizes]
    with mp.workdps(60):
        first = decimal(power)
        rows = [[1, *(mp.mpf(n) ** -(first + j) for j in range(len(sizes) - 1))] for n in sizes]
        assert close(mp.lu_solve(mp.matrix(rows), partial)[0], value, 8)


def test_digits_at_a_trillion_nodes():
    size = 10**12
    with mp.workdps(150):
        tail = 8 * mp.gammaprod([size - mp.mpf(5) / 2], [size]) / (3 * mp.sqrt(mp.pi))
        wanted = mp.mpf(4) / (3 * (size - 1)) + tail
        assert close(derive("one-defect", at=size, digits=100).value, wanted, 100)
    assert close(derive("book-defect-b", at=size, digits=15).value, 36 / 7 / size**2, 11)


def test_a_decimal_prints_all_its_digits():
    value = derive("star").decimal(4, digits=30)
    assert str(value) == repr(value) == f"{value}" == "0." + "6" * 29 + "7"
    assert (f"{value:.3f}", str(pickle.loads(pickle.dumps(value)))) == ("0.667", str(value))


def test_digits_that_would_take_too_long_are_refused():
    with pytest.raises(TooLargeError, match="too long"):
        derive("two-hub:12", at=10**12, digits=1000)


def test_a_tiny_r_still_derives():
    model = Model(redirect="1e-25")
    assert close(
        derive("one-defect", model=model).decimal(1001, 20),
        decimal(derive("one-defect", model=model).exact(1001)),
        20,
    )
    with pytest.warns(Notice, match="without digits"):
        assert "C₁" in derive("two-hub:2", model=model, terms=12).render()


def test_large_hubs_extrapolate_within_their_errors():
    hubs = derive("two-hub")
    assert (hubs.scaling.power, round(hubs.scaling.diagonal.value, 5)) == (3, 3.24132)
    # A separate extrapolation from larger hubs, by mpmath's own Richardson method.
    with mp.workdps(50):
        diagonal = [hubs.decimal(16 * j, 4 * j, digits=50) * (20 * j) ** 3 for j in range(1, 22)]
        limit = mp.richardson([0, *diagonal])[0]
    value, error = hubs.scaling.function[0.2]
    assert abs(limit - value) < error < 1e-6
