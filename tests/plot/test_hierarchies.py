"""The block matrix of a partition, under its tree."""

import networkx as nx
import pytest
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.image import imread

import irnet
from irnet import plot
from irnet.modules import block_model, nested_probabilities


def layer(ax, kind):
    (found,) = (each for each in ax.collections if type(each) is kind)
    return found


@pytest.fixture(scope="module")
def nested():
    # The two groups interleave by size, so the order of the hierarchy is not that of the numbers.
    probabilities = nested_probabilities([[0, 2], [1, 3]], [0.8, 0.2, 0.01])
    found = irnet.find_modules(block_model([40, 35, 30, 25], probabilities, rng=1).network)
    assert found.hierarchy == [[0, 2], [1, 3]]
    return found


def test_each_block_is_shaded_by_the_share_of_it_that_holds_dots(nested):
    ax = plot.hierarchy(nested)
    dots, blocks = layer(ax, PathCollection).get_offsets(), layer(ax, PolyCollection)
    assert len(dots) == len(nested.network.edges)
    assert (dots[:, 0] > dots[:, 1]).all()
    assert len(blocks.get_paths()) == 16
    for path, shade in zip(blocks.get_paths(), blocks.get_array(), strict=True):
        box = path.get_extents()
        pairs = box.width * (box.height - (box.x0 == box.y0))
        assert box.count_contains([*dots, *dots[:, ::-1]]) / pairs == pytest.approx(shade)


def test_the_tree_joins_the_modules_of_each_group(nested):
    ax = plot.hierarchy(nested)
    numbers = dict(zip(ax.get_xticks(), (t.get_text() for t in ax.get_xticklabels()), strict=True))
    assert numbers == {20: "0", 55: "2", 87.5: "1", 117.5: "3"}
    lines = layer(ax, LineCollection).get_segments()
    bars = sorted((-y0, x0, x1) for (x0, y0), (x1, y1) in lines if y0 == y1)
    assert [bar[1:] for bar in bars] == [(20, 55), (87.5, 117.5), (37.5, 102.5)]
    assert sorted(x for (x, y), _ in lines if y == 0) == sorted(numbers)


def test_the_dots_of_a_large_matrix_reach_the_picture(tmp_path):
    ax = plot.hierarchy(irnet.find_modules(block_model([1500], [[0.02]], rng=1).network, 1))
    plot.save(ax, tmp_path / "matrix.png")
    picture = imread(tmp_path / "matrix.png")
    above, below = picture[250:450, 600:800], picture[700:900, 150:350]
    assert above.mean() < below.mean() - 0.01


def test_the_dots_of_a_dense_block_leave_its_shade_visible():
    dots = layer(plot.hierarchy(irnet.find_modules(nx.barbell_graph(60, 0))), PathCollection)
    assert dots.get_alpha().min() < 0.4 < 0.9 < dots.get_alpha().max()


def test_isolated_nodes_take_no_room():
    graph = nx.disjoint_union(nx.empty_graph(50), nx.barbell_graph(5, 0))
    assert plot.hierarchy(irnet.find_modules(graph)).get_xlim() == (0, 10)
    assert plot.hierarchy(irnet.find_modules(nx.empty_graph(3))).get_xlim() == (0, 3)
