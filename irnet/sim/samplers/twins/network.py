"""The stored nodes, the classes of twins, and the changes that an event makes to them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random import draws
from irnet.sim.random.draws import Stream
from irnet.sim.random.elementary import expm1
from irnet.support.jit import helper

NODE = np.dtype(
    [
        ("first", np.uint32),  # the start of its adjacency list
        ("length", np.uint32),
        ("capacity", np.uint32),
        ("origin", np.int32),  # the class with its own hosts, or NONE
    ]
)
CLASS = np.dtype(
    [
        ("weight", np.float64),
        ("drawn", np.float64),  # The intensity of its undrawn births is weight · s - drawn.
        ("members", np.int64),
    ]
)
TOTALS = np.dtype(
    [
        *((name, np.int64) for name in ("nodes", "classes", "entries", "nucleus")),
        ("known", np.int64),  # the stored nodes and the members
        ("undrawn", np.int64),  # the number of undrawn births, or NONE while it is not followed
        ("newest", np.int64),  # the class of the last arrival
        *((name, np.float64) for name in ("weight", "intensity", "scale")),
        ("full", np.int64),  # whether an array has run out of room
    ]
)
NONE = -1
SPARE_ENTRIES = 4  # in a new adjacency list, beyond its M hosts


class Network(NamedTuple):
    """A growing network. An adjacency list holds the hosts first, and class c as ``~c``."""

    nodes: NDArray[Any]
    in_nucleus: NDArray[np.bool_]
    adjacency: NDArray[np.int32]
    classes: NDArray[Any]
    hosts: NDArray[np.int32]  # of each class
    totals: NDArray[Any]  # one record


@helper
def add_node(network: Network, capacity: int, origin: int) -> int:
    """Store a node with an empty adjacency list, and return its number."""
    totals = network.totals[0]
    number = totals.nodes
    totals.nodes += 1
    node = network.nodes[np.uint64(number)]
    node.first, node.length, node.capacity, node.origin = totals.entries, 0, capacity, origin
    network.in_nucleus[np.uint64(number)] = False
    totals.entries += capacity
    return number


@helper
def append(network: Network, owner: int, entry: int) -> None:
    """Add to an adjacency list, which moves to twice the room when it is full."""
    node, adjacency, totals = network.nodes[np.uint64(owner)], network.adjacency, network.totals[0]
    if node.length == node.capacity:
        if totals.entries + 2 * node.capacity > len(adjacency):
            totals.full = True
            return
        for place in range(node.length):
            adjacency[np.uint64(totals.entries + place)] = adjacency[np.uint64(node.first + place)]
        node.first, node.capacity = totals.entries, 2 * node.capacity
        totals.entries += node.capacity
    adjacency[np.uint64(node.first + node.length)] = entry
    node.length += 1


@helper
def has_room(network: Network) -> bool:
    """Whether one more event can store its nodes and found its class."""
    totals, links = network.totals[0], network.hosts.shape[1]
    totals.full |= (
        totals.nodes + links > len(network.nodes)
        or totals.classes == len(network.classes)
        or totals.entries + links * (links + SPARE_ENTRIES) > len(network.adjacency)
    )
    return not totals.full


@helper
def found_class(network: Network, hosts: NDArray[np.int32]) -> int:
    """Start an empty class on these hosts, which are in the nucleus from now on."""
    totals = network.totals[0]
    number = totals.classes
    totals.classes += 1
    twins = network.classes[np.uint64(number)]
    twins.weight, twins.drawn, twins.members = 0, 0, 0
    for link in range(len(hosts)):
        host = np.uint64(hosts[link])
        network.hosts[np.uint64(number), link] = host
        append(network, hosts[link], ~number)
        totals.nucleus += not network.in_nucleus[host]
        network.in_nucleus[host] = True
    return number


@helper
def add_member(network: Network, number: int, stream: Stream) -> None:
    """Add a founder to a class. Its line of descent has the weight Exp(1)/s."""
    totals, twins = network.totals[0], network.classes[np.uint64(number)]
    exponential = draws.exponential(stream)
    twins.weight += exponential / totals.scale
    twins.drawn += exponential
    twins.members += 1
    totals.weight += exponential / totals.scale
    totals.known += 1
    totals.newest = number


@helper
def remove_member(network: Network, number: int, stream: Stream) -> int:
    """Store a member of a class whose births are all drawn, and return its number.

    The n members share the weight as uniform spacings do, so it takes a share Beta(1, n - 1).
    """
    totals, twins = network.totals[0], network.classes[np.uint64(number)]
    twins.members -= 1
    share = -expm1(-draws.exponential(stream) / twins.members) if twins.members else 1.0
    totals.weight -= share * twins.weight
    twins.weight *= 1 - share
    twins.drawn = twins.weight * totals.scale
    links = network.hosts.shape[1]
    node = add_node(network, links + SPARE_ENTRIES, number)
    for link in range(links):
        host = network.hosts[np.uint64(number), link]
        append(network, node, host)
        append(network, host, node)
    return node


@helper
def undrawn_intensity(twins: Any, scale: float) -> float:
    """Return the mean of a class's undrawn births."""
    return max(0.0, twins.weight * scale - twins.drawn)


@helper
def draw_births(totals: Any, twins: Any, stream: Stream) -> None:
    """Bring a class up to date."""
    intensity = undrawn_intensity(twins, totals.scale)
    if totals.undrawn == NONE:
        births = poisson(stream, intensity)
    else:
        share = intensity / max(totals.intensity, intensity, 1e-300)
        births = draws.binomial(stream, totals.undrawn, share)
        totals.undrawn -= births
    twins.members += births
    twins.drawn = twins.weight * totals.scale
    totals.known += births
    totals.intensity -= intensity


@helper
def poisson(stream: Stream, mean: float) -> int:
    """Count the points of a unit Poisson process up to `mean`.

    While many are expected, draw the position of the point whose rank is the expected count.
    """
    count = 0
    while mean > 30:
        rank = int(mean)
        position = draws.gamma(stream, float(rank))
        if position > mean:
            return count + draws.binomial(stream, rank - 1, mean / position)
        count, mean = count + rank, mean - position
    term = math.exp(-mean)
    more, rest = 0, draws.uniform(stream) - term
    # The first few terms are summed with no branch to mispredict.
    for k in range(1, 5):
        more += rest > 0
        term *= mean * (1 / k)
        rest -= term
    while rest > 0 and term > 1e-20:
        more += 1
        term *= mean / more
        rest -= term
    return count + more
