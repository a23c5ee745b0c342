"""Cut a forest into K connected modules, the smallest of which is as large as it can be.

At a fixed K, Φ = 2K − Σ_k (2 + b_k)/N_k loses most to its smallest modules. Cutting off every
branch as soon as it reaches a given size yields the most modules of that size.
"""

from bisect import bisect_left

import numpy as np

from irnet.modules.graph import Array, compact
from irnet.modules.peeling import Peeling
from irnet.support.jit import kernel


def even_partition(forest: Peeling, count: int) -> Array:
    """Return at least `count` modules, with as few more as the cutting allows."""
    order = len(forest.parents)
    sizes, tops = np.empty(order, np.intp), np.empty(order, np.intp)

    def cut(least: int) -> int:
        sizes.fill(1)
        return _cut(forest.removed, forest.remaining, forest.parents, least, sizes, tops)

    cut(max(1, bisect_left(range(1, order // count + 1), True, key=lambda n: cut(n) < count)))
    return compact(tops)


@kernel
def _cut(
    removed: Array, roots: Array, parents: Array, least: int, sizes: Array, tops: Array
) -> int:
    """Fill in the top of each node's module, and count the modules of at least `least` nodes."""
    count = 0
    for node in removed:
        if sizes[node] >= least:
            count += 1
        else:
            sizes[parents[node]] += sizes[node]
    for root in roots:
        tops[root] = root
        count += sizes[root] >= least
    for place in range(len(removed) - 1, -1, -1):
        node = removed[place]
        tops[node] = node if sizes[node] >= least else tops[parents[node]]
    return count
