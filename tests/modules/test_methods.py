"""The published method, the blocks and the macrohubs, on graphs whose answer is known."""

import tracemalloc
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import eigvalsh_tridiagonal, qr
from threadpoolctl import threadpool_limits

import irnet
from irnet import find_modules
from irnet.io.network import Network
from irnet.modules import eigenvalue_bound
from irnet.modules.blocks.mean_field import _affinities
from irnet.modules.inputs import graph_of
from irnet.modules.published.partition import passes_test
from irnet.modules.published.spectrum import Spectrum
from irnet.modules.spectral.eigensolver import Subspace, dense_eigenpairs
from irnet.modules.spectral.k_means import _pivots
from tests.modules.judges import adjusted_rand, as_sets, planted

FINDERS = [None, "blocks", "phi", "published"]

pytestmark = pytest.mark.filterwarnings("ignore:the graph has too few cycles")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, LAPACK's threads spend seconds waiting for each other."""
    with threadpool_limits(1):
        yield


def passes_zhangs_test(graph, modules):
    return all(
        2 * graph.subgraph(one).number_of_edges() > nx.cut_size(graph, one, other)
        for one in modules
        for other in modules
        if other is not one
    )


@pytest.mark.parametrize(
    "graph",
    [nx.Graph(nx.karate_club_graph().edges), nx.path_graph(13), nx.gnm_random_graph(60, 200, 1)],
)
def test_the_published_method_stops_at_the_first_failure(graph):
    found = find_modules(graph, method="published")
    count = len(found.modules)
    ladder = [find_modules(graph, k, method="published").modules for k in range(2, count + 2)]
    assert [passes_zhangs_test(graph, m) for m in ladder] == [True] * (count - 1) + [False]
    assert ladder[-2] == found.modules


def test_the_published_test_is_strict():
    """Cutting a ring of four in half gives L_kk = L_kl = 2."""
    ring, path = (graph_of(Network.of(graph)) for graph in (nx.cycle_graph(4), nx.path_graph(4)))
    halves = np.array([0, 0, 1, 1])
    assert (passes_test(ring.merged(halves)), passes_test(path.merged(halves))) == (False, True)


def test_the_published_partition_is_a_k_means_of_the_eigenvectors():
    graph = nx.gnm_random_graph(80, 400, seed=2)
    links = nx.to_numpy_array(graph)
    rows = np.linalg.eigh(2 * links - np.diag(links.sum(axis=1)))[1][:, -4:]
    labels = find_modules(graph, 4, method="published").labels
    centres = np.array([rows[labels == k].mean(axis=0) for k in range(4)])
    assert (np.linalg.norm(rows[:, None] - centres, axis=2).argmin(axis=1) == labels).all()


@pytest.mark.parametrize(
    "build", [lambda: irnet.grow(1000, rng=2), lambda: planted([150] * 4, 0.1, 0.005).graph()]
)
def test_the_sparse_eigensolver_agrees_with_the_dense_one(build, monkeypatch):
    monkeypatch.setattr("irnet.modules.published.spectrum.LARGEST_FULL_SPECTRUM", 300)
    graph = build()
    links = nx.to_numpy_array(graph)
    assert hasattr(Spectrum(graph_of(Network.of(graph)), 4).parts[0], "subspace")
    values = np.linalg.eigvalsh(2 * links - np.diag(links.sum(axis=1)))
    assert eigenvalue_bound(graph, 4) == pytest.approx(values[-4:].sum(), abs=1e-4)


@pytest.mark.parametrize("method", FINDERS)
@pytest.mark.parametrize(
    "piece", [nx.complete_graph(6), nx.petersen_graph(), nx.star_graph(9), nx.path_graph(2)]
)
@pytest.mark.parametrize("copies", [3, 70])
def test_identical_components_are_the_modules(method, piece, copies):
    graph = nx.disjoint_union_all([piece] * copies)
    found = find_modules(graph, copies, method=method)
    assert as_sets(found.modules) == as_sets(nx.connected_components(graph))
    assert found.hierarchy == list(range(copies))


@pytest.mark.parametrize("method", [None, "blocks", "phi"])
def test_components_and_isolated_nodes_are_found_without_k(method):
    pieces = [nx.complete_graph(7), nx.complete_graph(7), nx.star_graph(5), nx.empty_graph(2)]
    graph = nx.disjoint_union_all(pieces)
    found = find_modules(graph, method=method)
    assert as_sets(found.modules) == as_sets(nx.connected_components(graph))


@pytest.mark.parametrize("method", FINDERS)
@pytest.mark.parametrize(
    "graph", [nx.empty_graph(1), nx.complete_graph(9), nx.complete_graph(310), nx.star_graph(2000)]
)
def test_complete_graphs_and_stars_are_one_module(method, graph):
    found = find_modules(graph, method=method)
    assert found.modules == [set(graph)]
    assert found.phi == Fraction(2 * graph.number_of_edges(), len(graph))


