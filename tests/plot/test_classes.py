"""The figure of realizations, read back from its lines, dots and text."""

import re
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import sympy
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex

import irnet
from irnet import InputError, Model, TooLargeError, plot
from irnet.plot.style import COLOURS

ROLES = {"#ffffff": "leaf", COLOURS[1]: "nucleus", COLOURS[0]: "root"}


def weights_of(ax):
    return [text for text in ax.texts if not text.get_text().startswith("$N")]


def fraction(text):
    return Fraction(*map(int, re.findall(r"\d+", text)))


def read_back(ax):
    """Return each drawn graph, whose nodes are places on the page, with the text under it."""
    page = nx.Graph()
    for each in ax.collections:
        if isinstance(each, LineCollection):
            page.add_edges_from((tuple(tail), tuple(head)) for tail, head in each.get_segments())
        elif isinstance(each, PathCollection):
            role = ROLES[to_hex(each.get_facecolor()[0])]
            page.add_nodes_from(map(tuple, each.get_offsets().data), role=role)
    found = []
    for nodes in nx.connected_components(page):
        x, y = np.array(list(nodes)).T
        under = [
            text
            for text in weights_of(ax)
            if np.isclose(text.get_position()[0], (x.min() + x.max()) / 2)
            and text.get_position()[1] < y.min()
        ]
        nearest = max(under, key=lambda text: text.get_position()[1])
        found.append((page.subgraph(nodes), nearest.get_text()))
    return found


def test_the_default_figure_is_every_tree_up_to_six_nodes():
    ax = plot.figure("realizations")
    assert [str(fraction(text.get_text())) for text in weights_of(ax)] == [
        *("1", "1", "2/3", "1/3", "1/2", "5/12", "1/12"),
        *("2/5", "37/120", "1/9", "11/120", "13/180", "1/60"),
    ]
    headings = [text.get_text() for text in ax.texts if text not in weights_of(ax)]
    assert headings == [f"$N = {n}$" for n in range(2, 7)]


@pytest.mark.parametrize(
    ("size", "model"),
    [
        (8, Model()),
        (5, Model(directed=True, redirect="1/3")),
        (6, Model(links=2, rule="b")),
        (6, Model(start=nx.cycle_graph(4))),
    ],
    ids=str,
)
def test_each_drawing_stands_over_its_own_probability(size, model):
    drawings = read_back(plot.realizations(irnet.ensemble(size, model=model)))
    assert sum(fraction(text) for _, text in drawings) == 1
    for graph, text in drawings:
        roles = dict(graph.nodes(data="role"))
        roots = [node for node in graph if roles[node] == "root"]
        assert roots == [max(graph, key=lambda place: place[1])] * model.directed
        for node in roles.keys() - roots:
            assert roles[node] == ("nucleus" if graph.degree[node] > model.links else "leaf")
        exact = irnet.probability(graph, model=model, root=roots[0] if roots else None)
        assert fraction(text) == exact.probability


def test_a_symbolic_weight_is_the_polynomial_with_its_sign():
    model = Model(redirect="r")
    for graph, text in read_back(plot.realizations(irnet.ensemble(6, model=model))):
        top, bottom = re.fullmatch(r"\$\\dfrac\{(.*)\}\{(\d+)\}\$", text).groups()
        written = sympy.parse_expr(re.sub(r"\^\{(\d+)\}", r"**\1", top), transformations="all")
        exact = irnet.probability(graph, model=model).probability
        assert sympy.expand(written / int(bottom) - sympy.sympify(str(exact))) == 0


def test_a_long_fraction_is_rounded_and_says_so():
    model = Model(redirect="0.123456789")
    best = irnet.ensemble(7, model=model, top=2)
    ax = plot.realizations(best)
    assert ax.texts[0].get_text() == "$N = 7$\ntop 2"
    assert ax.texts[1].get_text() == rf"$\approx {float(best[0].probability):.4g}$"


def test_nothing_overlaps_or_leaves_the_page():
    ax = plot.realizations(irnet.ensembles(8))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    places = [place for graph, _ in read_back(ax) for place in graph]
    assert not any(box.count_contains(ax.transData.transform(places)) for box in boxes)
    inches = np.array(places) @ [1, 1j]
    assert np.sort(abs(inches[:, None] - inches))[:, 1].min() > 0.1


def test_what_no_page_can_show_is_refused():
    with pytest.raises(TooLargeError, match="300 classes"):
        plot.realizations(irnet.ensemble(12))
    with pytest.raises(TooLargeError, match="30 nodes"):
        plot.realizations(irnet.ensemble(31, model=Model(directed=True)))
    with pytest.raises(InputError, match="no ensemble"):
        plot.realizations([])
