"""Derived formulas against enumeration, labelled histories and published values."""

import pickle
from dataclasses import replace
from fractions import Fraction
from math import comb, prod

import networkx as nx
import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from sympy import Rational, gamma, pi, sqrt

import irnet
from irnet import InputError, Model, TooLargeError, derive
from irnet.errors import ExactnessError
from irnet.families import parse_family
from irnet.formulas.algebra import solving
from irnet.formulas.algebra.gosper import rational_solution
from irnet.formulas.algebra.long_products import product
from irnet.formulas.algebra.rational import ONE, REDIRECT
from irnet.formulas.algebra.rational import N as SIZE
from irnet.formulas.deriving import derivation, skeletons
from irnet.model.shapes import Shape
from tests.formulas.drawing import N, R, close, decimal, evaluated, families
from tests.histories import class_weights

REDIRECT_VALUE = Fraction(3, 7)


def enumerated(shape, model):
    if model.symbolic:
        model = model.with_redirect(REDIRECT_VALUE)
    return irnet.probability(shape, model=model).probability


def at_sample(value):
    return sympy.sympify(value).subs(R, REDIRECT_VALUE)


@given(families(), st.integers(0, 5))
@example(("0-1,1-2,1-3,1-4@0", Model()), 3)  # the hubs tie
@example(("0-1,1-2,0-3,3-4,0-5,5-6@0", Model(redirect="r")), 1)  # three equal legs
@example(("0-1,1-2,2-3,3-4,3-5@1", Model(redirect="1/2")), 1)  # a mirror moves the spine
@example(("0-1,1-2@1", Model(redirect="r", directed=True)), 2)  # the root looks like a twin
@example(("0-2,0-3,1-2,1-3,2-3@0,1", Model(links=2)), 2)  # the spine is not an edge
def test_every_value_and_formula_equals_the_probability_of_the_graph(drawn, extra):
    text, model = drawn
    result = derive(text, model=model)
    for size in range(result.system.smallest, result.valid_from + extra + 1):
        wanted = enumerated(result.family.shape(size), model)
        assert at_sample(result.exact(size)) == wanted
    assert close(evaluated(result.expression, size), decimal(wanted))
    first = enumerated(result.family.shape(result.valid_from), model)
    assert close(evaluated(result.expression, result.valid_from), decimal(first))


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("path", Model(redirect="1/3")),
        ("path", Model(redirect="1/3", directed=True)),
        ("path", Model(directed=True)),
        ("path", Model(start=nx.path_graph(4))),
        ("path", Model(start=nx.star_graph(3))),
        ("defects:2", Model(redirect="1/3", directed=True)),
        ("book-defect-b", Model(links=2, rule="b")),
        ("book-defect-c", Model(links=3)),
        ("0-1,1-2,0-2@0", Model()),
    ],
)
def test_families_match_the_labelled_histories(name, model):
    result = derive(name, model=model)
    for size in range(result.system.smallest, 7):
        shape = result.family.shape(size).canonical(rooted=model.directed)
        wanted = class_weights(size, model).get(shape, 0)
        assert result.exact(size) == wanted
        assert size < result.valid_from or close(
            evaluated(result.expression, size), decimal(wanted)
        )


@pytest.mark.parametrize(
    ("name", "options", "expression", "valid_from"),
    [
        ("star", {}, 2 / (N - 1), 3),
        ("path", {}, 2 / gamma(N), 3),
        ("path", {"redirect": "r"}, 2 * (2 - R) ** (N - 3) / gamma(N), 3),
        (
            "one-defect",
            {},
            4 / (N - 1) / 3 + 8 * gamma(N - Rational(5, 2)) / gamma(N) / sqrt(pi) / 3,
            5,
        ),
        ("book", {"links": 2}, 6 / (N - 1) / (N - 2), 4),
        ("book", {"links": 3}, 24 / (N - 1) / (N - 2) / (N - 3), 5),
    ],
)
def test_closed_forms(name, options, expression, valid_from):
    result = derive(name, model=Model(**options))
    assert (result.expression, result.valid_from, result.closed) == (expression, valid_from, True)


