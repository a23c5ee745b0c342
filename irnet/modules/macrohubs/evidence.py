"""How much better hubs with followers describe a graph than a random graph of the same degrees.

The random graph pairs the 2m ends of the links uniformly, in one of (2m − 1)!! ways. With hubs,
F of the S ends at hubs first take distinct followers, uniformly from the n other nodes, and then
the remaining ends are paired. A follower of degree d with h links to hubs was picked at the right
end with probability h/d. So the ratio of the two probabilities is

    (2m − 1)!!/(2m − 2F − 1)!! · (n − F)!/n! · ∏ (h/d) / C(S, F).

Its logarithm, less the cost of stating F and the number of hubs, is the evidence in nats. It is
large for stars, because a random graph would often pair a leaf with a leaf. It ignores weights.
"""

import numpy as np
from scipy.special import gammaln

from irnet.modules.graph import Array, Graph, count_of
from irnet.support.jit import kernel

ENDS, HUBS, HUB_ENDS, OTHERS, FOLLOWERS, LOG_SHARES = range(6)
PRIOR_ODDS = 8
"""The odds given to two hubs in advance. They tell only in a graph of a few dozen nodes."""


def hub_evidence(graph: Graph, is_hub: Array) -> Array:
    """Return the evidence in each component."""
    tallies = np.zeros((count_of(graph.components), LOG_SHARES + 1))
    _tally(graph.tails, graph.heads, graph.degrees, is_hub, graph.components, tallies)
    ends, hubs, hub_ends, others, followers, log_shares = tallies.T
    pairings = _log_pairings(ends) - _log_pairings(ends - 2 * followers)
    choices = _log_falling(others, followers) + _log_falling(hub_ends, followers)
    choices -= gammaln(followers + 1)
    # State F by its shortfall j from the most possible, with the prior 1/((j + 1)(j + 2)), and
    # K with odds that fall as 1/C(K, 2).
    shortfall = np.minimum(hub_ends, others) - followers
    prior = PRIOR_ODDS / (hubs * (hubs - 1) / 2).clip(1) / (shortfall + 1) / (shortfall + 2)
    return pairings - choices + log_shares + np.log(prior)


def _log_pairings(ends: Array) -> Array:
    """Return ln (2m − 1)!!, which is (2m)!/(2^m m!), for 2m ends."""
    return _log_falling(ends, ends / 2) - ends / 2 * np.log(2)


def _log_falling(total: Array, taken: Array) -> Array:
    return gammaln(total + 1) - gammaln(total - taken + 1)


@kernel
def _tally(
    tails: Array, heads: Array, degrees: Array, is_hub: Array, components: Array, tallies: Array
) -> None:
    """Add up 2m, K, S, n, F and Σ ln(h/d) in each component."""
    hub_links = np.zeros(len(degrees), np.int32)
    for edge in range(len(tails)):
        hub_links[tails[edge]] += is_hub[heads[edge]]
        hub_links[heads[edge]] += is_hub[tails[edge]]
    for node in range(len(degrees)):
        component, degree = components[node], degrees[node]
        tallies[component, ENDS] += degree
        if is_hub[node]:
            tallies[component, HUBS] += 1
            tallies[component, HUB_ENDS] += degree
            continue
        tallies[component, OTHERS] += 1
        tallies[component, FOLLOWERS] += hub_links[node] > 0
        if 0 < hub_links[node] < degree:
            tallies[component, LOG_SHARES] += np.log(hub_links[node] / degree)
