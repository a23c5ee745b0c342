"""Plain definitions to judge the finder by, and the graphs to try it on."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import strategies as st

import irnet
from irnet.modules import block_model


def phi_by_definition(graph, partition):
    total = Fraction(0)
    for module in partition:
        inside = 2 * graph.subgraph(module).number_of_edges()
        total += Fraction(inside - nx.cut_size(graph, module), len(module))
    return total


def adjusted_rand(first, second):
    table = np.zeros((max(first) + 1, max(second) + 1))
    np.add.at(table, (first, second), 1)
    both, rows, columns, everyone = (
        (counts * (counts - 1)).sum() for counts in (table, table.sum(1), table.sum(0), table.sum())
    )
    expected = rows * columns / everyone
    return (both - expected) / ((rows + columns) / 2 - expected)


def as_sets(modules):
    return set(map(frozenset, modules))


def planted(sizes, inside, between, rng=0):
    return block_model(sizes, np.where(np.eye(len(sizes)), inside, between), rng=rng)


@st.composite
def random_graphs(draw, most=9):
    graph = nx.empty_graph(draw(st.integers(1, most)))
    graph.add_edges_from(pair for pair in combinations(graph, 2) if draw(st.booleans()))
    return graph


@st.composite
def enumerated_graphs(draw):
    model, size = draw(
        st.sampled_from([({}, 10), ({"links": 2}, 7), ({"links": 2, "rule": "b"}, 7)])
    )
    classes = irnet.ensemble(draw(st.integers(4, size)), model=irnet.Model(**model))
    return classes[draw(st.integers(0, len(classes) - 1))].graph()


small_graphs = random_graphs() | enumerated_graphs()


@st.composite
def shuffled(draw, graph):
    """The same graph, with its nodes, its edges and their ends in another order."""
    other = nx.Graph()
    other.add_nodes_from(draw(st.permutations(list(graph))))
    edges = draw(st.permutations(list(graph.edges)))
    other.add_edges_from(edge[:: draw(st.sampled_from([1, -1]))] for edge in edges)
    return other
