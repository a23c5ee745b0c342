"""Every method weighs the edges, whatever their unit and wherever they come from."""

import json
from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import squareform
from sympy.utilities.iterables import multiset_partitions

import irnet
from benchmarks.planted import weighted_groups
from irnet import find_modules
from irnet.modules import METHODS, eigenvalue_bound, nested_probabilities, phi
from tests.modules.judges import adjusted_rand, as_sets, planted, random_graphs, shuffled

pytestmark = pytest.mark.filterwarnings("ignore:the graph has too few cycles")


@st.composite
def weighted_graphs(draw, most=8):
    graph = draw(random_graphs(most))
    for _, _, data in graph.edges(data=True):
        data["weight"] = draw(st.integers(1, 500)) / 100
    return graph


def phi_by_definition(graph, partition):
    total = Fraction(0)
    for module in map(set, partition):
        for u, v, weight in graph.edges(module, data="weight"):
            total += Fraction(str(weight)) * (2 if {u, v} <= module else -1) / len(module)
    return total


@given(weighted_graphs(most=5))
def test_phi_and_its_optimum_and_bound_are_weighted(graph):
    best = max(phi_by_definition(graph, each) for each in multiset_partitions(len(graph)))
    found = find_modules(graph, method="exact")
    assert found.phi == phi(graph, found.modules) == best
    assert best <= eigenvalue_bound(graph, len(found.modules)) + 1e-6


@given(
    weighted_graphs(),
    st.sampled_from([None, *METHODS]),
    st.sampled_from([1e-9, 3, 1e12]),
    st.data(),
)
def test_the_unit_and_the_order_change_nothing(graph, method, unit, data):
    other = data.draw(shuffled(graph))
    other.add_weighted_edges_from((u, v, w * unit) for u, v, w in graph.edges(data="weight"))
    first, second = (find_modules(each, method=method) for each in (graph, other))
    assert (first.modules, first.hierarchy) == (second.modules, second.hierarchy)
    assert float(second.phi) == pytest.approx(float(first.phi) * unit, abs=1e-9 * unit)


@pytest.mark.parametrize("method", [None, "blocks", "phi", "published", "exact"])
def test_every_method_finds_groups_that_only_the_weights_hold(method):
    drawn = weighted_groups([6, 5, 4], 30, 0)
    assert find_modules(drawn.network, 3, method=method).modules == drawn.modules


def test_the_path_between_two_hubs_is_cut_at_its_light_link():
    tree = nx.path_graph(6)
    tree.add_edges_from((0 if leaf % 2 else 5, leaf) for leaf in range(6, 46))
    tree.edges[3, 4]["weight"] = 0.01
    found = find_modules(tree)
    assert found.method == "macrohubs"
    assert [found.module_of[node] for node in range(6)] == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("count", [3, 10])
def test_the_number_of_weighted_groups_is_found(count):
    drawn = weighted_groups([15] * count, 3, 1)
    assert adjusted_rand(drawn.labels, find_modules(drawn.network).labels) >= 0.95


def test_a_weighted_hierarchy_is_found():
    labels, tree = np.repeat(range(4), [18, 16, 14, 12]), [[0, 1], [2, 3]]
    means = nested_probabilities(tree, [1, 0.5, 0.1])[np.ix_(labels, labels)]
    noise = squareform(np.random.default_rng(0).uniform(0.5, 1.5, 60 * 59 // 2))
    found = find_modules(means * noise)
    assert (found.labels.tolist(), found.hierarchy) == (labels.tolist(), tree)
    assert found.probabilities[0, 1] == pytest.approx((means * noise)[:18, 18:34].mean())


@pytest.mark.parametrize("size", [30, 320])
@pytest.mark.parametrize("law", ["random", "exponential", "lognormal", "standard_cauchy"])
def test_weights_of_pure_noise_make_one_module(size, law):
    weights = abs(getattr(np.random.default_rng(0), law)(size=size * (size - 1) // 2))
    assert len(find_modules(squareform(weights)).modules) == 1


def test_one_huge_weight_hides_no_blocks():
    drawn = planted([40] * 3, 0.4, 0.02)
    graph = drawn.graph()
    graph.add_edge(0, 119, weight=1e6)
    assert find_modules(graph).modules == drawn.modules


@pytest.mark.filterwarnings("ignore:.*dropped weights")
def test_every_kind_of_graph_brings_its_weights():
    network = weighted_groups([10, 8], 10, 0).network
    graph, matrix = network.to_networkx(), network.to_sparse()
    for each in (graph, igraph.Graph.from_networkx(graph), matrix, matrix.toarray()):
        found = find_modules(each)
        assert found.sizes.tolist() == [10, 8]
        assert found.modularity == pytest.approx(nx.community.modularity(graph, found.modules))
        assert len(find_modules(each, weights=False).modules) == 1


def test_an_array_of_grown_edges_is_a_graph():
    edges, graph = (irnet.grow(500, output=kind, rng=1) for kind in ("edges", "networkx"))
    assert as_sets(find_modules(edges).modules) == as_sets(find_modules(graph).modules)


@pytest.fixture
def signed_file(tmp_path):
    pairs = nx.complete_graph(8).edges
    rows = (f"{u},{v},{0.9 if u // 4 == v // 4 else -0.9}\n" for u, v in pairs)
    (tmp_path / "signed.csv").write_text("".join(["source,target,r\n", *rows]))
    return tmp_path / "signed.csv"


def test_negative_weights_get_a_message_with_the_choices(command, signed_file):
    for word in ("16 of the weights are negative", "--negative", "--no-weights"):
        assert command("modules", signed_file).is_refusal(word)


@pytest.mark.parametrize(
    ("options", "count", "source"),
    [
        (["--negative", "drop"], 2, "column 'r'"),
        (["--negative", "absolute"], 1, "column 'r'"),
        (["--no-weights"], 1, None),
    ],
)
def test_the_output_says_which_weights_were_used(command, signed_file, options, count, source):
    record = json.loads(command("modules", signed_file, *options, "--format", "json").out)
    assert (len(record["modules"]), record["weights"]) == (count, source)
    assert (source or "none") in command("modules", signed_file, *options).out


@pytest.mark.parametrize("suffix", ["graphml", "gml", "gexf"])
def test_the_network_is_written_with_its_modules(command, tmp_path, suffix):
    labels = np.repeat(range(3), [12, 10, 8])
    means = nested_probabilities([[0, 2], 1], [1, 0.4, 0.05])[np.ix_(labels, labels)]
    irnet.write_graph(means - np.eye(30), tmp_path / "in.graphml")
    command("modules", tmp_path / "in.graphml", "-o", tmp_path / f"out.{suffix}")
    graph = getattr(nx, f"read_{suffix}")(tmp_path / f"out.{suffix}")
    places = [(data["module"], data["group"], data["hierarchy"]) for data in graph.nodes.values()]
    assert places == [(0, 0, "0/0")] * 12 + [(1, 1, "1")] * 10 + [(2, 0, "0/1")] * 8
    assert graph.edges["0", "29"]["weight"] == 0.4


def test_the_table_counts_isolated_nodes_in_one_line():
    text = repr(find_modules(nx.disjoint_union(nx.barbell_graph(5, 0), nx.empty_graph(500))))
    assert text.startswith("2 modules and 500 isolated nodes")
    assert ["Φ", "7.6"] in map(str.split, text.splitlines())
    assert len(text.splitlines()) < 25
