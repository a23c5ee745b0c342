"""Canonical forms, symmetries and observables, against networkx."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.model import shape_of
from irnet.model.observables import Observable
from irnet.model.shapes import Shape
from tests import strategies

graphs = strategies.trees(most=8) | st.sampled_from(nx.graph_atlas_g()[1:]).map(shape_of)


def test_keys_tell_all_small_graphs_apart():
    distinct = [*nx.graph_atlas_g()[1:], *nx.nonisomorphic_trees(10)]
    assert len({shape_of(graph).key() for graph in distinct}) == len(distinct)


@given(graphs | strategies.trees(most=30), st.data())
def test_relabelling_keeps_the_canonical_form(shape, data):
    canonical = data.draw(strategies.relabelled(shape)).canonical()
    assert canonical == shape.canonical()
    assert nx.is_isomorphic(canonical.to_networkx(), shape.to_networkx())


@given(graphs)
def test_automorphisms(shape):
    graph = shape.to_networkx()
    symmetries = list(nx.vf2pp_all_isomorphisms(graph, graph))
    assert shape.automorphisms() == len(symmetries)
    if shape.is_tree:
        assert shape.automorphisms(rooted=True) == sum(each[0] == 0 for each in symmetries)


@given(graphs | strategies.trees(least=60, most=70))
def test_graph6(shape):
    assert shape.graph6.encode() == nx.to_graph6_bytes(shape.to_networkx(), header=False).strip()
    assert shape.size > 62 or Shape.from_graph6(shape.graph6) == shape


@pytest.mark.parametrize(
    ("name", "links", "value"),
    [
        ("nucleus", 1, 6),
        ("nucleus", 2, 4),
        ("Max-Degree", 1, 4),
        ("degree-rank:5", 1, 2),
        ("degree-count:3", 1, 3),
        ("diameter", 1, 4),
    ],
)
def test_observables(name, links, value):
    assert Observable.parse(name).of(shape_of(nx.lollipop_graph(4, 3)), links) == value
