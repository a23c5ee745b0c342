"""A network on which a compiled rule is run once for each branch of its moves.

This is the exact reader's method in floats. A branch's probability is kept as a multiple of
r^yes (1 - r)^no, so that one pass serves every r.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.likelihood.history import Floats, Integers
from irnet.model.compiling import move
from irnet.model.moves import INVALID_COIN, TOO_FEW_NEIGHBOURS, MoveError
from irnet.support.jit import helper

MOST_CHOICES = 20_000
MOST_REDIRECTS = 32

SIZE, ENDS, YES, NO, IS_REVERSED, _MADE, _SCRIPTED, _DRAWN = _COUNTS = range(8)


class Replay(NamedTuple):
    """A growing network, and the branch that is being followed on it."""

    offsets: Integers  # where each node's neighbours start, the earliest first
    adjacent: NDArray[np.int32]  # Its second half is the mirror image of its first.
    degrees: Integers
    choices: Integers  # the option taken at each move of the branch
    options: Integers  # and how many there were
    drawn: NDArray[np.int32]  # the sets of distinct neighbours that the branch has drawn
    counts: Integers  # indexed by SIZE to _DRAWN
    weight: Floats  # of one entry


def new_replay(size: int, edges: int, *, is_reversed: bool = False) -> Replay:
    """Return room for a network. If `is_reversed`, lists of neighbours have the latest first."""
    offsets, degrees = np.zeros((2, size), np.int64)
    choices, options = np.zeros((2, MOST_CHOICES), np.int64)
    adjacent, drawn = np.zeros(4 * edges, np.int32), np.zeros(MOST_CHOICES, np.int32)
    counts = np.zeros(len(_COUNTS), np.int64)
    counts[IS_REVERSED] = is_reversed
    return Replay(offsets, adjacent, degrees, choices, options, drawn, counts, np.ones(1))


@helper
def _choose(net: Replay, options: int) -> int:
    made = net.counts[_MADE]
    if made == net.counts[_SCRIPTED]:
        if made == MOST_CHOICES:
            raise MoveError("one draw makes too many moves for a likelihood")
        net.choices[made], net.options[made] = 0, options
        net.counts[_SCRIPTED] += 1
    net.counts[_MADE] += 1
    return net.choices[made]


@move(Replay)
def size(net: Replay) -> int:
    return net.counts[SIZE]


@move(Replay)
def degree(net: Replay, node: int) -> int:
    return net.degrees[node]


@move(Replay)
def node(net: Replay) -> int:
    net.weight[0] /= net.counts[SIZE]
    return _choose(net, net.counts[SIZE])


@move(Replay)
def node_by_degree(net: Replay) -> int:
    chosen = _choose(net, net.counts[SIZE])
    net.weight[0] *= net.degrees[chosen] / net.counts[ENDS]
    return chosen


@move(Replay)
def neighbour(net: Replay, node: int) -> int:
    net.weight[0] /= net.degrees[node]
    return net.adjacent[net.offsets[node] + _choose(net, net.degrees[node])]


@helper
def _get_list_offset(net: Replay, node: int) -> int:
    if net.counts[IS_REVERSED]:
        return len(net.adjacent) - net.offsets[node] - net.degrees[node]
    return net.offsets[node]


@move(Replay)
def neighbours(net: Replay, node: int) -> NDArray[np.int32]:
    offset = _get_list_offset(net, node)
    return net.adjacent[offset : offset + net.degrees[node]]


@move(Replay)
def distinct_neighbours(net: Replay, node: int, count: int) -> NDArray[np.int32]:
    start = _draw_set(net, node, count)
    return net.drawn[start : start + count]


@helper
def _draw_set(net: Replay, node: int, count: int) -> int:
    degree, start, place = net.degrees[node], net.counts[_DRAWN], -1
    if not 0 <= count <= degree or start + count > MOST_CHOICES:
        raise MoveError(TOO_FEW_NEIGHBOURS)
    for taken in range(count):  # The places rise, so that each set is one branch.
        place += 1 + _choose(net, degree - count + taken - place)
        net.drawn[start + taken] = net.adjacent[_get_list_offset(net, node) + place]
        net.weight[0] *= (taken + 1) / (degree - taken)
    net.counts[_DRAWN] += count
    return start


@move(Replay)
def parent(net: Replay, node: int) -> int:
    return net.adjacent[net.offsets[node]] if node else 0


@move(Replay)
def coin(net: Replay, a: int, b: int) -> bool:
    if not 0 <= a <= b or b == 0:
        raise MoveError(INVALID_COIN)
    if a == 0 or a == b:
        return a == b
    heads = _choose(net, 2) == 0
    net.weight[0] *= (a if heads else b - a) / b
    return heads


@move(Replay)
def redirects(net: Replay) -> bool:
    yes = _choose(net, 2) == 0
    net.counts[YES if yes else NO] += 1
    if net.counts[YES] + net.counts[NO] > MOST_REDIRECTS:
        raise MoveError("one draw calls net.redirects too often for a likelihood")
    return yes


@helper
def next_branch(net: Replay) -> bool:
    """Move to the next option of the last move that has one left."""
    last = net.counts[_MADE] - 1
    while last >= 0 and net.choices[last] + 1 == net.options[last]:
        last -= 1
    net.counts[_SCRIPTED] = last + 1
    net.counts[_MADE] = net.counts[_DRAWN] = net.counts[YES] = net.counts[NO] = 0
    net.weight[0] = 1.0
    if last >= 0:
        net.choices[last] += 1
    return last >= 0


@helper
def empty(net: Replay, newcomers: Integers, hosts: Integers) -> None:
    """Leave no links, and room for each node's final degree."""
    for each in range(len(net.degrees)):
        net.degrees[each] = 0
    for edge in range(len(hosts)):
        net.degrees[newcomers[edge]] += 1
        net.degrees[hosts[edge]] += 1
    offset = 0
    for each in range(len(net.degrees)):
        net.offsets[each] = offset
        offset += net.degrees[each]
        net.degrees[each] = 0
    net.counts[ENDS] = 0


@helper
def add_end(net: Replay, node: int, other: int) -> None:
    index = net.offsets[node] + net.degrees[node]
    net.adjacent[index] = net.adjacent[len(net.adjacent) - 1 - index] = other
    net.degrees[node] += 1
    net.counts[ENDS] += 1
