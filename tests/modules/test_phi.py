"""Φ, its exact optimum, its bound, and the search for it."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy.utilities.iterables import multiset_partitions

import irnet
from irnet import find_modules
from irnet.io.network import Network
from irnet.modules import METHODS, eigenvalue_bound, phi
from irnet.modules.best_phi.partition import phi_partition
from irnet.modules.best_phi.small_trees import best_connected_count
from irnet.modules.best_phi.trees import best_connected
from irnet.modules.exact.partition import exact_partition
from irnet.modules.inputs import graph_of
from irnet.modules.peeling import peel
from irnet.modules.search.objectives import exact_phi
from tests.modules.judges import phi_by_definition, random_graphs, small_graphs
from tests.strategies import trees

pytestmark = pytest.mark.filterwarnings("ignore:the graph has too few cycles")


def phi_matrix(graph):
    links = nx.to_numpy_array(graph, nodelist=sorted(graph), dtype=int)
    return 2 * links - np.diag(links.sum(axis=1))


@given(small_graphs, st.data())
def test_the_definition_equals_the_matrix_form(graph, data):
    labels = np.array([data.draw(st.integers(0, 3)) for _ in graph])
    columns = [(labels == label).astype(int) for label in set(labels)]
    partition = [set(np.flatnonzero(column).tolist()) for column in columns]
    by_matrix = sum(Fraction(int(s @ phi_matrix(graph) @ s), int(s @ s)) for s in columns)
    assert phi(graph, partition) == phi_by_definition(graph, partition) == by_matrix


@given(random_graphs(most=6))
def test_the_exact_optimiser_equals_a_search_of_all_partitions(graph):
    best = {}
    for partition in multiset_partitions(len(graph)):
        worth = phi_by_definition(graph, partition)
        best[len(partition)] = max(worth, best.get(len(partition), worth))
    assert {k: find_modules(graph, k, method="exact").phi for k in best} == best
    assert find_modules(graph, method="exact").phi == max(best.values())


@given(small_graphs, st.sampled_from([None, *METHODS]), st.data())
def test_finder_is_below_optimum_is_below_bound(graph, method, data):
    k = None if method == "macrohubs" else data.draw(st.none() | st.integers(1, len(graph)))
    found = find_modules(graph, k, method=method)
    count = len(found.modules)
    assert nx.community.is_partition(graph, found.modules)
    assert k in (None, count)
    assert found.phi == phi_by_definition(graph, found.modules)
    bound = eigenvalue_bound(graph, count)
    assert found.phi <= find_modules(graph, count, method="exact").phi <= bound + 1e-9
    assert bound == pytest.approx(np.linalg.eigvalsh(phi_matrix(graph))[-count:].sum(), abs=1e-9)


@given(small_graphs, st.data())
def test_relabelling_leaves_phi_unchanged(graph, data):
    name = dict(zip(graph, data.draw(st.permutations(list(graph))), strict=True))
    renamed = nx.relabel_nodes(graph, name)
    best = find_modules(graph, method="exact")
    assert phi(renamed, [map(name.get, module) for module in best.modules]) == best.phi
    assert find_modules(renamed, method="exact").phi == best.phi


@given(trees(), st.data())
def test_the_search_is_optimal_however_a_tree_is_labelled(shape, data):
    tree = nx.relabel_nodes(
        shape.to_networkx(), dict(enumerate(data.draw(st.permutations(range(shape.size)))))
    )
    k = data.draw(st.none() | st.integers(1, shape.size))
    assert find_modules(tree, k, method="phi").phi == find_modules(tree, k, method="exact").phi


@pytest.mark.parametrize("size", range(2, 13))
def test_the_search_is_optimal_on_every_tree(size):
    for tree in nx.nonisomorphic_trees(size):
        graph = graph_of(Network.of(tree))
        # With one module, or one to each node, there is a single partition.
        for k in (None, *range(2, size)):
            found, best = phi_partition(graph, k), exact_partition(graph, k)
            assert exact_phi(graph.merged(found)) == exact_phi(graph.merged(best)), (tree.edges, k)


@given(trees(most=13))
def test_the_tree_programme_is_optimal_without_the_search(shape):
    tree = shape.to_networkx()
    graph = graph_of(Network.of(tree))
    found = graph.merged(best_connected(graph, peel(graph)))
    assert exact_phi(found) == find_modules(tree, method="exact").phi


@given(trees())
def test_the_unpruned_programme_is_optimal_without_the_search(shape):
    graph = graph_of(Network.of(shape.to_networkx()))
    for k in range(1, shape.size + 1):
        found, best = best_connected_count(graph, peel(graph), k), exact_partition(graph, k)
        assert exact_phi(graph.merged(found)) == exact_phi(graph.merged(best))


@pytest.mark.parametrize("seed", range(6))
def test_the_search_is_optimal_on_sparse_graphs_of_15_nodes(seed):
    graph = nx.gnm_random_graph(15, 18 + 3 * seed, seed=seed)
    for k in (None, 2, 4):
        assert (
            find_modules(graph, k, method="phi").phi == find_modules(graph, k, method="exact").phi
        )


def test_the_karate_club_reaches_the_best_known_phi():
    club = nx.Graph(nx.karate_club_graph().edges)
    assert find_modules(club, method="phi").phi >= Fraction(4001, 510)


def test_a_long_path_is_cut_into_fours():
    """A module of n nodes inside a path is worth 2 - 4/n, and (2 - 4/n)/n is greatest at 4."""
    found = find_modules(nx.path_graph(40_002), method="phi")
    assert found.phi == 9_999 + 2 * Fraction(2 * 3 - 3, 3)


@pytest.mark.parametrize("size", [2000, 20_000])
def test_a_bushy_tree_is_cut_evenly(size):
    tree = irnet.grow(size, model=irnet.Model(redirect=0), output="network", rng=1)
    assert find_modules(tree, 5).sizes.min() > size / 15


@given(st.lists(trees(most=8), min_size=1, max_size=6), st.integers(0, 3), st.data())
def test_a_forest_gets_the_count_asked_for(shapes, isolated, data):
    parts = [nx.empty_graph(isolated), *(shape.to_networkx() for shape in shapes)]
    forest = nx.disjoint_union_all(parts)
    k = data.draw(st.integers(1, len(forest)))
    found = find_modules(forest, k)
    assert len(found.modules) == k
    assert found.phi == phi_by_definition(forest, found.modules)


@pytest.mark.parametrize("k", [3, 40, 700])
def test_a_large_tree_gets_the_count_asked_for(k):
    tree = irnet.grow(5000, rng=1)
    found = find_modules(tree, k)
    assert (found.method, len(found.modules)) == ("phi", k)
    assert found.phi == phi_by_definition(tree, found.modules)
    if k <= 40:
        assert find_modules(tree, k, method="published").phi <= found.phi
        assert found.phi <= eigenvalue_bound(tree, k)


@pytest.mark.parametrize(
    ("partition", "cause"),
    [([{0, 1}], "in no module"), ([{0, 1}, {1, 2}], "two modules"), ([{0, 1, 2, 9}], "not in")],
)
def test_only_a_partition_is_scored(partition, cause):
    with pytest.raises(irnet.InputError, match=cause):
        phi(nx.path_graph(3), partition)
