"""The generator identity, with the kernel's own source run on fractions."""

from fractions import Fraction
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from numba.extending import is_jitted

import irnet
from irnet.sim.exponent import features

LARGEST = 9


@pytest.fixture
def exactly(monkeypatch):
    """Return a function that puts every kernel of the module back to plain Python."""

    def switch():
        for name, function in list(vars(features).items()):
            if is_jitted(function):
                monkeypatch.setattr(features, name, function.py_func)
        halves = [Fraction(value) for value in features._AT_PROMOTED_LEAF]
        monkeypatch.setattr(features, "_AT_PROMOTED_LEAF", halves)

    return switch


def nucleus_of(tree):
    return tree.subgraph(node for node, degree in tree.degree if degree > 1)


def measured(tree, number):
    """The rows of values and of drifts, in the arithmetic of `number`."""
    nucleus = nucleus_of(tree)
    links = np.array(nx.convert_node_labels_to_integers(nucleus).edges, np.int32).reshape(-1, 2)
    degree = np.array([number(tree.degree[node]) for node in nucleus])
    rows = np.empty((2, features.FEATURES), degree.dtype)
    features._measure_one(degree, links, *rows)
    return rows


def test_the_mean_drift_is_the_change_of_the_mean_in_exact_arithmetic(exactly):
    exactly()
    means = {
        n: sum(each.probability * measured(each.graph(), Fraction) for each in irnet.ensemble(n))
        for n in range(3, LARGEST + 1)
    }
    for n in range(3, LARGEST):
        (values, drifts), (later_values, _) = means[n], means[n + 1]
        assert all(isinstance(drift, Fraction) for drift in drifts)
        assert list(drifts) == list(n * (later_values - values))
    assert all(means[LARGEST - 1].flat)
    assert means[LARGEST][0, features.NUCLEUS_SIZE] == irnet.law(LARGEST, "nucleus").mean


def test_the_compiled_kernel_agrees_with_exact_arithmetic(exactly):
    tree = nx.barabasi_albert_graph(90, 1, seed=1)
    compiled = measured(tree, float)
    exactly()
    assert compiled == pytest.approx(measured(tree, Fraction).astype(float), rel=1e-11, abs=1e-13)


def test_features_are_the_sums_that_they_are_said_to_be():
    tree = nx.barabasi_albert_graph(40, 1, seed=2)
    nucleus = nucleus_of(tree)
    powers = [(order - j, j) for order in range(features.ORDER + 1) for j in range(order + 1)]

    def term(monomials, nodes):
        return np.prod(
            [
                nucleus.degree[node] ** powers[m][1] / tree.degree[node] ** sum(powers[m])
                for m, node in zip(monomials, nodes, strict=True)
            ]
        )

    links = list(nucleus.to_directed().edges)
    paths = [(u, v, w) for v in nucleus for u, w in permutations(nucleus[v], 2)]
    expected = [
        *(sum(term([m], [node]) for node in nucleus) for m in range(len(powers))),
        *(sum(term(row, link) for link in links) for row in features._LINKS),
        *(sum(term(row, path) for path in paths) for row in features._PATHS),
    ]
    assert measured(tree, float)[0] == pytest.approx(expected)
