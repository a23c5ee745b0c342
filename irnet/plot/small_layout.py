"""Place the nodes of a small graph so that its shape can be read at a glance.

igraph's Kamada–Kawai layout makes distances on the page follow those in the graph. It runs from
many starts, and the drawing with the fewest crossings and near misses is kept.
"""

import igraph
import numpy as np
from numpy.typing import NDArray

from irnet.model.shapes import Shape

Points = NDArray[np.complex128]
"""Positions on the page, as x + iy."""

_STARTS = 24
_CLEARANCE = 0.3
"""A node that is nearer than this to an edge not its own seems to lie on it."""


def free_layout(shape: Shape) -> Points:
    """Return positions with edges of about unit length, and the long axis level."""
    graph, edges = igraph.Graph(shape.size, shape.edges), np.array(shape.edges)
    # A fixed seed, so that a shape always looks the same.
    starts = np.random.default_rng(0).normal(size=(_STARTS, shape.size, 2)).tolist()
    points = np.array([graph.layout_kamada_kawai(seed=start).coords for start in starts]) @ [1, 1j]
    points /= abs(points[:, edges[:, 0]] - points[:, edges[:, 1]]).mean(axis=1, keepdims=True)
    # The stress, Σ (|x_u − x_v|/d_uv − 1)², decides among drawings that are equally clear.
    distances = np.array(graph.distances()) + np.eye(shape.size)
    stress = ((abs(points[:, :, None] - points[:, None, :]) / distances - 1) ** 2).sum(axis=(1, 2))
    return _levelled(points[np.argmin(_clutter(points, edges) + stress)])


def rooted_layout(tree: Shape) -> Points:
    """Return positions with the root on top, and each node centred over its children."""
    depth = tree.distances(0)
    points = np.zeros(tree.size, complex)
    leaves = 0

    def place(node: int) -> float:
        nonlocal leaves
        below = [place(child) for child in tree.neighbours[node] if depth[child] > depth[node]]
        leaves += not below
        across = (below[0] + below[-1]) / 2 if below else 0.7 * leaves
        points[node] = complex(across, -0.85 * depth[node])
        return across

    place(0)
    return points


def _clutter(points: Points, edges: NDArray[np.intp]) -> NDArray[np.float64]:
    """Count, in each drawing, the crossings and the nodes that all but touch an edge."""
    tails, heads = points[:, edges[:, 0], None], points[:, edges[:, 1], None]
    # Each node as each edge sees it, when the edge runs from 0 to 1.
    seen = (points[:, None, :] - tails) / (heads - tails)
    gaps = abs(seen - seen.real.clip(0, 1)) * abs(heads - tails)
    is_end = (edges[:, :, None] == np.arange(points.shape[1])).any(axis=1)
    near_misses = np.where(is_end, 0, (1 - gaps / _CLEARANCE).clip(0)).sum(axis=(1, 2))
    sides = np.where(is_end, 0, seen.imag)
    straddles = sides[:, :, edges[:, 0]] * sides[:, :, edges[:, 1]] < 0
    crossings = (straddles & straddles.transpose(0, 2, 1)).sum(axis=(1, 2)) / 2
    return 0.5 * crossings + 4 * near_misses


def _levelled(points: Points) -> Points:
    points = points - points.mean()
    elongation = (points**2).sum()
    if abs(elongation) < 0.02 * (abs(points) ** 2).sum():
        return points * 1j / np.sign(points[abs(points).argmax()])
    points = points / np.sqrt(np.sign(elongation))
    # Tails point right, and then up.
    x, y = (part * (np.sign((part**3).sum()) or 1) for part in (points.real, points.imag))
    return x + 1j * y
