"""From the law of one draw of a rule to the law of all of a newcomer's hosts."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from math import factorial, prod
from typing import Any

from irnet.model.branches import Arithmetic, Hosts
from irnet.model.moves import rule_error
from irnet.model.replay import TwinGraph, draw_law, selections
from irnet.model.rules import Rule

Attachment = Callable[[Sequence[int]], Any]
"""Takes a set of hosts, and returns the probability that the newcomer joins exactly those."""


def host_law(rule: Rule, links: int, graph: TwinGraph, arithmetic: Arithmetic) -> dict[Hosts, Any]:
    """Return the probability of each possible choice of groups, summed over their twins."""
    if rule.yields or links == 1:
        return draw_law(rule, graph, arithmetic)
    chance = attachment(rule, links, graph, arithmetic)
    weights = ((hosts, chance(hosts)) for hosts in selections(graph.counts, links))
    return {hosts: p * graph.choices(hosts) / _orders(hosts) for hosts, p in weights if p}


def attachment(rule: Rule, links: int, graph: TwinGraph, arithmetic: Arithmetic) -> Attachment:
    """Return the probability of joining given nodes, one twin for each mention of its group."""
    one, law = arithmetic.one, draw_law(rule, graph, arithmetic)

    @cache
    def in_one_draw(hosts: Hosts) -> Any:
        return law[hosts] * _orders(hosts) / graph.choices(hosts) if hosts in law else 0 * one

    if rule.yields:
        return lambda hosts: in_one_draw(tuple(sorted(hosts)))
    reachable = sum(graph.counts[group] for (group,) in law)
    if isinstance(reachable, int) and reachable < links:
        raise rule_error(rule, f"it never ends: it can reach {reachable} of the {links} hosts")
    return without_repeats(lambda group: in_one_draw((group,)), one)


def without_repeats(single: Callable[[int], Any], one: Any) -> Attachment:
    """Draw each host by itself, a twin of a group with chance `single`, and a repeat again."""

    @cache
    def in_any_order(hosts: Hosts) -> Any:
        """P(S) = Σ P(S - w) p(w) / (1 - p(S - w)), over the host w that is drawn last."""
        if len(hosts) == 1:
            return single(hosts[0])
        chances = [in_any_order((host,)) for host in hosts]
        if not all(chances):
            return 0 * one
        left = one - sum(chances)
        return sum(
            in_any_order(hosts[:i] + hosts[i + 1 :]) * p / (left + p) for i, p in enumerate(chances)
        )

    return lambda hosts: in_any_order(tuple(sorted(hosts)))


def _orders(hosts: Hosts) -> int:
    return prod(map(factorial, Counter(hosts).values()))
