"""The events of the stored nodes, up to the moment at which the network has a given size."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random import draws
from irnet.sim.random.draws import Stream
from irnet.sim.random.elementary import expm1
from irnet.sim.samplers.hints import prefetch
from irnet.sim.samplers.twins import network as stored
from irnet.sim.samplers.twins.network import NONE, Network, poisson
from irnet.support.jit import helper

AHEAD = 16
"""Actors are drawn so many events early, to fetch their memory in time."""


class Scratch(NamedTuple):
    """Working space: the coming actors, and one event's ranks and hosts."""

    actors: NDArray[np.int64]
    ranks: NDArray[np.int64]
    hosts: NDArray[np.int32]


@helper
def grow_to(network: Network, size: int, scratch: Scratch, stream: Stream) -> bool:
    """Grow to exactly `size` nodes, with every birth drawn. Return whether there was room."""
    totals, turn = network.totals[0], 0
    for place in range(AHEAD):
        scratch.actors[place] = _candidate(network, stream)
    while totals.known + max(totals.undrawn, 0) < size:
        # The next of n stored nodes acts after a time Exp(1)/n.
        wait = totals.scale * expm1(draws.exponential(stream) / totals.nodes)
        added = totals.weight * wait
        if totals.undrawn == NONE and totals.known + _most(totals.intensity + added) >= size:
            totals.undrawn = min(poisson(stream, totals.intensity), size - 1 - totals.known)
        if totals.undrawn != NONE:
            births, missing = poisson(stream, added), size - totals.known - totals.undrawn
            if births >= missing:
                _stop_at_birth(network, wait, births, missing, stream)
                return True
            totals.undrawn += births
        totals.scale += wait
        totals.intensity += added
        actor, turn = _next_actor(network, scratch.actors, turn, stream)
        if not stored.has_room(network):
            return False
        _act(network, actor, scratch, stream)
    _draw_all_births(network, stream)
    return not totals.full


@helper
def _most(mean: float) -> float:
    """Return a count that a Poisson variable reaches with a chance below 2^-64 (Bernstein)."""
    return mean + math.sqrt(90 * max(mean, 0.0)) + 32


@helper
def _candidate(network: Network, stream: Stream) -> int:
    """Draw among more nodes than can be stored when its turn comes. The rest are passed over."""
    return draws.below(stream, network.totals[0].nodes + AHEAD * network.hosts.shape[1])


