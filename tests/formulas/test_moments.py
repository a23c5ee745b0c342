"""Derived means and variances, against enumeration, labelled histories and simulation."""

import pickle
from fractions import Fraction

import networkx as nx
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import irnet
from irnet import ExactnessError, InputError, Model, check, derive
from irnet.formulas.deriving import moments
from tests.formulas.drawing import N, R, close, decimal, evaluated
from tests.strategies import redirects, trees

UNIFORM, PREFERENTIAL = Model(redirect=0), Model(rule="preferential")
SOME_R = Fraction(3, 7)


@st.composite
def linear_models(draw):
    kind = draw(st.sampled_from(["uniform", "directed", "preferential"]))
    starts = st.none() | trees(most=5)
    if kind == "directed":
        return Model(directed=True, redirect=draw(redirects | st.just("r")), start=draw(starts))
    start = draw(starts | st.sampled_from([nx.complete_graph(4), nx.Graph([(0, 1), (2, 3)])]))
    if kind == "uniform":
        return Model(redirect=0, start=start)
    shift = draw(st.fractions(Fraction(-3, 4), 3, max_denominator=4))
    return Model(rule=f"preferential:{shift}", start=start)


def assert_moments(name, model, size, mean, variance):
    for statistic, wanted in (("mean", mean), ("variance", variance)):
        result = derive(f"{statistic}:{name}", model=model)
        assert sympy.sympify(result.exact(size)).subs(R, SOME_R) == wanted
        if size >= result.valid_from:
            assert abs(evaluated(result.expression, size) - decimal(wanted)) < 1e-30


def at_some_r(model):
    return model.with_redirect(SOME_R) if model.symbolic else model


@given(
    linear_models(),
    st.sampled_from(["leaves", "nucleus", "edges", *(f"degree-count:{k}" for k in (1, 2, 3))]),
    st.integers(0, 5),
)
def test_moments_equal_the_enumerators(model, name, steps):
    size = model.start.size + steps
    law = irnet.law(size, name, model=at_some_r(model))
    assert_moments(name, model, size, law.mean, law.variance)


@given(linear_models(), st.integers(0, 5), st.integers(0, 3))
def test_the_degree_of_a_node_equals_that_over_all_histories(model, node, steps):
    size = min(model.start.size + 4, max(model.start.size, node + 1) + steps)
    histories = {model.start: Fraction(1)}
    for _ in range(model.start.size, size):
        histories = {
            shape.joined_to(hosts): weight * chance
            for shape, weight in histories.items()
            for hosts, chance in at_some_r(model)
            .host_law(irnet.model.TwinGraph(shape.neighbours, [1] * shape.size))
            .items()
        }
    mean, square = (
        sum(weight * len(shape.neighbours[node]) ** power for shape, weight in histories.items())
        for power in (1, 2)
    )
    assert_moments(f"degree-of:{node}", model, size, mean, square - mean**2)


def test_the_known_values():
    assert derive("mean:leaves", model=UNIFORM).expression == N / 2 + 1 / (N - 1)
    assert derive("variance:leaves", model=UNIFORM, at=10).value == Fraction(133, 162)
    assert derive("mean:leaves", model=PREFERENTIAL, at=10).value == Fraction(51297, 8192)
    assert derive("variance:leaves", model=PREFERENTIAL).exact(10) == Fraction(68365119, 67108864)


@pytest.mark.parametrize(
    ("subject", "formula", "model"),
    [
        ("mean:leaves", "2(N-1)/3 + 4Γ(N-3/2)/(3√π Γ(N-1))", PREFERENTIAL),
        ("mean:degree-of:0", "harmonic(N-1)", UNIFORM),
        ("mean:degree-of:100", "1 + harmonic(N) - 1/N - harmonic(100)", UNIFORM),
        ("variance:degree-of:1", "harmonic(N-1) - harmonic(N-1, 2)", UNIFORM),
        ("mean:degree-count:2", r"\frac{N}{4} + \frac{H_{N-2} - 1/2}{N-1}", UNIFORM),
        (
            "mean:degree-count:3",
            "N/8 + (H_{N-2}^2 - H_{N-2}^{(2)} - H_{N-2} - 1/2)/(2(N-1))",
            UNIFORM,
        ),
    ],
)
def test_true_formulas_are_proved_and_near_ones_refuted(subject, formula, model):
    assert check(subject, formula, model=model).verdict == "proved"
    assert check(subject, f"{formula} + binomial(N, 150)", model=model).counterexample.n == 150


@pytest.mark.parametrize("start", [None, nx.cycle_graph(3)])
@pytest.mark.parametrize("redirect", ["1/2", "r"])
def test_the_mean_edges_under_copying(start, redirect):
    model = Model(rule="copy", redirect=redirect, start=start)
    result = derive("mean:edges", model=model)
    wanted = irnet.law(6, "edges", model=at_some_r(model)).mean
    assert close(evaluated(result.expression, 6), decimal(wanted))


