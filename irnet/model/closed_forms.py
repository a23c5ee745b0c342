"""The chance that a newcomer joins given hosts, in closed form where a rule has one.

A closed form is some twenty times as fast as a replay of the rule's function, which serves every
other rule. The tests compare the two. There are n nodes, and k_u is the degree of u.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import factorial
from operator import mul
from typing import Any

from irnet.model.branches import Arithmetic
from irnet.model.hosts import Attachment, without_repeats
from irnet.model.model import Model
from irnet.model.replay import TwinGraph, falling


def attachment(model: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """Return what `Model.attachment` does, by the fastest way."""
    closed_form = CLOSED_FORMS.get(model.rule.kind)
    if closed_form is None:
        return model.attachment(graph, arithmetic)
    one_draw = closed_form(model, graph, arithmetic)
    if model.rule.yields or model.links == 1:
        return one_draw
    return without_repeats(lambda group: one_draw([group]), arithmetic.one)


def _isotropic(_: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """p(w) = (1 - r + r Σ 1/k_u) / n, over the neighbours u of w."""
    one, r = arithmetic
    size = sum(graph.counts)
    outflow = [one * count / k for count, k in zip(graph.counts, graph.degrees, strict=True)]
    return lambda hosts: (r * (sum(outflow[u] for u in graph.neighbours[hosts[0]]) - 1) + 1) / size


def _directed(_: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """p(w) = (1 - r + r c_w) / n, where w has c_w children, and the root is its own child."""
    r, size = arithmetic.redirect, sum(graph.counts)
    children = [k + 1 if node == 0 else k - 1 for node, k in enumerate(graph.degrees)]
    return lambda hosts: (r * (children[hosts[0]] - 1) + 1) / size


def _preferential(model: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """p(w) = (k_w + S) / Σ (k_u + S)."""
    above, below = model.rule.parameters[0].as_integer_ratio()
    shift, degrees = arithmetic.one * above / below, graph.degrees
    total = sum(map(mul, graph.counts, degrees, strict=True)) + shift * sum(graph.counts)
    return lambda hosts: (degrees[hosts[0]] + shift) / total


def _one_target(model: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """p(M hosts) = Σ 1 / (n C(k_u, M)), over their common neighbours u."""
    size, degrees, around = sum(graph.counts), graph.degrees, list(map(set, graph.neighbours))
    orders = arithmetic.one * factorial(model.links)

    @cache
    def share(target: int) -> Any:
        return orders * graph.counts[target] / falling(degrees[target], model.links) / size

    def probability(hosts: Sequence[int]) -> Any:
        targets = set.intersection(*map(around.__getitem__, hosts))
        return sum(map(share, targets), 0 * arithmetic.one)

    return probability


def _copy(_: Model, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """p(m + 1 hosts) = Σ r^m (1 - r)^(k_u - m) / n, over the hosts u linked to all the others."""
    one, r = arithmetic
    size, degrees = sum(graph.counts), graph.degrees

    def probability(hosts: Sequence[int]) -> Any:
        copied, total = len(hosts) - 1, 0 * one
        for target in set(hosts):
            if sum(map(set(graph.neighbours[target]).__contains__, hosts)) == copied:
                total += r**copied * (1 - r) ** (degrees[target] - copied)
        return total / size

    return probability


CLOSED_FORMS: dict[str, Callable[[Model, TwinGraph, Arithmetic], Attachment]] = {
    "isotropic": _isotropic,
    "directed": _directed,
    "preferential": _preferential,
    "one-target": _one_target,
    "copy": _copy,
}
"""For one draw, by the kind of rule."""
