"""Integers that decide the observables, on trees of one size."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul

import numpy as np

from irnet.enumerate.trees.codes import Tree, blank_tree, children_of_root, unpack
from irnet.model.observables import Observable
from irnet.support.jit import kernel

DIAMETER, DISTANCE_SUM, HEIGHT, DEGREE_PRODUCTS, DEGREES, CODE = range(6)

DECIDED_BY = {
    "diameter": [DIAMETER],
    "mean-distance": [DISTANCE_SUM],
    "height": [HEIGHT],
    "assortativity": [DEGREES, DEGREE_PRODUCTS],
    "triangles": [],
    "clustering": [],
}


def keys_of(codes: np.ndarray, size: int, observables: Sequence[Observable]) -> np.ndarray:
    """Return a row for each tree. Trees with equal rows have equal values of the observables."""
    wanted = sorted({statistic for each in observables for statistic in _decided_by(each)})
    keys = np.empty((len(codes), len(wanted)), np.int64)
    if of_paths := [statistic for statistic in wanted if statistic < DEGREES]:
        keys[:, : len(of_paths)] = _path_statistics(codes, blank_tree(size))[:, of_paths]
    if DEGREES in wanted:
        keys[:, wanted.index(DEGREES)] = degree_keys(codes, size)
    if CODE in wanted:
        keys[:, -1] = codes
    return keys


def degree_keys(codes: np.ndarray, size: int) -> np.ndarray:
    """Return an integer for each tree that decides its degrees."""
    # The count of each degree above 1 is a digit in a mixed radix. The excesses of the degrees
    # over 1 add up to N - 2, which bounds each count.
    radices = ((size - 2) // excess + 1 for excess in range(1, size - 2))
    return _degree_histograms(codes, np.array([0, 0, *accumulate(radices, mul, initial=1)]))


def _decided_by(observable: Observable) -> list[int]:
    if observable.needs == "degrees":
        return [DEGREES]
    return DECIDED_BY.get(observable.kind, [CODE])


@kernel
def _degree_histograms(codes: np.ndarray, place_values: np.ndarray) -> np.ndarray:
    """Return Σ ``place_values[degree]``. A degree is the distance between two ones of the code."""
    histograms = np.empty_like(codes)
    for row in range(len(codes)):
        code, total, previous = codes[row], 0, 0
        while code:
            position = children_of_root(code)
            total += place_values[np.uint64(position - previous)]
            code, previous = code & code - 1, position
        histograms[row] = total
    return histograms


@kernel
def _path_statistics(codes: np.ndarray, tree: Tree) -> np.ndarray:
    """Return each tree's diameter, Σ distances over pairs, height, and Σ k_u k_v over links.

    A link with s nodes below it lies on s (N - s) paths.
    """
    size, heights = len(tree.parent), tree.scratch
    statistics = np.empty((len(codes), 4), np.int64)
    for row in range(len(codes)):
        unpack(codes[row], tree)
        heights[:] = diameter = distances = products = 0
        for node in range(size - 1, 0, -1):
            parent = tree.parent[node]
            diameter = max(diameter, heights[parent] + heights[node] + 1)
            heights[parent] = max(heights[parent], heights[node] + 1)
            distances += tree.size[node] * (size - tree.size[node])
            products += tree.degree[node] * tree.degree[parent]
        statistics[row, DIAMETER], statistics[row, DISTANCE_SUM] = diameter, distances
        statistics[row, HEIGHT], statistics[row, DEGREE_PRODUCTS] = heights[0], products
    return statistics
