"""Join modules into nested groups, and keep the groups that the links give evidence of.

Zhang's rule is that modules i and j form a group if P_ij > max(P_ik, P_jk). Estimated P always
differ a little, so the rule alone would make a hierarchy of noise. Here the modules are joined by
average linkage on P, and a group stays only if a likelihood-ratio test finds its parts more
densely linked than those of the join above it. That test is irnet's own.
"""

from dataclasses import dataclass, replace
from math import lgamma, log

import numpy as np

from irnet.modules.graph import Array, Graph
from irnet.modules.hierarchy.linkage import average_linkage
from irnet.modules.hierarchy.nesting import Hierarchy, in_order
from irnet.modules.peeling import without_pendant_trees
from irnet.modules.weights import dispersion, winsorised

SIGNIFICANCE = 0.01


@dataclass(slots=True)
class _Group:
    """Some modules, and the links and node pairs between its parts."""

    parts: Hierarchy
    modules: int
    size: int
    links: float = 0
    pairs: float = 0


def hierarchy_of(graph: Graph, labels: Array, modules: Graph) -> Hierarchy:
    """Return the nested groups of `modules`, the graph merged by `labels`, each list in order."""
    counts = modules
    if graph.is_weighted:
        graph = winsorised(graph)
        modules, counts = graph.merged(labels), graph.reweighted(None).merged(labels)
    # A single link is no evidence, so modules that hang by one (all, in a tree) stay on top.
    in_core, _ = without_pendant_trees(modules, np.flatnonzero(counts.outside > counts.degrees))
    kept = in_core[modules.tails] & in_core[modules.heads]
    if not kept.any():
        return list(range(modules.order))
    tails, heads, weights = modules.tails[kept], modules.heads[kept], modules.weights[kept]
    # A quasi-likelihood counts links and pairs in units of the dispersion.
    unit, total = dispersion(graph), modules.order
    groups = {k: _Group([k], 1, size) for k, size in enumerate(modules.sizes.tolist())}
    core = replace(modules, tails=tails, heads=heads, weights=weights)
    for first, second, links in average_linkage(core):
        groups[first] = _joined(groups[first], groups.pop(second), links / unit, unit, total)
    # What is left of the links above a component is those of the modules that hang from it.
    hanging = float(modules.weights[~kept].sum()) / unit
    top: Hierarchy = []
    for group in groups.values():
        pairs = group.size * (graph.order - group.size) / unit
        top += [group.parts] if _is_denser(group, hanging, pairs, total) else group.parts
    return in_order(top)


def _joined(one: _Group, other: _Group, links: float, unit: float, total: int) -> _Group:
    """Join two groups. Each stays whole if it is denser than this join, or else dissolves in it."""
    pairs = one.size * other.size / unit
    joined = _Group([], one.modules + other.modules, one.size + other.size, links, pairs)
    for side in (one, other):
        if _is_denser(side, links, pairs, total):
            joined.parts.append(side.parts)
            continue
        joined.links += side.links
        joined.pairs += side.pairs
        if len(side.parts) > len(joined.parts):
            side.parts, joined.parts = joined.parts, side.parts
        joined.parts += side.parts
    return joined


def _is_denser(group: _Group, links: float, pairs: float, total: int) -> bool:
    """Test the links between a group's parts against these, when there are `total` modules."""
    if group.links < 2 or group.links * pairs <= links * group.pairs:
        return False
    gain = (
        _log_likelihood(group.links, group.pairs)
        + _log_likelihood(links, pairs)
        - _log_likelihood(group.links + links, group.pairs + pairs)
    )
    # exp(-gain) bounds the p-value. Bonferroni: any set of this many modules might have come up.
    choices = lgamma(total + 1) - lgamma(group.modules + 1) - lgamma(total - group.modules + 1)
    return gain > choices - log(SIGNIFICANCE)


def _log_likelihood(links: float, pairs: float) -> float:
    """Return L ln p + (P − L) ln(1 − p) at the best p = L/P."""
    if not 0 < links < pairs:
        return 0.0
    return links * log(links / pairs) + (pairs - links) * log(1 - links / pairs)