@pytest.mark.parametrize(
    ("name", "closed", "valid_from", "size", "value"),
    [
        ("defects:2", True, 5, 6, "13/180"),
        ("two-hub:2", False, 7, 10, "6783923/88179840"),
        ("book-defect-b", False, 5, 9, "53023/893025"),
        ("book-defect-c", False, 6, 9, "167753/2857680"),
    ],
)
def test_what_closes(name, closed, valid_from, size, value):
    result = derive(name, at=size)
    assert (result.closed, result.valid_from, result.value) == (closed, valid_from, Fraction(value))
    assert result.expression.has(sympy.Sum) != closed


def test_small_sizes_with_an_extra_symmetry_are_listed():
    assert derive("one-defect").small_values == {3: 1, 4: Fraction(1, 3)}


def test_a_long_solution_names_its_sums(monkeypatch):
    monkeypatch.setattr(derivation, "MOST_SUMS_INLINED", 1)
    result = derive("two-hub:4")
    record = result.record()
    assert len(record["definitions"]) == 3
    found = evaluated(record["expression"], 11, definitions=record["definitions"])
    assert close(found, decimal(result.exact(11)))


def test_far_values_are_exact():
    size = 10_000
    central = Fraction(comb(2 * size - 6, size - 3), 4 ** (size - 3))
    wanted = Fraction(4, 3 * (size - 1)) + Fraction(8, 3) * central / ((size - 1) * (size - 2))
    assert derive("one-defect", at=size).value == wanted
    assert derive("star", at="1e12").value == Fraction(2, 10**12 - 1)


@given(
    st.lists(st.integers(-6, 6), min_size=6, max_size=6),
    st.sampled_from([ONE, REDIRECT, ONE * 2]),
    st.sampled_from([ONE, ONE / 2, REDIRECT]),
)
def test_gosper_finds_a_planted_solution(offsets, growth, fraction):
    a, b, c, d, e, f = (SIZE + offset for offset in offsets)
    ahead, behind, planted = growth * (a + fraction) / b, c / d, (e * e + 1) / f
    source = ahead * planted.shift(1) - behind * planted
    found = rational_solution(ahead, behind, source)
    assert ahead * found.shift(1) - behind * found == source


@given(st.lists(st.integers(-50, 50) | st.integers(-(10**25), 10**25), min_size=3, max_size=3))
def test_a_long_product_equals_the_plain_one(numbers):
    a, b, c = numbers
    ratio = (a * SIZE + b) ** 2 * (SIZE * SIZE + c) / (3 * SIZE + 1) / SIZE
    assert product(ratio, 2, 400) == prod(map(ratio.at, range(2, 400)))


def test_gosper_finds_nothing_for_the_harmonic_sum():
    assert rational_solution(ONE, ONE, 1 / SIZE) is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda c: c * SIZE / 2, "does not satisfy"),
        (lambda c: c * 2, "does not match"),
    ],
)
def test_the_certificate_rejects_a_wrong_solution(spoil, cause):
    star = derive("star")
    spoiled = {term: spoil(c) for term, c in star.solution.combination.items()}
    sequence = star.system.sequence
    with pytest.raises(ExactnessError, match=cause):
        solving.certify(sequence, {sequence: replace(star.solution, combination=spoiled)})


def test_a_wrong_summation_is_withheld(monkeypatch):
    monkeypatch.setattr(solving, "rational_solution", lambda *_: 1 / SIZE)
    with pytest.raises(ExactnessError):
        derive("one-defect")


@pytest.mark.parametrize("name", ["one-defect", "two-hub"])
def test_a_wrong_recurrence_is_withheld(monkeypatch, name):
    right = skeletons.Growth.step

    def wrong(growth, graph, hosts, *, symbolic=False):
        return right(growth, graph, hosts, symbolic=symbolic) / (1 + symbolic)

    monkeypatch.setattr(skeletons.Growth, "step", wrong)
    with pytest.raises(ExactnessError, match="brute force"):
        derive(name)


