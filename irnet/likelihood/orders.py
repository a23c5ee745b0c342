"""Count the orders in which a tree can grow, and draw a uniform one.

A tree is an array `hosts`, with ``hosts[v] < v`` but for the root, node 0. Nodes with the same
entry of `ties` may arrive in any order that puts hosts first. If s_v counts v and the descendants
that tie with it, then m tied nodes have m! / ∏ s_v orders (the hook length formula).
"""

import math
from collections import Counter

import numpy as np
from numpy.random import Generator

from irnet.likelihood.history import Floats, History, Integers
from irnet.support.jit import kernel


@kernel
def _tied_subtrees(hosts: Integers, ties: Integers) -> Integers:
    sizes = np.ones(len(hosts), np.int64)
    for node in range(len(hosts) - 1, 0, -1):
        if ties[hosts[node]] == ties[node]:
            sizes[hosts[node]] += sizes[node]
    return sizes


@kernel
def root_shares(hosts: Integers, ties: Integers) -> Floats:
    """Return ln(H_v / H_0), where H_v orders start at v, for each v that ties with node 0.

    Moving the root across an edge changes only the subtrees of the edge's two ends.
    """
    sizes = _tied_subtrees(hosts, ties)
    shares = np.zeros(sizes[0])
    for node in range(1, sizes[0]):
        shares[node] = shares[hosts[node]] + math.log(sizes[node] / (sizes[0] - sizes[node]))
    return shares


@kernel
def draw_times(hosts: Integers, ties: Integers, rng: Generator) -> tuple[Floats, Integers]:
    """Return the arrival times of a uniform order, and each node's host in it.

    The m nodes that tie with node i get uniform times in (i, i + m), given that hosts come first.
    Node v is then the earliest of s_v uniform times that follow its host's.
    """
    shares = root_shares(hosts, ties)
    top = 0.0
    for share in shares:
        top = max(top, share)
    root, total = 0, 0.0
    for node in range(len(shares)):
        weight = math.exp(shares[node] - top)
        total += weight
        if rng.random() * total < weight:
            root = node

    sizes, ends = _tied_subtrees(hosts, ties), tie_ends(ties)
    times, turned = np.zeros(len(hosts)), hosts.copy()
    # The edges between the new root and the old one turn round.
    node, host, size, time = root, root, len(shares), 0.0
    while True:
        time = _earliest(size, time, len(shares), rng)
        times[node], turned[node] = time, host
        if node == 0:
            break
        node, host, size = hosts[node], node, len(shares) - sizes[node]
    for node in range(1, len(hosts)):
        if turned[node] == hosts[node]:
            after = max(times[hosts[node]], ties[node])
            times[node] = _earliest(sizes[node], after, ends[node], rng)
    return times, turned


@kernel
def _earliest(count: int, low: float, high: int, rng: Generator) -> float:
    share = rng.random() if count == 1 else -math.expm1(-rng.standard_exponential() / count)
    return low + (high - low) * share


@kernel
def tie_ends(ties: Integers) -> Integers:
    """Return, for each node, the node after the last that it ties with."""
    ends = np.empty(len(ties), np.int64)
    end = len(ties)
    for node in range(len(ties) - 1, -1, -1):
        ends[node] = end
        if ties[node] == node:
            end = node
    return ends


@kernel
def in_time_order(times: Floats, hosts: Integers) -> tuple[Integers, Integers]:
    """Return the nodes in order of time, and the tree renumbered in that order.

    The times are uniform on (0, N), so a bucket sort takes linear time.
    """
    size = len(times)
    places = np.zeros(size + 2, np.int64)
    for time in times:
        places[int(time) + 1] += 1
    for bucket in range(size):
        places[bucket + 1] += places[bucket]
    order = np.empty(size, np.int64)
    for node in range(size):
        order[places[int(times[node])]] = node
        places[int(times[node])] += 1
    for place in range(1, size):
        node = order[place]
        while place > 0 and times[order[place - 1]] > times[node]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = node
    renumbered = np.empty(size, np.int64)
    for place in range(size):
        places[order[place]] = place
        renumbered[place] = places[hosts[order[place]]]
    return order, renumbered


def log_orders(history: History) -> float:
    """Return ln H, where H counts the orders that the ties allow."""
    hosts, ties = history.hosts, history.ties
    factorials = np.log(np.arange(1, history.size + 1) - ties).sum()
    from_node_0 = factorials - np.log(_tied_subtrees(hosts, ties)).sum()
    return float(from_node_0 + np.logaddexp.reduce(root_shares(hosts, ties)))


def symmetries(history: History) -> tuple[float, Integers]:
    """Return ln |Aut| of a tree, and a number for each node that only equivalent nodes share.

    Node 0 is the known root, or else a centroid. Equal branches get equal labels from the leaves
    up (Aho, Hopcroft and Ullman).
    """
    size, hosts = history.size, history.hosts.tolist()
    # The tree hangs from a further node, by its root or by both of two centroids.
    hosts[0] = size
    if history.candidates > 1:
        for half in np.flatnonzero(2 * _tied_subtrees(history.hosts, history.ties) == size):
            hosts[half] = size
    branches: list[list[int]] = [[] for _ in range(size + 1)]
    labels, known = [0] * size, dict[tuple[int, ...], int]()
    for node in reversed(range(size)):
        labels[node] = known.setdefault(tuple(sorted(branches[node])), len(known))
        branches[hosts[node]].append(labels[node])
    equal = (count for row in branches if len(row) > 1 for count in Counter(row).values())
    orbits, met = [-1] * (size + 1), dict[tuple[int, int], int]()
    for node in range(size):
        orbits[node] = met.setdefault((orbits[hosts[node]], labels[node]), len(met))
    return math.fsum(math.lgamma(count + 1) for count in equal), np.array(orbits[:size])