@helper
def _next_actor(
    network: Network, actors: NDArray[np.int64], turn: int, stream: Stream
) -> tuple[int, int]:
    count = network.totals[0].nodes
    while True:
        actor, actors[turn % AHEAD] = actors[turn % AHEAD], _candidate(network, stream)
        prefetch(network.nodes, actors[turn % AHEAD])
        turn += 1
        if actor < count:
            break
    # Each step of the chain from a node to its list to its neighbours is fetched in its turn.
    prefetch(network.adjacency, _coming(network, actors, turn + AHEAD // 2).first)
    _prefetch_entries(network, _coming(network, actors, turn + AHEAD // 4))
    _prefetch_hosts(network, _coming(network, actors, turn + 1))
    return actor, turn


@helper
def _coming(network: Network, actors: NDArray[np.int64], turn: int) -> Any:
    return network.nodes[np.uint64(min(actors[turn % AHEAD], network.totals[0].nodes - 1))]


@helper
def _prefetch_entries(network: Network, node: Any) -> None:
    # An entry is a class or a node. Fetching row 0 of the other kind spares a branch.
    for place in range(min(node.length, AHEAD)):
        entry = network.adjacency[np.uint64(node.first + place)]
        prefetch(network.classes, max(~entry, 0))
        prefetch(network.hosts, max(~entry, 0))
        prefetch(network.nodes, max(entry, 0))


@helper
def _prefetch_hosts(network: Network, node: Any) -> None:
    """Fetch what an event may append to: the hosts of each class, and the list of each node."""
    for place in range(min(node.length, AHEAD)):
        entry = network.adjacency[np.uint64(node.first + place)]
        for link in range(network.hosts.shape[1]):
            prefetch(network.nodes, network.hosts[np.uint64(max(~entry, 0)), link])
        other = network.nodes[np.uint64(max(entry, 0))]
        prefetch(network.adjacency, other.first + other.length)
        prefetch(network.in_nucleus, max(entry, 0))


@helper
def _act(network: Network, actor: int, scratch: Scratch, stream: Stream) -> None:
    """Join a newcomer to a uniform set of M of the actor's neighbours."""
    node, ranks, hosts = network.nodes[np.uint64(actor)], scratch.ranks, scratch.hosts
    _distinct_ranks(_updated_degree(network, actor, stream), ranks, stream)
    place, passed = np.uint64(node.first), 0
    for link in range(len(ranks)):
        while passed <= ranks[link]:
            entry = network.adjacency[place]
            passed += network.classes[np.uint64(~entry)].members if entry < 0 else 1
            place += np.uint64(1)
        hosts[link] = network.adjacency[place - np.uint64(1)]
    for link in range(len(hosts)):
        if hosts[link] < 0:
            hosts[link] = stored.remove_member(network, ~hosts[link], stream)
    joins_own_hosts = ranks[-1] < len(ranks) and node.origin != NONE
    if joins_own_hosts and network.classes[np.uint64(node.origin)].members:
        stored.add_member(network, node.origin, stream)
    else:
        stored.add_member(network, stored.found_class(network, hosts), stream)


@helper
def _updated_degree(network: Network, actor: int, stream: Stream) -> int:
    """Draw the births in a node's classes, and drop the empty ones from its list."""
    node, adjacency = network.nodes[np.uint64(actor)], network.adjacency
    degree = kept = 0
    for place in range(node.length):
        if place + AHEAD < node.length and adjacency[np.uint64(node.first + place + AHEAD)] < 0:
            prefetch(network.classes, ~adjacency[np.uint64(node.first + place + AHEAD)])
        entry = adjacency[np.uint64(node.first + place)]
        if entry >= 0:
            degree += 1
        else:
            twins = network.classes[np.uint64(~entry)]
            if not twins.members:
                continue
            stored.draw_births(network.totals[0], twins, stream)
            degree += twins.members
        adjacency[np.uint64(node.first + kept)] = entry
        kept += 1
    node.length = kept
    return degree


@helper
def _distinct_ranks(degree: int, ranks: NDArray[np.int64], stream: Stream) -> None:
    """Fill `ranks` with a uniform set of numbers below `degree`, in ascending order."""
    for count in range(len(ranks)):
        rank, place = draws.below(stream, degree - count), 0
        while place < count and ranks[place] <= rank:
            rank, place = rank + 1, place + 1
        for later in range(count, place, -1):
            ranks[later] = ranks[later - 1]
        ranks[place] = rank


@helper
def _stop_at_birth(
    network: Network, wait: float, births: int, missing: int, stream: Stream
) -> None:
    """Stop at the birth of rank `missing` among `births` that fall uniformly within `wait`."""
    totals = network.totals[0]
    before = draws.gamma(stream, float(missing))
    totals.scale += wait * before / (before + draws.gamma(stream, float(births + 1 - missing)))
    totals.undrawn += missing - 1
    _draw_all_births(network, stream)
    # That last birth falls in a class in proportion to its weight.
    rest = totals.weight * draws.uniform(stream)
    for number in range(totals.classes):
        if network.classes[number].members:
            totals.newest, rest = number, rest - network.classes[number].weight
            if rest <= 0:
                break
    network.classes[totals.newest].members += 1
    totals.known += 1


@helper
def _draw_all_births(network: Network, stream: Stream) -> None:
    totals, last = network.totals[0], 0
    totals.weight = totals.intensity = 0  # Summed afresh, they shed their rounding.
    for number in range(totals.classes):
        totals.weight += network.classes[number].weight
        totals.intensity += stored.undrawn_intensity(network.classes[number], totals.scale)
    totals.undrawn = max(totals.undrawn, 0)
    for number in range(totals.classes):
        if network.classes[number].members:
            stored.draw_births(totals, network.classes[number], stream)
            last = number
    if totals.undrawn:  # only if rounding left the last share short of 1
        network.classes[last].members += totals.undrawn
        totals.known += totals.undrawn
    totals.undrawn, totals.intensity = NONE, 0
