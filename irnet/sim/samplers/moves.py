"""A growing network as adjacency lists, with the moves that a compiled rule makes on it.

A node's record holds its first four neighbours, so that most nodes cost one cache line. A list that
is full moves to the end of the pool with more room. The pool is the memory of the records,
continued, so the neighbours of any node are ``pool[offset : offset + degree]``.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from irnet.model.compiling import move
from irnet.model.moves import INVALID_COIN, TOO_FEW_NEIGHBOURS, MoveError
from irnet.sim.random.draws import Stream, below, new_record, scaled, uniform, word
from irnet.sim.samplers.hints import borrowed, copy_within, local_copy
from irnet.support.jit import helper

_IN_RECORD = 4
NODE = np.dtype(
    [
        ("first_neighbours", np.int32, _IN_RECORD),
        ("offset", np.int64),
        ("degree", np.int32),
        ("is_host", np.bool_),  # of the present newcomer
        ("is_drawn", np.bool_),  # by the present call of `distinct_neighbours`
    ],
    align=True,
)
_RECORD_LENGTH = NODE.itemsize // 4
_POOL_PER_EDGE = 8
"""The lists that a node of degree k has had take under 4k places."""

STATE = np.dtype(
    [
        ("size", np.int64),
        ("nucleus", np.int64),
        ("first_edge", np.int64),  # The network's edges are those from here up to `next_edge`.
        ("next_edge", np.int64),
        ("used", np.int64),  # places of the pool
        ("lent", np.int64),  # further places, which hold the present draw's sets of neighbours
        ("early_word", np.uint64),  # drawn ahead for the next random node,
        ("has_early_word", np.int64),  # if this is 1
    ],
    align=True,
)
_STATE_WORDS = STATE.itemsize // 8

_signed: Any = np.int64
_index: Any = np.uint64  # Unsigned indices spare Numba's test for negative ones.


class OutOfRoomError(Exception):
    """The pool or the edges are full."""


class Adjacency(NamedTuple):
    """A growing network. `state` is one `STATE`, and an edge is (newcomer, host)."""

    nodes: NDArray[Any]
    pool: NDArray[np.int32]
    edges: NDArray[np.int32]
    state: NDArray[Any]
    stream: Stream
    redirect: float
    links: int


def pool_length(size: int, edges: int) -> int:
    """Return the length of a pool that surely holds such a network: a multiple of a record's."""
    return _RECORD_LENGTH * size + _POOL_PER_EDGE * edges


def new_lists(size: int, edges: int) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the `nodes` and the `pool` for such a network. Memory is taken only as it fills."""
    pool = new_record(np.dtype(np.int32), pool_length(size, edges))
    return pool[: _RECORD_LENGTH * size].view(NODE), pool


def get_neighbour_indices(nodes: NDArray[Any], pool: NDArray[np.int32], index: int) -> list[int]:
    """Return the neighbours of a node, for a caller in Python."""
    offset = nodes[index]["offset"]
    return pool[offset : offset + nodes[index]["degree"]].tolist()


@helper
def copy_network(source: Adjacency, target: Adjacency) -> None:
    """Make one network the same as another that has the same room."""
    state = source.state[0]
    for place in range(_RECORD_LENGTH * state.size):
        target.pool[_index(place)] = source.pool[_index(place)]
    for place in range(_RECORD_LENGTH * len(source.nodes), state.used):
        target.pool[_index(place)] = source.pool[_index(place)]
    for edge in range(state.first_edge, state.next_edge):
        for end in range(2):
            target.edges[_index(edge), end] = source.edges[_index(edge), end]
    target.state[0] = state


@numba.njit(inline="always")
def in_registers(network: Adjacency, links: int) -> Adjacency:
    """Return the same network, with a `state` and a `stream` that are the caller's own copies."""
    state, stream = local_copy(network.state, _STATE_WORDS), local_copy(network.stream, 4)
    nodes, pool, edges = borrowed(network.nodes), borrowed(network.pool), borrowed(network.edges)
    return Adjacency(nodes, pool, edges, state, stream, network.redirect, links)


@helper
def restart(network: Adjacency, size: int, edges: NDArray[np.int32]) -> None:
    """Go back to a starting graph, whose edges are written from `first_edge` on."""
    state = network.state[0]
    state.size = state.nucleus = state.lent = state.has_early_word = 0
    state.next_edge = state.first_edge
    state.used = _RECORD_LENGTH * len(network.nodes)
    for _ in range(size):
        add_node(network)
    for edge in range(len(edges)):
        add_edge(network, edges[edge, 0], edges[edge, 1])


@helper
def add_node(network: Adjacency) -> int:
    """Add a node with no neighbours yet, and return its number."""
    number = network.state[0].size
    record = network.nodes[_index(number)]
    record.offset, record.degree = _RECORD_LENGTH * number, 0
    record.is_host = record.is_drawn = False
    network.state[0].size = number + 1
    return number


@helper
def add_edge(network: Adjacency, newcomer: int, host: int) -> None:
    """Link two nodes."""
    edge = free_edge(network, 0)
    network.edges[edge, 0], network.edges[edge, 1] = newcomer, host
    network.state[0].next_edge += 1
    _append(network, newcomer, host)
    _append(network, host, newcomer)


