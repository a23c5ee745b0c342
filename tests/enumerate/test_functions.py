"""The exact law of a user's function."""

from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import irnet
from irnet import Model

DIRECTED = Model(directed=True, redirect="1/2")


def test_law_of_the_users_function():
    classes = irnet.ensemble(8)
    expected = irnet.law(8, "diameter").distribution
    assert (
        classes.law(nx.diameter).distribution == irnet.law(8, nx.diameter).distribution == expected
    )
    words = classes.law(lambda graph: "even" if len(nx.center(graph)) == 2 else "odd")
    assert set(words.distribution) == {"even", "odd"}
    with pytest.raises(irnet.InputError, match="values that are numbers"):
        _ = words.mean
    with pytest.raises(irnet.InputError, match="every class"):
        irnet.ensemble(8, top=3).law(nx.diameter)


def test_a_function_may_return_floats_or_lists():
    classes = irnet.ensemble(4)
    assert classes.law(lambda graph: nx.diameter(graph) / 2).mean == 7 / 6
    assert classes.law(nx.degree_histogram).distribution[0, 2, 2] == Fraction(1, 3)
    with pytest.raises(irnet.InputError, match="gives nan"):
        classes.law(lambda _: float("nan"))


@pytest.mark.parametrize("size", [3, 4, 8])
@pytest.mark.parametrize(
    ("function", "form", "model"),
    [
        (lambda graph: graph.degree(0), "networkx", Model()),
        (lambda graph: nx.eccentricity(graph, 1) / 7, "networkx", Model()),
        (lambda edges: edges[-1, 1], "edges", Model()),
        (lambda graph: graph.degree(0), "networkx", Model(rule="copy", redirect="1/2")),
    ],
)
def test_node_numbers_are_refused(size, function, form, model):
    with pytest.raises(irnet.InputError, match="node numbers"):
        irnet.law(min(size, 6) if model.links_vary else size, function, form=form, model=model)


def test_the_root_of_a_directed_model_is_node_0():
    depth = irnet.law(7, lambda graph: nx.eccentricity(graph.to_undirected(), 0), model=DIRECTED)
    assert depth.distribution == irnet.law(7, "height", model=DIRECTED).distribution
    with pytest.raises(irnet.InputError, match="node numbers"):
        irnet.law(7, lambda graph: graph.degree(1), model=DIRECTED)


def test_floats_that_differ_by_rounding_are_one_outcome():
    def spectrum(graph):
        return np.linalg.eigvalsh(nx.laplacian_matrix(graph).toarray())

    classes = irnet.ensemble(9)
    assert classes.law(lambda graph: spectrum(graph)[0]).distribution == {0: 1}
    assert classes.law(lambda graph: spectrum(graph).sum()).distribution == {16: 1}
    # Mohar and McKay: the distances in a tree add up to N Σ 1/λ.
    found = classes.law(lambda graph: (1 / spectrum(graph)[1:]).sum() / 4).distribution
    expected = irnet.law(9, "mean-distance").distribution
    assert list(found.values()) == list(expected.values())
    assert list(found) == pytest.approx(list(expected))


def test_small_floats_stay_apart():
    law = irnet.law(8, lambda graph: 10.0 ** (-9 * nx.diameter(graph)))
    assert sorted(law.distribution.values()) == sorted(
        irnet.law(8, "diameter").distribution.values()
    )


@pytest.mark.parametrize("model", [Model(), DIRECTED, Model(start=nx.star_graph(3))])
def test_other_forms(model):
    def largest_degree(edges):
        return np.bincount(edges.ravel()).max()

    def of_nucleus(tree):
        assert all(tree.parents < np.arange(len(tree.parents)))
        return tree.degrees.max()

    expected = irnet.law(7, "max-degree", model=model).distribution
    assert irnet.law(7, largest_degree, form="edges", model=model).distribution == expected
    assert irnet.law(7, of_nucleus, form="nucleus", model=model).distribution == expected


def test_several_numbers():
    def extent(graph):
        return {"radius": nx.radius(graph), "diameter": nx.diameter(graph)}

    law, diameter = irnet.law(5, extent), irnet.law(5, "diameter")
    assert law.mean == (Fraction(3, 2), diameter.mean)
    assert law.render("csv").startswith("extent[radius],extent[diameter],probability")
    joint = irnet.joint_law(5, {"f": extent, "g": lambda graph: [len(graph), 0.5], "d": "diameter"})
    assert joint.observables == ("f[radius]", "f[diameter]", "g[0]", "g[1]", "d")
    assert joint.covariance("f[diameter]", "d") == diameter.variance


def count_degrees(graph):
    return Counter(degree for _, degree in graph.degree)


def test_law_of_counter_has_a_column_for_each_key():
    law = irnet.law(5, count_degrees)
    assert law.observables == tuple(f"count_degrees[{degree}]" for degree in (1, 2, 3, 4))
    assert law.distribution == {
        (4, 0, 0, 1): Fraction(1, 2),
        (3, 1, 1, 0): Fraction(5, 12),
        (2, 3, 0, 0): Fraction(1, 12),
    }
    joint = irnet.joint_law(5, {"n": count_degrees, "c": "nucleus"})
    assert joint.marginal("n[1]").mean == 5 - joint.marginal("c").mean


def test_law_of_counter_accepts_empty_counter():
    law = irnet.law(4, lambda graph: Counter(k for _, k in graph.degree if k > 2))
    assert law.distribution == {(0,): Fraction(1, 3), (1,): Fraction(2, 3)}


def test_law_matches_mapping_values_by_key():
    def count_leaves(graph):
        return dict(Counter("leaf" if k == 1 else "inner" for _, k in graph.degree))

    law = irnet.law(5, count_leaves)
    assert law.observables == ("count_leaves[inner]", "count_leaves[leaf]")
    assert law.mean == (Fraction(19, 12), Fraction(41, 12))


def test_law_keeps_keys_of_nested_mapping():
    law = irnet.law(4, lambda graph: (0, {nx.diameter(graph): 1}))
    assert law.distribution == {(0, ((2, 1),)): Fraction(2, 3), (0, ((3, 1),)): Fraction(1, 3)}


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda graph: dict(graph.degree), "node numbers"),
        (lambda graph: Counter([graph.degree(0)]), "node numbers"),
        (lambda graph: dict(count_degrees(graph)), "the same numbers for every network"),
        (lambda graph: {"a": 1} if nx.diameter(graph) == 2 else 1, "only some networks"),
        (lambda graph: Counter(), "empty Counter"),
    ],
)
def test_law_rejects_inconsistent_mapping(function, cause):
    with pytest.raises(irnet.InputError, match=cause):
        irnet.law(5, function)
