"""Every model against its labelled histories, and against the paper's limits."""

import json
from collections import defaultdict
from fractions import Fraction

import networkx as nx
import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import irnet
from irnet import Model
from irnet.enumerate import general, outlook
from irnet.enumerate.exact import arithmetic_of
from irnet.errors import ExactnessError
from irnet.model import TwinGraph
from irnet.model.closed_forms import CLOSED_FORMS, attachment
from irnet.model.observables import Observable
from irnet.model.replay import selections
from tests import histories, strategies
from tests.user_rules import dan

OBSERVABLES = ["nucleus", "leaves", "edges", "max-degree", "degree-rank:2", "degree-count:2"]
OBSERVABLES += ["diameter", "mean-distance", "triangles", "clustering"]
SYMBOLIC = [{}, {"directed": True}, {"rule": "walk:2"}, {"rule": "copy"}, {"rule": "b", "links": 2}]
any_case = strategies.models_and_sizes(strategies.any_models())


def weights(size, model, **options):
    return {each.shape: each.probability for each in irnet.ensemble(size, model=model, **options)}


@settings(max_examples=3 * settings().max_examples)
@given(any_case)
def test_ensemble_equals_the_labelled_histories(case):
    model, size = case
    expected = {shape: p for shape, p in histories.class_weights(size, model).items() if p}
    found = weights(size, model)
    assert found == expected
    assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.mark.parametrize("rule", "ab")
def test_two_links_equal_the_labelled_histories_at_seven_nodes(rule):
    model = Model(links=2, rule=rule)
    assert weights(7, model) == histories.class_weights(7, model)


@settings(max_examples=2 * settings().max_examples)
@given(any_case, st.sampled_from(OBSERVABLES))
def test_law_equals_the_labelled_histories(case, name):
    model, size = case
    expected = defaultdict(Fraction)
    for shape, p in histories.class_weights(size, model).items():
        expected[Observable.parse(name).of(shape, model.links)] += p
    law = irnet.law(size, name, model=model)
    assert law.distribution == {value: p for value, p in expected.items() if p}
    assert law.mean == sum(value * p for value, p in expected.items())
    assert law.variance == sum((value - law.mean) ** 2 * p for value, p in expected.items())


@given(strategies.redirects, st.sampled_from(SYMBOLIC), st.integers(3, 6))
def test_function_of_r_equals_the_run_at_r(r, options, size):
    symbolic, numeric = (Model(redirect=value, **options) for value in ("r", r))
    at_r = {shape: p.subs("r", sympy.Rational(r)) for shape, p in weights(size, symbolic).items()}
    assert {shape: p for shape, p in at_r.items() if p} == weights(size, numeric)
    variance = irnet.law(size, "nucleus", model=symbolic).variance.subs("r", sympy.Rational(r))
    assert variance == irnet.law(size, "nucleus", model=numeric).variance


@pytest.mark.parametrize("options", [{}, {"rule": "b", "links": 2}])
def test_printed_functions_of_r_read_back(options):
    classes = irnet.ensemble(6, model=Model(redirect="r", **options))
    printed = [row.split(",")[2] for row in classes.render("csv").splitlines()[1:]]
    assert [sympy.sympify(text) for text in printed] == [each.probability for each in classes]


@pytest.mark.parametrize("directed", [False, True])
def test_no_redirection_is_the_random_recursive_tree(directed):
    recursive = {Model().start: Fraction(1)}
    for n in range(2, 7):
        recursive = {
            tree.joined_to([host]): p / n for tree, p in recursive.items() for host in range(n)
        }
    model = Model(redirect=0, directed=directed)
    assert weights(7, model) == histories.by_class(recursive, model)


def test_full_directed_redirection_gives_only_the_star():
    (star,) = irnet.ensemble(40, model=Model(directed=True))
    assert (star.name, star.probability) == ("star", 1)
    assert set(star.graph().edges) == {(leaf, 0) for leaf in range(1, 40)}


@given(strategies.trees(), strategies.redirects.filter(bool))
def test_directed_redirection_is_shifted_preferential_attachment(tree, r):
    """The rate is k + 1/r - 2, and at the root k + 1/r: its own loop counts as two."""
    rates = [
        len(row) + 1 / Fraction(r) - (2 if node else 0) for node, row in enumerate(tree.neighbours)
    ]
    joins = Model(redirect=r, directed=True).attachment(TwinGraph(tree.neighbours, [1] * tree.size))
    assert [joins([node]) for node in range(tree.size)] == [rate / sum(rates) for rate in rates]


@given(strategies.models_and_sizes(strategies.models() | strategies.named_models()), st.data())
def test_closed_forms_equal_the_replay(case, data):
    model, size = case
    if model.rule.uses_redirect and data.draw(st.booleans()):
        model = model.with_redirect("r")
    twins, neighbours = data.draw(st.sampled_from(irnet.ensemble(size, model=model))).shape.twins(
        rooted=model.directed
    )
    graph, numbers = TwinGraph(neighbours, list(map(len, twins))), arithmetic_of(model)
    closed, replayed = attachment(model, graph, numbers), model.attachment(graph, numbers)
    for links in range(1, size + 1) if model.links_vary else [model.links]:
        assert all(closed(hosts) == replayed(hosts) for hosts in selections(graph.counts, links))


