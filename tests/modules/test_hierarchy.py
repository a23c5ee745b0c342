"""The block model that plants a hierarchy, and the search that finds it."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

from irnet import InputError, find_modules
from irnet.modules import block_model, nested_probabilities

NINE = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
UNLIKELY = 1e-4


def as_nested_sets(part, names):
    if isinstance(part, int):
        return names[part]
    return frozenset(as_nested_sets(each, names) for each in part)


@pytest.mark.parametrize(
    ("tree", "levels", "expected"),
    [
        (NINE, [0.30, 0.08, 0.01], NINE),
        (NINE, [0.30, 0.03, 0.03], list(range(9))),
        ([[[0, 1], 2], [3, 4], 5], [0.6, 0.2, 0.06, 0.01], [[[0, 1], 2], [3, 4], 5]),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_planted_tree_is_found(tree, levels, expected, seed):
    matrix = nested_probabilities(tree, levels)
    drawn = block_model([60] * len(matrix), matrix, rng=seed)
    found = find_modules(drawn.network)
    names = [np.bincount(drawn.labels[list(module)]).argmax() for module in found.modules]
    assert sorted(found.module_order) == sorted(names) == list(range(len(matrix)))
    assert as_nested_sets(found.hierarchy, names) == as_nested_sets(expected, range(len(matrix)))


def test_faint_modules_inside_strong_groups_are_counted():
    matrix = nested_probabilities([[0, 1, 2, 3], [4, 5, 6, 7]], [0.3, 0.08, 0.01])
    networks = (block_model([40] * 8, matrix, rng=seed).network for seed in range(5))
    assert [len(find_modules(network).modules) for network in networks] == [8] * 5


def test_probabilities_are_the_shares_of_linked_pairs():
    graph = block_model([12, 9, 1], [[0.9, 0.1, 0], [0.1, 0.9, 0], [0, 0, 0]], rng=0).graph()
    found = find_modules(graph, 3, method="phi")
    for i, one in enumerate(found.modules):
        for j, other in enumerate(found.modules):
            pairs = [graph.has_edge(u, v) for u in one for v in other if u != v]
            assert found.probability(i, j) == Fraction(sum(pairs), len(pairs) or 1)
            assert found.probabilities[i, j] == pytest.approx(found.probability(i, j))


@pytest.mark.parametrize("sizes", [[1, 2], [5, 6], [4, 0, 7]])
def test_certain_links_give_the_complete_graph(sizes):
    network = block_model(sizes, np.ones((len(sizes),) * 2)).network
    assert sorted(map(sorted, network.edges.tolist())) == sorted(
        map(list, nx.complete_graph(sum(sizes)).edges)
    )


def test_each_pair_is_linked_with_its_probability():
    matrix, runs, rng = np.array([[0.7, 0.2], [0.2, 0.4]]), 1000, np.random.default_rng(0)
    counts = sum(block_model([4, 3], matrix, rng=rng).network.to_sparse() for _ in range(runs))
    for u, v in nx.complete_graph(7).edges:
        assert binomtest(int(counts[u, v]), runs, matrix[u // 4, v // 4]).pvalue > UNLIKELY


def test_nodes_draw_their_modules_as_in_the_paper():
    drawn = block_model(3000, np.eye(3) / 100, shares=[0.5, 0.3, 0.2], rng=0)
    assert chisquare(np.bincount(drawn.labels[:1000]), [500, 300, 200]).pvalue > UNLIKELY
    first, second = drawn.labels[drawn.network.edges.T]
    assert len(first) > 0 and (first == second).all()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: block_model([2, 2], [[1, 0], [1, 1]]), "symmetric"),
        (lambda: block_model([2], [[1.5]]), "from 0 to 1"),
        (lambda: block_model([2], [[float("nan")]]), "from 0 to 1"),
        (lambda: block_model([2, 2], [[1]]), "module sizes"),
        (lambda: block_model([-2], [[1]]), "at least 0"),
        (lambda: block_model(9, np.eye(2), shares=[0.5, 0.6]), "add up to 1"),
        (lambda: block_model(10**9, [[0.5]]), "memory"),
        (lambda: block_model(10**30, [[0]]), "memory"),
        (lambda: nested_probabilities([[0, 2]], [0.5, 0.1, 0]), "0 to K-1"),
        (lambda: nested_probabilities(NINE, [0.5, 0.1]), "needs 3"),
    ],
)
def test_a_bad_block_model_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
