"""The compiled tree enumerator, forced down to sizes where plainer programs can judge it."""

from contextlib import contextmanager
from fractions import Fraction

import networkx as nx
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import irnet
from irnet import Model
from irnet.enumerate import plan
from irnet.enumerate.listing import GeneralListing
from irnet.enumerate.trees import any_rule, isotropic, limbs, listing
from irnet.errors import ExactnessError
from irnet.model import observables
from tests import histories, strategies
from tests.user_rules import dan

# OEIS A000055, the number of trees with n unlabelled nodes.
A000055 = [1, 1, 1, 1, 2, 3, 6, 11, 23, 47, 106, 235, 551, 1301, 3159, 7741, 19320, 48629, 123867]

NAMES = ["nucleus", "max-degree", "degree-rank:3", "degree-count:2", "edges", "diameter"]
NAMES += ["mean-distance", "assortativity", "triangles", "clustering"]

# Some of these need a factor of two limbs, and one has a prime too large for the compiled division.
redirects = strategies.redirects | st.sampled_from(["0.123456789012345678901", f"5/{2**61 - 1}"])


@contextmanager
def tuned(trees_per_task=50):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "FEWEST_TREES_TO_COMPILE", 1)
        patch.setattr(isotropic, "TREES_PER_TASK", trees_per_task)
        patch.setattr(any_rule, "NUMBERS_PER_TASK", trees_per_task // 10)
        patch.setattr(listing, "ROWS_PER_BATCH", 64)
        yield


def tuned_ensemble(size, **options):
    with tuned():
        classes = irnet.ensemble(size, **options)
    assert isinstance(classes._listing, listing.TreeListing)
    return classes


def possible(size, model):
    return {shape: p for shape, p in histories.class_weights(size, model).items() if p}


def weights(classes):
    return {each.shape: each.probability for each in classes}


@given(st.integers(5, 8), redirects, st.none() | strategies.trees(most=4))
@example(9, 1, None)
def test_equals_the_labelled_histories(size, r, start):
    model = Model(redirect=r, start=start)
    assert weights(tuned_ensemble(size, model=model)) == histories.class_weights(size, model)


def assert_same_cells(size, model):
    def rows(classes):
        return [row for batch in classes.batches() for row in zip(*batch, strict=True)]

    plain, found = (
        rows(GeneralListing(size, model, None, 1)),
        rows(tuned_ensemble(size, model=model)._listing),
    )
    if model.symbolic:
        assert sorted(found) == sorted(plain)
        return
    assert [row[2] for row in found] == [row[2] for row in plain]
    for row, expected in zip(sorted(found), sorted(plain), strict=True):
        assert (*row[:3], *row[4:]) == (*expected[:3], *expected[4:])
        assert float(row[3]) == pytest.approx(float(Fraction(row[2])), rel=6e-6, abs=0)


@given(st.integers(5, 12), redirects)
@example(13, 1)
def test_every_cell_equals_the_general_enumerator(size, r):
    assert_same_cells(size, Model(redirect=r))


def cautious(net):
    """Asks for r more often the higher the degrees are, and builds a list."""
    target = net.node()
    for node in [each for each in net.distinct_neighbours(target, min(2, net.degree(target)))]:  # noqa: C416
        if net.degree(node) > 2 and not net.redirects():
            return target
    return net.neighbour(target)


RULES = [
    *({"redirect": r, "directed": True} for r in ("2/3", "r", 1, "0." + "3" * 25)),
    *({"redirect": r, "rule": "walk:2"} for r in (1, "r")),
    *({"rule": rule} for rule in ("preferential:-1/3", "any-ancestor", "enhanced", dan)),
    {"rule": "ancestor:2", "redirect": "1/2", "start": nx.path_graph(4)},
    {"rule": cautious, "redirect": "r"},
    {"redirect": "r"},
    {"redirect": "r", "start": nx.star_graph(3)},
]


@pytest.mark.parametrize("options", RULES)
def test_any_rule_equals_the_general_enumerator(options):
    model = Model(**options)
    size = 8 if model.directed else 10
    assert_same_cells(size, model)
    names = [*NAMES, *["height"] * model.directed]
    expected = irnet.joint_law(size, names, model=model).render("csv")
    with tuned():
        assert irnet.joint_law(size, names, model=model, workers=2).render("csv") == expected
    if not model.symbolic:
        assert weights(tuned_ensemble(7, model=model)) == possible(7, model)


@settings(max_examples=settings().max_examples // 5)  # each rule is compiled
@given(strategies.drawn_rule_models(several_hosts=False))
def test_drawn_rules_equal_the_labelled_histories(model):
    size = model.start.size + 4
    assert weights(tuned_ensemble(size, model=model)) == possible(size, model)


def test_polynomials_are_ordered_at_one_half():
    classes = tuned_ensemble(9, model=Model(redirect="r"))
    at_half = [each.probability for each in irnet.ensemble(9, model=Model(redirect="1/2"))]
    assert [each.probability.subs("r", sympy.S.Half) for each in classes] == at_half


def test_a_rule_that_numba_cannot_follow_runs_in_python():
    def by_degree(net):
        return net.node_by_degree() if Fraction(net.size) else net.node()

    def long_odds(net):
        net.coin(1, 3**38)
        return net.node_by_degree()

    expected = irnet.law(7, "diameter", model=Model(rule="preferential")).distribution
    for rule, cause in [(by_degree, r"line \d+ .* is not compiled"), (long_odds, "machine word")]:
        with tuned(), pytest.warns(irnet.Notice, match=cause):
            assert irnet.law(7, "diameter", model=Model(rule=rule)).distribution == expected


def test_the_order_of_neighbours_is_caught_on_large_trees_too():
    def first_neighbour(net):
        target = net.node()
        if net.size > 7:
            for node in net.neighbours(target):
                return node
        return target

    refused = pytest.raises(irnet.InputError, match="order of net")
    with tuned(), refused:
        irnet.law(9, "nucleus", model=Model(rule=first_neighbour))


def test_an_observable_needs_no_compiled_form(monkeypatch):
    entry = observables.Definition("class", lambda shape, _: shape.automorphisms())
    monkeypatch.setitem(observables.DEFINITIONS, "symmetries", entry)
    expected = irnet.law(9, "symmetries").distribution
    with tuned():
        assert irnet.law(9, "symmetries").distribution == expected
    assert expected[40320] == Fraction(1, 4)


@given(st.integers(5, 13), redirects)
def test_weights_sum_to_one(size, r):
    assert sum(each.probability for each in tuned_ensemble(size, model=Model(redirect=r))) == 1


@given(st.integers(2, 18))
def test_class_counts_are_a000055(size):
    assert len(irnet.ensemble(size)) == A000055[size]


@given(st.integers(5, 10), redirects)
def test_one_more_step_gives_the_next_ensemble(size, r):
    model = Model(redirect=r)
    grown = histories.grow_once(weights(tuned_ensemble(size, model=model)), model)
    assert histories.by_class(grown, model) == weights(tuned_ensemble(size + 1, model=model))


@given(strategies.trees(least=14, most=17), st.data())
def test_relabelling_changes_nothing(tree, data):
    classes, other = irnet.ensemble(tree.size), data.draw(strategies.relabelled(tree))
    expected = irnet.probability(tree).probability
    assert classes.weight(tree) == classes.weight(other.to_networkx()) == expected


@given(st.integers(5, 13), st.integers(2, 4), st.integers(1, 200), strategies.redirects)
def test_workers_and_task_sizes_change_nothing(size, workers, trees_per_task, r):
    def tables(count):
        options = {"model": Model(redirect=r), "workers": count}
        law = irnet.joint_law(size, ["nucleus", "diameter"], **options)
        return irnet.ensemble(size, **options).render("csv"), law.distribution

    with tuned(10**6):
        alone = tables(1)
    with tuned(trees_per_task):
        assert tables(workers) == alone


@given(st.integers(5, 13), st.integers(1, 300), strategies.redirects)
def test_top_is_the_head_of_the_whole_table(size, top, r):
    model = Model(redirect=r)
    assert (
        list(tuned_ensemble(size, model=model, top=top)) == tuned_ensemble(size, model=model)[:top]
    )


@given(st.integers(5, 11), redirects, st.lists(st.sampled_from(NAMES), min_size=1, unique=True))
@example(12, 1, NAMES)
def test_laws_equal_the_general_enumerator(size, r, names):
    expected = irnet.joint_law(size, names, model=Model(redirect=r)).distribution
    with tuned():
        assert irnet.joint_law(size, names, model=Model(redirect=r)).distribution == expected


@pytest.mark.parametrize(("start", "size"), [(10, 14), (30, 32)])
def test_a_start_leaves_out_the_trees_that_it_cannot_reach(start, size):
    model = Model(start=nx.star_graph(start - 1))
    classes = tuned_ensemble(size, model=model)
    assert isinstance(classes._listing, listing.TreeListing)
    assert weights(classes) == histories.class_weights(size, model)
    assert classes.weight(nx.path_graph(size)) == classes.weight(nx.cycle_graph(size)) == 0


def test_rows_past_64_bits():
    star, defect = irnet.ensemble(22, top=2).render("csv").splitlines()[1:]
    assert star.split(",")[2::3] == ["2/21", "51090942171709440000"]
    assert defect.endswith(",121645100408832000,one defect")


@pytest.mark.parametrize(
    "job", [irnet.ensemble, lambda n: irnet.ensemble(n, top=3), lambda n: irnet.law(n, "nucleus")]
)
def test_too_few_limbs_trip_the_check(job, monkeypatch):
    enough = limbs.limbs_for
    monkeypatch.setattr(limbs, "limbs_for", lambda largest: max(1, enough(largest) - 1))
    with pytest.raises(ExactnessError):
        job(15)


@given(
    st.lists(
        st.integers(0, 5).map(lambda low: 2**150 + low) | st.integers(0, 2**192 - 1), min_size=1
    )
)
def test_order_is_exact_where_leading_bits_tie(numbers):
    rows = limbs.to_limbs(numbers, 3)
    expected = sorted((place for place, x in enumerate(numbers) if x), key=lambda at: -numbers[at])
    assert limbs.largest_first(rows).tolist() == expected
    assert limbs.largest_first(rows, 2).tolist() == expected[:2]