@pytest.mark.parametrize(
    "options",
    [
        *({"redirect": r, **each} for each in SYMBOLIC for r in ("r", "1/3")),
        *({"rule": rule} for rule in ("preferential:1/2", "any-ancestor", "enhanced", dan)),
        {"rule": "ancestor:2", "redirect": "r"},
        {"links": 2},
        {"redirect": "r", "start": nx.cycle_graph(3)},
    ],
)
def test_processes_change_nothing(options, monkeypatch):
    def tables(workers):
        job = {"model": Model(**options), "workers": workers}
        laws = [irnet.law(6, name, **job) for name in ("nucleus", "mean-distance")]
        return [each.render("csv") for each in (irnet.ensemble(6, **job), *laws)]

    alone = tables(1)
    monkeypatch.setattr(general, "FEWEST_CLASSES_TO_SHARE", 1)
    assert tables(2) == alone


def test_a_rule_that_loses_weight_is_caught(monkeypatch):
    monkeypatch.setitem(CLOSED_FORMS, "isotropic", lambda *_: lambda _: fmpq(1, 7))
    with pytest.raises(ExactnessError):
        irnet.ensemble(5)


def test_a_newcomer_may_join_a_forest_into_a_tree():
    def two_nodes(net):
        yield net.node()
        yield net.node()

    classes = irnet.ensemble(5, model=Model(rule=two_nodes, start=[(0, 1), (2, 3)]))
    assert classes.weight(nx.path_graph(5)) == Fraction(1, 2)


def test_many_links_grow_a_little():
    for each in irnet.ensemble(54, model=Model(links=50))[::5]:
        assert irnet.probability(each.shape, model=each.model).probability == each.probability
    assert weights(9, model := Model(links=5)) == histories.class_weights(9, model)
    assert weights(8, model := Model(links=4, rule="b")) == histories.class_weights(8, model)


@pytest.mark.parametrize(
    ("size", "options"), [(58, {"links": 50}), (20, {"links": 12, "rule": "b"})]
)
def test_a_job_of_hours_is_refused(size, options, monkeypatch):
    monkeypatch.setattr(outlook, "_FEWEST_SECONDS_TO_EXTRAPOLATE", 0.05)
    monkeypatch.setattr(outlook, "MOST_SECONDS", 100)
    with pytest.raises(irnet.TooLargeError, match="largest size"):
        irnet.ensemble(size, model=Model(**options), workers=1)


def test_what_a_class_forgets_is_refused():
    for name in ("height", "hub-birth", "degree-of:0"):
        with pytest.raises(irnet.InputError, match="order in which the nodes arrived"):
            irnet.law(6, name)
    with pytest.raises(irnet.InputError, match="undefined"):
        irnet.law(3, "assortativity", model=Model(links=2))
    heights = irnet.law(3, "height", model=Model(directed=True, redirect="1/2")).distribution
    assert heights == {1: Fraction(3, 4), 2: Fraction(1, 4)}


def test_a_law_of_fractions_in_json():
    record = json.loads(irnet.law(4, "mean-distance").render("json"))
    assert (record["distribution"], record["mean"]) == ({"3/2": "2/3", "5/3": "1/3"}, "14/9")


def test_joint_law_gives_marginals_and_covariance():
    joint = irnet.joint_law(9, ["nucleus", "degree-count:1", "diameter"])
    assert joint.marginal("diameter").distribution == irnet.law(9, "diameter").distribution
    assert joint.covariance("nucleus", "degree-count:1") == -irnet.law(9, "nucleus").variance


def test_ensemble_is_a_sequence():
    classes = irnet.ensemble(7)
    listed = list(classes)
    assert (classes[-1], classes[2:5], classes[::-3]) == (listed[-1], listed[2:5], listed[::-3])
    assert list(irnet.ensemble(7, top=4)) == listed[:4]


def test_a_large_start_grows_a_little():
    model = Model(start=nx.balanced_tree(2, 4))
    assert weights(33, model) == histories.class_weights(33, model)


@pytest.mark.parametrize(
    ("model", "size", "names"),
    [
        (Model(), 6, ["star", "one defect", "two hubs (2,2)", "", "", "path"]),
        (Model(links=2), 5, ["book", "", ""]),
        (Model(directed=True, redirect="1/2"), 4, ["star", "one defect", "", "path"]),
        (Model(start=nx.cycle_graph(3)), 4, [""]),
        (Model(rule="copy", redirect="1/4"), 3, ["star", ""]),
    ],
)
def test_names(model, size, names):
    assert [each.name for each in irnet.ensemble(size, model=model)] == names
