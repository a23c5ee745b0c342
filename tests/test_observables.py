"""The plain definition of each observable, against networkx."""

import networkx as nx
import pytest

from irnet import InputError
from irnet.model import shape_of
from irnet.model.observables import DEFINITIONS, Observable


def degrees(graph):
    return sorted((degree for _, degree in graph.degree), reverse=True)


BY_NETWORKX = {
    "nucleus": lambda graph: sum(degree > 2 for degree in degrees(graph)),
    "leaves": lambda graph: degrees(graph).count(1),
    "edges": nx.number_of_edges,
    "Max-Degree": lambda graph: degrees(graph)[0],
    "degree-rank:3": lambda graph: degrees(graph)[2],
    "degree-count:3": lambda graph: degrees(graph).count(3),
    "diameter": nx.diameter,
    "mean-distance": nx.average_shortest_path_length,
    "triangles": lambda graph: sum(nx.triangles(graph).values()) / 3,
    "clustering": nx.average_clustering,
    "assortativity": nx.degree_assortativity_coefficient,
    "height": lambda graph: nx.eccentricity(graph, 0),
    "degree-of:0": lambda graph: graph.degree(0),
    "degree-of:4": lambda graph: graph.degree(4),
    "hub-birth": lambda graph: max(graph, key=graph.degree),
}


def test_every_observable_is_compared():
    assert {Observable.parse(name).kind for name in BY_NETWORKX} == set(DEFINITIONS)


@pytest.mark.parametrize("name", BY_NETWORKX)
def test_an_observable_equals_that_of_networkx(name):
    observable = Observable.parse(name)
    for seed in range(20):
        graph = nx.gnm_random_graph(12, seed, seed)
        graph.add_edges_from(nx.random_labeled_tree(12, seed=seed).edges)
        value = observable.of(shape_of(graph), links=2)
        assert float(value) == pytest.approx(BY_NETWORKX[name](graph), abs=1e-12)
        assert isinstance(value, int) == observable.whole


def test_distances_are_between_connected_nodes():
    shape = shape_of(nx.Graph([(0, 1), (2, 3), (3, 4)]))
    names = ("diameter", "mean-distance", "height")
    assert [Observable(name).of(shape, 1) for name in names] == [2, 1.25, 1]


def test_what_is_undefined_is_refused():
    with pytest.raises(InputError, match="same degree"):
        Observable("assortativity").of(shape_of(nx.cycle_graph(5)), 1)
    with pytest.raises(InputError, match="at least 6 nodes"):
        Observable.parse("degree-of:5").check_size(5)
    Observable("height").check_exact(rooted=True)
    for name in ("height", "hub-birth", "degree-of:1"):
        with pytest.raises(InputError, match="order"):
            Observable.parse(name).check_exact(rooted=False)