@pytest.mark.parametrize(
    ("name", "model", "earliest"),
    [
        ("one-defect", Model(), 3),
        ("one-defect", Model(redirect="1/3", directed=True), 2),
        ("book-defect-b", Model(links=2), 4),
        ("book-defect-c", Model(links=2, rule="b"), 4),
        ("book-defect-c", Model(links=3), 5),
    ],
)
def test_the_parts_by_birth_add_up(name, model, earliest):
    general = derive(name, model=model, born="k").expression
    for size in range(earliest + 1, 10):
        parts = [derive(name, model=model, born=k, at=size).value for k in range(earliest, size)]
        assert sum(parts) == derive(name, model=model, at=size).value
    assert close(evaluated(general.subs("k", earliest + 1), size), decimal(parts[1]))
    with pytest.raises(InputError, match=f"born at {earliest}"):
        derive(name, model=model, born=earliest - 1)


def test_the_parts_by_birth_are_the_papers():
    k, half = sympy.Symbol("k"), Rational(1, 2)
    paper = 2 * gamma(k - 1) * gamma(N - 5 * half) / (gamma(k - 3 * half) * gamma(N))
    assert derive("one-defect", born="k").expression == paper
    assert derive("one-defect", born=6).expression == paper.subs(k, 6)
    assert derive("one-defect", born=3).expression == 2 * paper.subs(k, 3)


@pytest.mark.parametrize(
    "model",
    [
        Model(),
        Model(redirect="r"),
        Model(redirect="1/3", directed=True),
        Model(start=nx.path_graph(4)),
        Model(start=Shape.of([(0, 1), (1, 2), (1, 3), (0, 4)]), redirect=0, directed=True),
    ],
)
def test_two_hubs_equal_the_probability_of_the_graph(model):
    hubs = derive("two-hub", model=model)
    for m, n in ((m, n) for m in range(5) for n in range(5) if m + n + 2 >= model.start.size):
        shape = parse_family(f"two-hub:{n}").shape(m + n + 2)
        assert at_sample(hubs.exact(m, n)) == enumerated(shape, model)


def test_two_hubs_agree_by_every_route():
    hubs = derive("two-hub")
    assert hubs.expression is None
    assert [each.rhs for each in hubs.boundary] == [2, 2]
    assert hubs.exact(4, 4) == Fraction(12314027, 489888000)
    assert hubs.exact(60, 3) == derive("two-hub:3").exact(65)
    assert close(hubs.decimal(30, 40, 45), decimal(hubs.exact(30, 40)), 45)
    directed = derive("two-hub", model=Model(redirect="1/2", directed=True))
    for pair in ((2, 500), (500, 2)):
        assert close(directed.decimal(*pair, 40), decimal(directed.exact(*pair)))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("one-defect", {"at": 1e12}, "digits="),
        ("one-defect", {"at": 1e4, "model": Model(redirect="r")}, "a number for r"),
        ("two-hub", {"at": (1000, 1000)}, "up to 400"),
        ("book", {"model": Model(links=9, rule="b")}, "at most 6 links"),
        ("one-defect", {"born": 1e4, "model": Model(redirect="r")}, "or the letter k"),
        ("star", {"terms": 1000}, "at most 40"),
    ],
)
def test_work_past_a_limit_is_refused(name, options, cause):
    with pytest.raises(TooLargeError, match=cause):
        derive(name, **options)


@pytest.mark.parametrize("family", ["book-defect-c", "two-hub"])
def test_a_derivation_pickles(family):
    shown = repr(derived := irnet.derive(family))
    assert repr(pickle.loads(pickle.dumps(derived))) == shown


def test_a_book_with_one_link_gets_a_notice():
    with pytest.warns(irnet.Notice, match="links = 2"):
        irnet.derive("book", model=Model(rule="b"))
