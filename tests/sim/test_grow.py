"""Single networks."""

import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet import InputError, Model, grow, read_graph, simulate
from irnet.io.formats import GRAPH_FORMATS
from irnet.model.shapes import Shape
from tests import strategies
from tests.sim.fit import agrees


@given(strategies.models(), st.integers(0, 300))
def test_every_output_is_the_same_network(model, added):
    size, first = model.start.size + added, len(model.start.edges)
    graph, edges, sparse = (
        grow(size, model=model, output=kind, rng=1) for kind in ("networkx", "edges", "sparse")
    )
    assert (list(graph), graph.is_directed()) == (list(range(size)), model.directed)
    assert graph.number_of_edges() == len(edges)
    assert all(graph.has_edge(*edge) for edge in edges.tolist())
    assert (sparse != nx.to_scipy_sparse_array(graph)).nnz == 0
    assert Shape.of(edges[:first]) == model.start
    newcomers, hosts = edges[first:].T
    assert newcomers.tolist() == np.repeat(range(model.start.size, size), model.links).tolist()
    assert (hosts < newcomers).all()


def test_a_large_tree_has_the_nucleus_of_its_ensemble():
    """Past 255 hosts, the kernel no longer finds every leaf's host in its table of bytes."""

    def growth(edges):
        early, late = (np.sum(np.bincount(edges[:n].ravel()) > 1) for n in (29_999, None))
        return late / early

    grown = [growth(grow(3e5, output="edges", rng=seed)) for seed in range(200)]
    early, late = simulate([3e4, 3e5], runs=2000, keep_values=True, rng=1).values[:, :, 0].T
    stderr = np.std(late / early) * (1 / 200 + 1 / 2000) ** 0.5
    assert agrees(np.mean(grown), stderr, np.mean(late / early))


@pytest.mark.parametrize("format", GRAPH_FORMATS)
def test_a_file_reads_back(command, tmp_path, format):
    path = tmp_path / "network"
    assert (
        command("grow", 50, "--links", 2, "--seed", 3, "--format", format, "-o", path).status == 0
    )
    read, grown = read_graph(path), grow(50, model=Model(links=2), rng=3)
    assert nx.is_isomorphic(read, grown)


def test_the_seed_that_was_drawn_is_reported(command):
    first = command("grow", 200)
    (seed,) = re.findall(r"--seed (\d+)", first.err)
    assert command("grow", 200, "--seed", seed) == (0, first.out, "")
    graph = grow(200)
    assert grow(200, rng=graph.graph["seed"]).edges == graph.edges != grow(200).edges


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("1", "at least 2"),
        ("1e12", "too large"),
        ("2e9 --links 100", "memory"),
        ("1e6 --format graph6", "graph6"),
        ("10 --format png", "unknown"),
        ("10 --redirect r", "needs a number"),
    ],
)
def test_bad_input_is_refused(command, tmp_path, words, cause):
    assert command("grow", *words.split(), "-o", tmp_path / "out.txt").is_refusal(cause)
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_output_is_refused():
    with pytest.raises(InputError, match="did you mean 'edges'"):
        grow(10, output="edge")


@pytest.mark.parametrize(
    ("names", "fresh"),
    [
        (["hub", "a", "b"], ["3", "4"]),
        (["1", "0", "2"], ["3", "4"]),
        ([2, 0, 1], [3, 4]),
        ([10, 3, 4], [11, 12]),
        (["a", "4", "b"], ["5", "6"]),
    ],
)
def test_a_start_keeps_its_names(names, fresh):
    start = nx.star_graph(names)
    model = Model(start=start)
    graph = grow(5, model=model, rng=1)
    assert set(graph) == {*names, *fresh}
    assert nx.utils.graphs_equal(nx.Graph(graph.subgraph(names).edges), start)
    matrix = grow(5, model=model, output="sparse", rng=1)
    assert (matrix != nx.to_scipy_sparse_array(graph)).nnz == 0
    if isinstance(names[0], int):
        edges = grow(5, model=model, output="edges", rng=1).tolist()
        assert nx.utils.edges_equal(nx.Graph(edges).edges, graph.edges)


@pytest.mark.parametrize("options", [[], ["--directed", "--redirect", "1/2"], ["--links", 2]])
def test_a_file_grows_on(command, tmp_path, options):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    command("grow", 20, "--seed", 1, "-o", first, *options)
    assert command("grow", 40, "--seed", 2, "--start", first, "-o", second, *options).status == 0
    small, large = read_graph(first), read_graph(second)
    assert set(map(str, large)) == set(map(str, range(40)))
    assert nx.utils.edges_equal(large.subgraph(small).edges, small.edges)


@pytest.mark.parametrize("model", [Model(), Model(redirect="1/2", start=nx.path_graph(4))], ids=str)
@pytest.mark.parametrize("size", [4, 400])
def test_a_nucleus_is_in_order_of_joining(model, size):
    graph, order = nx.Graph(), []
    for edge in grow(size, model=model, output="edges", rng=1).tolist():
        graph.add_edge(*edge)
        order += [node for node in edge if graph.degree(node) == 2]
    tree = grow(size, model=model, output="nucleus", rng=1)
    assert (tree.size, tree.parents[0]) == (size, -1)
    assert tree.degrees.tolist() == [graph.degree(node) for node in order]
    assert all(graph.has_edge(order[i], order[tree.parents[i]]) for i in range(1, len(order)))


def test_the_nucleus_of_any_size():
    tree = grow(1e10, output="nucleus", rng=1)
    assert (tree.size, tree.degrees.sum() + tree.leaves.sum()) == (10**10, 2 * 10**10 - 2)
    assert tree.degrees.min() == 2
    assert (tree.parents < np.arange(len(tree.parents))).all()
    assert grow(2, output="nucleus").size == 2
    with pytest.raises(InputError, match="only a tree"):
        grow(10, model=Model(links=2), output="nucleus")
