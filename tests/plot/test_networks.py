"""The figures of one network: coloured by module, and as a block matrix."""

from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from scipy.spatial import KDTree

import irnet
from irnet import InputError, Notice, TooLargeError, plot
from irnet.io.network import Network
from irnet.modules import block_model
from irnet.plot.large_layout import disc_layout


def read_back(ax):
    """Return the drawn graph, whose nodes are places on the page, each with its colour."""
    page = nx.Graph()
    for dots in ax.collections:
        for place, colour in zip(dots.get_offsets().data, dots.get_facecolors(), strict=True):
            page.add_node(tuple(place), colour=to_hex(colour))
    for patch in ax.patches:
        ends = list(map(tuple, patch.get_path().vertices))
        page.add_edges_from(zip(ends[::2], ends[1::2], strict=True))
    return page


def layer(ax, kind):
    (found,) = (each for each in ax.collections if type(each) is kind)
    return found


def test_every_node_has_its_name_its_edges_and_the_colour_of_its_module():
    graph = nx.Graph(nx.karate_club_graph().edges)
    found = irnet.find_modules(graph, 3)
    ax = plot.network(found)
    page = nx.relabel_nodes(read_back(ax), {text.xy: int(text.get_text()) for text in ax.texts})
    assert set(map(frozenset, page.edges)) == set(map(frozenset, graph.edges))
    colours = nx.utils.groups(dict(page.nodes(data="colour")))
    assert sorted(map(sorted, colours.values())) == sorted(map(sorted, found.modules))
    assert ax.get_title() == "$34$ nodes in $3$ modules"
    for key in ax.get_legend().legend_handles:
        assert key.get_color() == page.nodes[min(found.modules[int(key.get_label())])]["colour"]


def test_ten_thousand_nodes_are_all_drawn_and_keep_apart():
    graph = irnet.grow(10**4, rng=1)
    ax = plot.network(graph)
    page = read_back(ax)
    assert sorted(dict(page.degree).values()) == sorted(dict(graph.degree).values())
    assert [text.get_text() for text in ax.texts] == list(map(str, range(len(ax.texts)))) != []
    for text in ax.texts:
        nearest = min(page, key=lambda place: np.hypot(*np.subtract(place, text.get_position())))
        assert to_hex(text.get_bbox_patch().get_edgecolor()) == page.nodes[nearest]["colour"]
    places = np.array(list(page))
    assert ax.viewLim.count_contains(places) == len(places)
    gaps, nearest = KDTree(places).query(places, k=[2])
    assert gaps.min() > 0.8
    colours = np.array([colour for _, colour in page.nodes(data="colour")])
    assert (colours == colours[nearest[:, 0]]).mean() > 0.99


@pytest.mark.parametrize("discs", [5, 10**4])
def test_the_discs_of_a_large_tree_count_every_node_once(discs, monkeypatch, tmp_path):
    monkeypatch.setattr("irnet.plot.nuclei.MOST_DISCS", discs)
    nucleus = irnet.grow(10**5, output="nucleus", rng=2)
    plot.save(plot.large_tree(nucleus), tmp_path / "discs.csv")
    table = pandas.read_csv(tmp_path / "discs.csv", index_col="nucleus_node")
    assert (len(table), table["nodes"].sum()) == (min(discs, len(nucleus.leaves)), 10**5)
    expected = dict.fromkeys(table.index, 0)
    for node, leaves in enumerate(nucleus.leaves):
        while node not in expected:
            node = nucleus.parents[node]
        expected[node] += 1 + leaves
    assert table["nodes"].to_dict() == expected
    hubs = table[table["leaves"] > 1000].sort_values("leaves", ascending=False)
    assert hubs["module"].tolist() == list(range(len(hubs)))


def test_modules_with_many_links_between_them_get_a_patch_each():
    planted = block_model([20] * 6, np.full((6, 6), 0.08) + 0.3 * np.eye(6), rng=1)
    points = disc_layout(planted.network, planted.labels)
    middles = np.array([points[planted.labels == module].mean() for module in range(6)])
    assert (abs(points[:, None] - middles).argmin(axis=1) == planted.labels).all()


def test_linked_modules_differ_in_colour_when_the_colours_run_out():
    star = nx.star_graph(30)
    page = read_back(plot.network(star, [{node} for node in star]))
    assert all(page.nodes[u]["colour"] != page.nodes[v]["colour"] for u, v in page.edges)


@given(st.integers(1, 25), st.floats(0, 1), st.integers(1, 4), st.integers(0, 1000))
def test_any_graph_gets_a_place_for_each_node(size, density, modules, seed):
    network = Network.of(nx.gnp_random_graph(size, density**2, seed))
    points = disc_layout(network, np.arange(size) % modules)
    assert np.isfinite(points).all()
    assert all(abs(first - second) > 0.3 for first, second in combinations(points, 2))


def test_modules_must_cover_the_nodes_once():
    for modules in [{0, 1}], [{0, 1}, {1, 2}], [{0, 1, 7}]:
        with pytest.raises(InputError, match="exactly once"):
            plot.network(nx.path_graph(3), modules)
    with pytest.raises(TooLargeError, match="names"):
        plot.network(nx.path_graph(1001), names=True)


def test_names_and_titles_stay_text(tmp_path):
    names = ["$x_1$", "a_b", r"$\frac{$", "US$5 or $6", "<b>&-->", "50%", "Zoë", "bell\a"]
    ax = plot.network(nx.path_graph(names), [set(names)])
    assert [text.get_text() for text in ax.texts] == [*names[:-1], "bell "]
    for suffix in "png", "pdf", "svg":
        plot.save(ax, tmp_path / f"names.{suffix}", title=r"$\nosuch_$", dpi=50)
    assert not any(text.get_parse_math() for text in [*ax.texts, *ax.figure.texts])
    assert ElementTree.parse(tmp_path / "names.svg").getroot().tag.endswith("}svg")


def test_letters_that_no_font_has_give_one_notice(tmp_path):
    names = ["\U00013000\U00013001", "\U00013002"]
    with pytest.warns(Notice, match="no font") as notices:
        plot.save(plot.network(nx.path_graph(names), [set(names)]), tmp_path / "boxes.png")
    assert len(notices) == 1