def test_copying_from_a_start_with_hubs():
    model = Model(rule="copy", redirect="1/4", start=nx.karate_club_graph())
    assert derive("mean:edges", model=model, at=35).value == 78 * (1 + Fraction(1, 2 * 34)) + 1


@pytest.mark.parametrize(
    "model", [UNIFORM, Model(directed=True, redirect="1/3"), Model(rule="preferential:1")]
)
def test_large_sizes_agree_with_simulation(model):
    size, runs, names = 2000, 2000, ["degree-count:2", "degree-of:5"]
    simulated = irnet.simulate(size, runs=runs, observables=names, model=model, rng=1, workers=1)
    for name in names:
        estimate = simulated.estimate(name)
        mean, variance = (
            float(derive(f"{statistic}:{name}", model=model).decimal(size))
            for statistic in ("mean", "variance")
        )
        assert abs(estimate.mean - mean) < 4 * estimate.stderr
        assert estimate.stderr**2 * runs == pytest.approx(variance, rel=0.25)


@pytest.mark.parametrize(
    ("subject", "model"),
    [
        ("variance:degree-count:2", UNIFORM),
        ("mean:degree-count:4", UNIFORM),
        ("variance:nucleus", Model(directed=True, redirect="2/5")),
        ("variance:degree-of:2", Model(rule="preferential:1/2")),
    ],
)
def test_decimals_and_expansions_match_exact_values(subject, model):
    result = derive(subject, model=model, terms=5, digits=20)
    assert close(result.decimal(1500, 25), decimal(result.exact(1500)), 25)
    constants = {c.symbol: sympy.Float(c.value, 40) for c in result.expansion.constants}
    terms = [
        term.xreplace(constants).evalf(90, subs={N: 10**12}) for term in result.expansion.terms
    ]
    assert abs(sympy.Float(result.decimal(10**12, 80), 80) - sum(terms)) < abs(terms[-1])


@pytest.mark.parametrize("redirect", ["1/20", "1/2", "19/20"])
def test_the_expansion_in_r_leads_at_each_r(redirect):
    model = Model(directed=True, redirect="r")
    general = derive("variance:degree-of:2", model=model).asymptotic
    special = derive("variance:degree-of:2", model=model.with_redirect(redirect), terms=3)
    rest = (general.subs(R, Fraction(redirect)) - special.asymptotic) / special.expansion.terms[-1]
    assert abs(rest.subs(N, sympy.Float(10, 600) ** 200).evalf(600)) < 1e-6


def test_a_late_node_costs_no_more():
    result = derive("mean:degree-of:1000000", model=UNIFORM, at=10**12, digits=8)
    assert str(result.value) == "14.815510"
    assert "harmonic(1000000)" in repr(pickle.loads(pickle.dumps(result)))


def mixed(net):
    return net.neighbour(net.node_by_degree()) if net.coin(1, 3) else net.node()


def squared(net):
    node = net.node_by_degree()
    return node if net.coin(net.degree(node), net.degree(node) + 1) else net.again()


def spares_leaves(net):
    node = net.node()
    return net.again() if net.degree(node) == 1 and net.coin(1, 2) else node


def test_a_users_rule_closes_if_it_is_linear():
    law = irnet.law(8, "degree-count:2", model=Model(rule=mixed))
    assert_moments("degree-count:2", Model(rule=mixed), 8, law.mean, law.variance)


@pytest.mark.parametrize(
    ("subject", "options", "cause"),
    [
        ("mean:leaves", {}, "do not close .* neighbours; law .* simulate"),
        ("mean:leaves", {"rule": "enhanced"}, "do not close"),
        ("mean:leaves", {"rule": "ancestor:2"}, "do not close"),
        ("mean:leaves", {"rule": "preferential", "links": 2}, "several links"),
        ("mean:leaves", {"rule": squared}, "not linear"),
        ("mean:leaves", {"rule": spares_leaves}, "tests a degree"),
        ("variance:edges", {"rule": "copy"}, "do not close"),
        ("mean:diameter", {"redirect": 0}, "only for degree-count:K"),
        ("mean", {}, "mean:leaves"),
        ("variance:degree-count:50", {"redirect": 0}, "up to degree"),
    ],
)
def test_what_does_not_close_is_refused(subject, options, cause):
    with pytest.raises(InputError, match=cause):
        derive(subject, model=Model(**options))


@pytest.mark.parametrize(
    "subject", ["mean:degree-count:20", "variance:leaves", "mean:degree-of:99"]
)
def test_wrong_rates_are_caught_by_brute_force(monkeypatch, subject):
    right = moments.linear_rates
    monkeypatch.setattr(moments, "linear_rates", lambda _: right(moments.Growth(PREFERENTIAL)))
    with pytest.raises(ExactnessError, match="brute force"):
        derive(subject, model=UNIFORM)