@pytest.mark.parametrize("method", FINDERS)
def test_a_long_path_is_cut_once_near_its_middle(method):
    found = find_modules(nx.path_graph(5000), 2, method=method)
    assert np.count_nonzero(np.diff(found.labels)) == 1
    assert found.sizes[1] >= 2400


def test_blocks_give_way_to_phi_where_cycles_are_too_few():
    with pytest.warns(irnet.Notice, match="phi was used"):
        found = find_modules(nx.cycle_graph(30), 3, method="blocks")
    assert (found.method, found.sizes.tolist()) == ("phi", [10, 10, 10])


def test_a_spatial_graph_is_cut_into_regions():
    """Its leading eigenvectors sit on single dense spots, and say nothing of the rest."""
    graph = nx.random_geometric_graph(3000, 0.04, seed=0)
    left = [node for node, (x, _) in graph.nodes(data="pos") if x < 0.5]
    assert find_modules(graph, 2).links[0, 1] <= 1.5 * nx.cut_size(graph, left)


def test_the_eigensolver_converges_deep_into_the_spectrum_of_a_long_path():
    ends = np.r_[1, np.full(4998, 2), 1]
    values = eigvalsh_tridiagonal(-ends, np.full(4999, 2.0))
    assert eigenvalue_bound(nx.path_graph(5000), 40) == pytest.approx(values[-40:].sum(), abs=1e-5)


def test_a_failure_of_lapack_is_not_passed_on(monkeypatch):
    """Which matrices it fails on depends on the processor."""

    def fail(matrix):
        raise np.linalg.LinAlgError

    monkeypatch.setattr(np.linalg, "eigh", fail)
    assert dense_eigenpairs(np.array([[2.0, 1], [1, 2]]))[0] == pytest.approx([3, 1])


@pytest.mark.parametrize("links", [1, 2])
def test_merging_twins_keeps_the_leading_eigenpairs(links):
    network = irnet.grow(600, model=irnet.Model(links=links), output="network", rng=2)
    graph = graph_of(network)
    matrix = 2 * graph.adjacency.toarray() - np.diag(graph.volumes)
    spectrum = Spectrum(graph, 200)
    values, rows = spectrum.leading(200)
    vectors = rows[spectrum.classes]
    assert len(rows) < 500
    assert values == pytest.approx(np.linalg.eigvalsh(matrix)[::-1][:200])
    np.testing.assert_allclose(vectors.T @ matrix @ vectors, np.diag(values), atol=1e-9)


def test_the_shortlist_picks_the_rows_of_a_pivoted_qr():
    vectors = np.random.default_rng(0).normal(size=(2000, 30))
    assert (_pivots(vectors, np.ones(2000)) == qr(vectors.T, pivoting=True)[2][:30]).all()


@pytest.mark.parametrize("rest", [0, 1e-9])
def test_vectors_that_a_filter_makes_parallel_are_parted_again(rest):
    """A macrohub's eigenvalue dwarfs the others in the inverted matrix of a tree."""
    values = np.r_[1, np.full(49, rest)]
    space = Subspace(lambda block: values[:, None] * block, 50, 0, 1, np.float64)
    space.vectors = np.eye(50)[:, :1] + rest * np.eye(50)[:, 1:7]
    space.sharpen(1e-8)
    assert space.vectors.T @ space.vectors == pytest.approx(np.eye(6))
    assert space.values == pytest.approx(values[:6])


@pytest.mark.parametrize("method", FINDERS)
def test_a_graph_without_edges_gets_any_count(method):
    found = find_modules(nx.empty_graph(400), 7, method=method)
    assert (len(found.modules), found.phi) == (7, 0)


@pytest.mark.parametrize(
    ("sizes", "inside", "between"),
    [
        ([500, 100, 40, 20], [0.08, 0.25, 0.5, 0.8], 0.01),
        ([25] * 5, 0.6, 0.03),
        ([1500] * 6, 0.012, 0.0004),
        ([30] * 80, 0.5, 0.001),
    ],
)
@pytest.mark.parametrize("k_given", [False, True])
def test_planted_blocks_are_recovered(sizes, inside, between, k_given):
    drawn = planted(sizes, inside, between)
    found = find_modules(drawn.network, len(sizes) if k_given else None)
    assert (found.method, len(found.modules)) == ("blocks", len(sizes))
    assert adjusted_rand(drawn.labels, found.labels) >= 0.98


def test_pendant_leaves_follow_their_neighbours_and_change_nothing():
    graph = planted([100] * 4, 0.13, 0.03).graph()
    before = find_modules(graph, 4)
    graph.add_edges_from((80 * leaf, 400 + leaf) for leaf in range(5))
    after = find_modules(graph, 4)
    assert as_sets(m & set(range(400)) for m in after.modules) == as_sets(before.modules)
    assert all(after.module_of[80 * leaf] == after.module_of[400 + leaf] for leaf in range(5))


