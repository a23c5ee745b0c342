"""The method of Zhang (2012), as far as the paper's prose describes it.

Cluster the rows of the K leading eigenvectors of 2A − D. Raise K while every module passes the
test L_kk > L_kl. The paper does not name its clustering; this uses k-means.
"""

import numpy as np

from irnet.errors import TooLargeError, notify, setting
from irnet.modules.graph import Array, Graph
from irnet.modules.published.spectrum import MOST_RAISED, Spectrum
from irnet.support.progress import track

MOST_WORK = 10**10
"""The limit on N·K², to which the cost of one clustering is proportional."""


def published_partition(graph: Graph, count: int | None) -> Array:
    """Return the partition into `count` modules, or the last one to pass Zhang's test."""
    most = int((MOST_WORK / graph.order) ** 0.5)
    if count is not None and count > most:
        raise TooLargeError(
            f"the published method takes K up to {most:,} on {graph.order:,} nodes; "
            f"use {setting('method', 'phi')}"
        )
    with track("raising K" if count is None else "finding eigenvectors", None) as advance:
        spectrum = Spectrum(graph, count or 1, lambda: advance(0))
        labels = spectrum.partition(count or 1)
        if count is None:
            most = min(most, MOST_RAISED)
            for raised in range(2, min(most, graph.order) + 1):
                finer = spectrum.partition(raised)
                if not passes_test(graph.merged(finer)):
                    break
                labels = finer
                advance(1)
    if count is None and labels.max() + 1 == most:
        notify(f"the published test still holds at K = {most}, the limit of this search")
    if not spectrum.converged:
        notify("the eigenvalues of 2A − D are crowded, so its eigenvectors are approximate")
    return labels


def passes_test(modules: Graph) -> bool:
    """Tell whether L_kk > L_kl for every module k and every other module l."""
    weaker = np.minimum(modules.inside[modules.tails], modules.inside[modules.heads])
    return bool(modules.inside.all() and (weaker > modules.weights).all())
