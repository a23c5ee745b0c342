"""The default has no cliffs: a stray edge or component changes little, and noise has no modules."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import irnet
from benchmarks.planted import star_chain
from irnet import find_modules
from irnet.io.network import Network
from irnet.modules.blocks.bisection import bisected
from irnet.modules.blocks.evidence import fitted_likelihood
from irnet.modules.hierarchy.linkage import average_linkage
from irnet.modules.inputs import graph_of
from tests.modules.judges import adjusted_rand, as_sets, planted, small_graphs


def beside(first, second):
    return nx.union(first, second, rename=("a", "b"))


def modules_alone(graph, prefix, **options):
    renamed = nx.relabel_nodes(graph, lambda node: f"{prefix}{node}")
    return as_sets(find_modules(renamed, **options).modules)


@given(small_graphs, small_graphs, st.sampled_from([None, "blocks", "macrohubs"]))
def test_small_components_do_not_affect_each_other(first, second, method):
    apart = modules_alone(first, "a", method=method) | modules_alone(second, "b", method=method)
    assert as_sets(find_modules(beside(first, second), method=method).modules) == apart


@pytest.mark.parametrize(
    "build",
    [
        lambda: nx.complete_graph(6),
        lambda: nx.star_graph(20_000),
        lambda: planted([200] * 3, 0.1, 0.005).graph(),
    ],
)
def test_a_tree_keeps_its_macrohubs_beside_anything(build):
    tree, other = irnet.grow(5000, rng=1), build()
    own = modules_alone(tree, "a")
    assert len(own) > 2
    assert as_sets(find_modules(beside(tree, other)).modules) == own | modules_alone(other, "b")


@given(small_graphs, st.sampled_from([None, "blocks", "macrohubs", "phi", "published"]))
def test_components_share_no_module(graph, method):
    graph = nx.disjoint_union_all([graph, nx.cycle_graph(6), nx.star_graph(5)])
    components = list(nx.connected_components(graph))
    modules = find_modules(graph, method=method).modules
    assert set().union(*modules) >= {node for node, degree in graph.degree if degree}
    for module in modules:
        assert any(module <= component for component in components)


@pytest.mark.parametrize("k", [3, 4, 5])
def test_components_share_no_block_if_k_allows(k):
    pieces = [planted([30] * 4, 0.5, 0.02).graph(), nx.cycle_graph(6), nx.path_graph(2)]
    graph = nx.disjoint_union_all(pieces)
    found = find_modules(graph, k)
    assert (len(found.modules), found.modules[-2:]) == (k, [{*range(120, 126)}, {126, 127}])


def test_isolated_nodes_take_no_block_from_k():
    drawn = planted([30] * 4, 0.5, 0.02)
    found = find_modules(nx.disjoint_union(drawn.graph(), nx.empty_graph(2)), 4)
    assert adjusted_rand(drawn.labels, found.labels[:120]) == 1


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(("stars", "leaves"), [(20, 4), (20, 50), (200, 10)])
def test_each_star_is_a_module(stars, leaves, closed):
    found = find_modules(star_chain(stars, leaves, closed))
    assert found.method == "macrohubs"
    assert (found.labels == np.arange(len(found.labels)) % stars).all()


def test_one_edge_seldom_collapses_a_small_tree():
    rng, kept = np.random.default_rng(0), []
    for seed in range(60):
        tree = irnet.grow(30, rng=seed)
        if len(find_modules(tree, method="macrohubs").modules) > 1:
            tree.add_edge(*rng.choice(list(nx.non_edges(tree))))
            kept.append(len(find_modules(tree).modules) > 1)
    assert len(kept) > 30 and np.mean(kept) > 0.75


def test_a_thousand_random_edges_leave_the_macrohubs():
    graph = irnet.grow(10_000, rng=1)
    before = find_modules(graph)
    pairs = np.random.default_rng(0).integers(10_000, size=(1000, 2))
    graph.add_edges_from((u, v) for u, v in pairs.tolist() if u != v)
    after = find_modules(graph)
    assert (after.method, len(after.modules)) == ("macrohubs", len(before.modules))
    assert adjusted_rand(before.labels, after.labels) > 0.75


def test_a_hub_linked_to_everything_does_not_hide_the_blocks():
    drawn = planted([150] * 2, 0.04, 0.002)
    graph = drawn.graph()
    graph.add_edges_from((300, node) for node in range(300))
    assert adjusted_rand(drawn.labels, find_modules(graph).labels[:300]) > 0.9


def test_hubs_that_share_their_followers_share_a_module():
    assert len(find_modules(nx.complete_bipartite_graph(2, 100)).modules) == 1


@pytest.mark.parametrize("links", [1, 2, 4])
def test_preferential_attachment_makes_no_modules(links):
    assert len(find_modules(nx.barabasi_albert_graph(1000, links, seed=0)).modules) == 1


def test_blocks_too_faint_to_repay_their_description_are_found():
    drawn = planted([1000] * 2, 0.004, 0.001)
    assert adjusted_rand(drawn.labels, find_modules(drawn.network).labels) > 0.2


@pytest.mark.parametrize("k", [None, 14])
def test_a_graph_too_large_for_every_proposal_gets_its_blocks(monkeypatch, k):
    monkeypatch.setattr("irnet.modules.blocks.fitting.EFFORT", 0)
    monkeypatch.setattr("irnet.modules.blocks.fitting.MOST_EDGES_IF_SMALL", 0)
    drawn = planted([200] * 14, 0.07, 0.002)
    assert adjusted_rand(drawn.labels, find_modules(drawn.network, k).labels) > 0.99


def test_blocks_joined_by_mistake_are_parted():
    drawn = planted([400] * 6, 0.04, 0.002)
    graph, joined = graph_of(drawn.network), np.array([0, 0, 0, 1, 1, 2])[drawn.labels]
    likelihood = fitted_likelihood(graph.merged(joined), 1.0)
    parted = bisected(graph, joined, likelihood, np.random.default_rng(0))
    assert parted.max() == 5 and adjusted_rand(drawn.labels, parted) > 0.8


def test_the_linkage_is_scipys():
    weights = np.random.default_rng(0).random(40 * 39 // 2)
    graph = graph_of(Network.of(squareform(weights)))
    sizes, densities = [1] * 40, []
    for kept, absorbed, links in average_linkage(graph):
        densities.append(links / sizes[kept] / sizes[absorbed])
        sizes[kept] += sizes[absorbed]
    assert sorted(densities) == pytest.approx(sorted(1 - linkage(1 - weights, "average")[:, 2]))


def test_the_published_partition_does_not_depend_on_the_blas_kernel():
    script = (
        "import irnet, networkx as nx\n"
        "for graph in nx.balanced_tree(3, 4), nx.ring_of_cliques(20, 4), nx.grid_2d_graph(8, 8):\n"
        "    print(irnet.find_modules(graph, method='published').labels.tolist())"
    )
    own, old = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | kernel)
        for kernel in ({}, {"OPENBLAS_CORETYPE": "Nehalem"})
    )
    assert own == old