def test_broad_degrees_do_not_hide_the_blocks():
    rng = np.random.default_rng(0)
    labels, weights = np.arange(900) % 3, (1 + rng.pareto(1.5, 900)).clip(0, 30)
    chances = np.outer(weights, weights) * np.where(labels == labels[:, None], 0.012, 0.0008)
    network = Network(range(900), np.argwhere(np.triu(rng.random((900, 900)) < chances, 1)))
    assert adjusted_rand(labels, find_modules(network).labels) >= 0.9


@pytest.mark.parametrize(("order", "degree"), [(100, 10), (1000, 10), (3000, 5)])
def test_each_component_of_a_random_graph_is_one_module(order, degree):
    graph = planted([order], degree / order, 0).graph()
    assert as_sets(find_modules(graph).modules) == as_sets(nx.connected_components(graph))


@pytest.mark.parametrize(("cliques", "size"), [(2, 4), (12, 4), (100, 5), (300, 4), (1500, 6)])
def test_a_ring_of_cliques_has_a_module_to_each(cliques, size):
    found = find_modules(nx.ring_of_cliques(cliques, size))
    assert found.labels.tolist() == [node // size for node in range(cliques * size)]


@pytest.mark.parametrize("rule", "ab")
@pytest.mark.parametrize("k", [2, 5])
def test_a_hub_is_not_parted_from_its_followers(rule, k):
    """Hubs against the rest is a fine block model, but its blocks are not modules."""
    network = irnet.grow(3000, model=irnet.Model(links=2, rule=rule), output="network", rng=1)
    assert find_modules(network, k).links.diagonal().all()


def test_no_block_prefers_another_to_itself():
    links = np.array([[10.0, 400, 5], [400, 10, 5], [5, 5, 300]])
    affinity = _affinities(links, np.outer(links.sum(0), links.sum(0)) / links.sum())
    assert (affinity <= affinity.diagonal()).all()


@pytest.mark.parametrize("method", ["blocks", "phi", "published"])
def test_memory_is_far_below_a_dense_matrix(method):
    network = planted([2500] * 4, 0.006, 0.0004).network
    find_modules(nx.barbell_graph(9, 0), 2, method=method)
    tracemalloc.start()
    try:
        find_modules(network, 4, method=method)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < network.size**2 / 2


@pytest.mark.parametrize(
    ("size", "share", "least"), [(60, None, 4), (3000, None, 31), (30_000, "1/2000", 16)]
)
def test_a_tree_has_one_connected_module_to_each_macrohub(size, share, least):
    tree = irnet.grow(size, rng=3)
    found = find_modules(tree, min_share=share)
    hubs = {node for node, degree in tree.degree if degree >= least}
    assert (found.method, found.hub_degree) == ("macrohubs", least)
    assert [len(module & hubs) for module in found.modules] == [1] * len(hubs)
    assert all(nx.is_connected(tree.subgraph(module)) for module in found.modules)
    assert len(find_modules(tree, method="phi").modules) >= len(hubs)


def test_the_path_between_two_hubs_is_cut_where_phi_is_greatest():
    tree = nx.path_graph(8)
    tree.add_edges_from((0 if leaf < 12 else 7, leaf) for leaf in range(8, 40))
    assert find_modules(tree).modules[1] == {*range(7), *range(8, 12)}


def test_one_cycle_does_not_hide_the_macrohubs():
    graph = irnet.grow(3000, rng=3)
    before = find_modules(graph)
    hub = max(graph, key=graph.degree)
    graph.add_edge(*[node for node in graph[hub] if graph.degree[node] == 1][:2])
    found = find_modules(graph)
    assert (found.method, found.hub_degree, found.modules) == ("macrohubs", 31, before.modules)
    assert len(found.modules) > len(find_modules(graph, method="blocks").modules) == 1


def test_a_random_tree_has_no_macrohubs_to_show():
    assert len(find_modules(nx.random_labeled_tree(2000, seed=0)).modules) == 1


def test_blocks_and_macrohubs_compete_by_their_evidence():
    found = []
    for size in (24, 300):
        graph = nx.barbell_graph(6, 0)
        graph.add_edges_from((leaf % 12, leaf) for leaf in range(12, size))
        found.append(find_modules(graph))
    assert [(each.method, len(each.sizes)) for each in found] == [("blocks", 2), ("macrohubs", 12)]
    assert find_modules(graph, method="blocks").sizes.tolist() == [150, 150]


@pytest.mark.parametrize("wheels", [0, 1, 3])
def test_a_least_share_gives_macrohub_modules_on_any_graph(wheels):
    pieces = [nx.wheel_graph(12)] * wheels + [nx.cycle_graph(5), nx.path_graph(3)]
    graph = nx.disjoint_union_all(pieces)
    expected = as_sets(nx.connected_components(graph))
    graph.add_edges_from((12 * wheel - 1, 12 * wheel + 1) for wheel in range(1, wheels))
    assert as_sets(find_modules(graph, min_share=0.2).modules) == expected