@helper
def add_leaf(network: Adjacency, host: Any) -> None:
    """Add a node with one link."""
    state, edge = network.state[0], free_edge(network, 0)
    newcomer = add_node(network)
    record = network.nodes[_index(newcomer)]
    record.first_neighbours[0], record.degree = host, 1
    network.edges[edge, 0], network.edges[edge, 1] = newcomer, host
    state.next_edge = edge + _index(1)
    _append(network, host, newcomer)


@helper
def free_edge(network: Adjacency, skipped: int) -> np.uint64:
    """Return the row of an edge that is still to come."""
    edge = network.state[0].next_edge + skipped
    if edge >= len(network.edges):
        raise OutOfRoomError
    return _index(edge)


@helper
def _append(network: Adjacency, number: int, other: int) -> None:
    record, pool, state = network.nodes[_index(number)], network.pool, network.state[0]
    offset, length = record.offset, _signed(record.degree)
    # A list has room for 4, 16, 32, 64, ... neighbours. One test of a sum is one branch.
    if (length & (length - 1)) + (length < _IN_RECORD) + (length == 2 * _IN_RECORD) == 0:
        room = max(2 * length, 4 * _IN_RECORD)
        if state.used + room > len(pool):
            raise OutOfRoomError
        copy_within(pool, offset, state.used, length)
        record.offset = offset = state.used
        state.used += room
    pool[_index(offset + length)] = other
    record.degree = length + 1
    state.nucleus += length == network.links


@helper
def _record(network: Adjacency, number: Any) -> Any:
    return network.nodes[_index(number)]


@move(Adjacency)
def size(network: Adjacency) -> int:
    """Return the number of nodes."""
    return network.state[0].size


@move(Adjacency)
def node(network: Adjacency) -> int:
    """Draw a uniform node."""
    return _below(network, network.state[0].size)


@helper
def _below(network: Adjacency, bound: int) -> int:
    state = network.state[0]
    bits = state.early_word if state.has_early_word else word(network.stream)
    state.has_early_word = 0
    return scaled(bits, bound)


@move(Adjacency)
def node_by_degree(network: Adjacency) -> int:
    """Draw a uniform end of a uniform edge."""
    state = network.state[0]
    return edge_end(network, _below(network, 2 * (state.next_edge - state.first_edge)))


@helper
def edge_end(network: Adjacency, end: int) -> int:
    """Return the node at an end of an edge. Edge e has the ends 2e and 2e + 1."""
    edge = network.state[0].first_edge + (end >> 1)
    return _signed(network.edges[_index(edge), _index(end & 1)])


@move(Adjacency)
def degree(network: Adjacency, number: int) -> int:
    """Return the number of a node's neighbours."""
    return _signed(_record(network, number).degree)


@move(Adjacency)
def neighbour(network: Adjacency, number: int) -> int:
    """Draw a uniform neighbour."""
    record, state = _record(network, number), network.state[0]
    # A short cut for leaves pays only where the processor can predict it: where most nodes are.
    if record.degree <= (8 * state.nucleus < state.size):
        return _signed(record.first_neighbours[0])
    return _signed(
        network.pool[_index(record.offset + scaled(word(network.stream), record.degree))]
    )


@move(Adjacency)
def parent(network: Adjacency, number: int) -> int:
    """Return a node's first neighbour, but for the root, which is node 0."""
    return _signed(_record(network, number).first_neighbours[0]) * (number != 0)


@move(Adjacency)
def neighbours(network: Adjacency, number: int) -> NDArray[np.int32]:
    """Return a view of a node's list."""
    record = _record(network, number)
    return network.pool[record.offset : record.offset + record.degree]


@move(Adjacency)
def distinct_neighbours(network: Adjacency, number: int, count: int) -> NDArray[np.int32]:
    """Return a view of a uniform set of neighbours."""
    offset = _draw_set(network, _record(network, number), count)
    return network.pool[offset : offset + count]


@helper
def _draw_set(network: Adjacency, record: Any, count: int) -> int:
    """Draw so many of a node's neighbours, by Floyd's method, and return where they are.

    For each j from k - count + 1 to k, take a uniform one of the first j, or the j-th if that one
    is taken already.
    """
    if count == record.degree:
        return record.offset
    if not 0 <= count < record.degree:
        raise MoveError(TOO_FEW_NEIGHBOURS)
    nodes, pool, state = network.nodes, network.pool, network.state[0]
    offset = state.used + state.lent
    state.lent += count
    if offset + count > len(pool):
        raise OutOfRoomError
    for taken in range(count):
        last = record.degree - count + taken
        drawn = pool[_index(record.offset + scaled(word(network.stream), last + 1))]
        if nodes[_index(drawn)].is_drawn:
            drawn = pool[_index(record.offset + last)]
        pool[_index(offset + taken)], nodes[_index(drawn)].is_drawn = drawn, True
    for taken in range(count):
        nodes[_index(pool[_index(offset + taken)])].is_drawn = False
    return offset


@move(Adjacency)
def coin(network: Adjacency, favourable: int, possible: int) -> bool:
    """Be true with probability ``favourable / possible``."""
    if (favourable | possible) <= 0 or favourable > possible:
        raise MoveError(INVALID_COIN)
    return below(network.stream, possible) < favourable


@move(Adjacency)
def redirects(network: Adjacency) -> bool:
    """Be true with probability r."""
    return network.redirect == 1 or uniform(network.stream) < network.redirect
