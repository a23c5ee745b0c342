"""Group the rows of a matrix of K eigenvectors into K clusters, none of them empty."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from irnet.modules.graph import Array

MOST_ROUNDS = 20
MOST_STARTS = 10
SHORTLIST = 256
START_WORK = 1_000_000
"""Extra starts are tried while their N·K² adds up to less than this."""


def clusterings(
    vectors: Array, points: Array, weights: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """Yield k-means clusterings of `points`, each with its sum of squared distances.

    The first starts from the rows of `vectors` that a pivoted QR picks. Small problems get more
    starts, whose pivots are drawn at random. A row stands for `weights` equal rows.
    """
    order, count = vectors.shape
    rng = np.random.default_rng(0)
    weights = np.ones(order) if weights is None else weights
    yield _k_means(points, weights, _pivots(vectors, np.ones(order)))
    for _ in range(min(MOST_STARTS - 1, START_WORK // (order * count**2))):
        yield _k_means(points, weights, _pivots(vectors, weights / rng.exponential(size=order)))


def unit_rows(vectors: Array) -> Array:
    """Scale each row to length one, which removes the effect of a node's degree."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / lengths.clip(1e-12)[:, None]


def _pivots(vectors: Array, favour: Array) -> Array:
    """Pick K rows, each the farthest, weighted by `favour`, from the span of those before."""
    order, count = vectors.shape
    distances = np.einsum("ij,ij->i", vectors, vectors)
    pivots, span = np.empty(count, np.intp), np.zeros((count, count), vectors.dtype)
    step = 0
    while step < count:
        # Distances only fall, so a shortlist serves until its best drops below those left out.
        scores, first = distances * favour, step
        place = max(0, order - SHORTLIST)
        bar = np.partition(scores, place)[place]
        listed = np.flatnonzero(scores >= bar)
        rows, left, boost = vectors[listed], distances[listed], favour[listed]
        while step < count:
            best = np.argmax(left * boost)
            if step > first and place and left[best] * boost[best] < bar:
                break
            direction = rows[best] - (span[:step] @ rows[best]) @ span[:step]
            span[step] = direction / max(np.linalg.norm(direction), 1e-12)
            left -= (rows @ span[step]) ** 2
            left[best], pivots[step] = -np.inf, listed[best]
            step += 1
        if step < count:
            shadows = vectors @ span[first:step].T
            distances -= np.einsum("ij,ij->i", shadows, shadows)
            distances[pivots[:step]] = -np.inf
    return pivots


def _k_means(points: Array, weights: Array, seeds: Array) -> tuple[Array, float]:
    """Run Lloyd's iteration until a thousandth of the points move, or a cluster would empty.

    After the first round few points move, so only the clusters that they touch are updated.
    """
    count = len(seeds)
    closeness = _closeness(points, points[seeds])
    labels = closeness.argmax(axis=1)
    labels[seeds] = np.arange(count)
    sums = _sums(points, weights, labels, count)
    changed = np.arange(count)
    for _ in range(MOST_ROUNDS):
        sizes = np.bincount(labels, weights)[:, None]
        if 4 * len(changed) > count:
            closeness = _closeness(points, sums / sizes)
        else:
            closeness[:, changed] = _closeness(points, sums[changed] / sizes[changed])
        nearest = closeness.argmax(axis=1)
        if not np.bincount(nearest, minlength=count).all():
            break
        moved = np.flatnonzero(nearest != labels)
        sums += _sums(points[moved], weights[moved], nearest[moved], count)
        sums -= _sums(points[moved], weights[moved], labels[moved], count)
        labels, changed = nearest, np.union1d(labels[moved], nearest[moved])
        if weights[moved].sum() <= weights.sum() // 1000:
            break
    total = weights @ np.einsum("ij,ij->i", points, points)
    return labels, float(total - (sums**2).sum(axis=1) @ (1 / np.bincount(labels, weights)))


def _sums(points: Array, weights: Array, labels: Array, count: int) -> Array:
    members = csc_array((weights, labels, np.arange(len(labels) + 1)), (count, len(labels)))
    return members @ points


def _closeness(points: Array, centres: Array) -> Array:
    """Return minus half of each squared distance, up to a constant of the point."""
    centres = centres.astype(points.dtype)
    products = points @ centres.T
    products -= (centres**2).sum(axis=1) / 2
    return products
