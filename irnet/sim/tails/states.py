"""What the steering knows of a node: its degree k, and the number c of its neighbours with k > 1.

A newcomer joins either a node in the state (k, c), which becomes (k + 1, c), or one of its leaves.
Then the node becomes (k, c + 1), and the leaf (2, 1). So tables of events are indexed by `JOINED`
or `LEAF_JOINED`, k and c. Their last c stands for all larger ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.model.shapes import Shape
from irnet.sim.running.moments import Floats
from irnet.support.jit import helper, kernel

JOINED, LEAF_JOINED = range(2)

STATE = np.dtype([("k", np.int32), ("c", np.int32), ("first_neighbour", np.int32)])

States = NDArray[Any]
"""A `STATE` for each copy and node."""


def new_states(start: Shape, size: int, copies: int) -> States:
    """Return those of the starting graph, with room to grow."""
    states, around = np.empty((copies, size), STATE), start.neighbours
    first = [(len(row), sum(len(around[v]) > 1 for v in row), row[0]) for row in around]
    states[:, : start.size] = np.array(first, STATE)
    return states


@helper
def event_of(states: States, copy: int, host: Any, widest: int) -> tuple[Any, Any, Any]:
    """Return the place in a table, with `widest` as its last c, of joining a host."""
    is_leaf, neighbour = states[copy, host]["k"] == 1, states[copy, host]["first_neighbour"]
    node = states[copy, np.uint32(neighbour * is_leaf + np.int64(host) * (1 - is_leaf))]
    return np.uint32(is_leaf), np.uint32(node["k"]), np.uint32(min(node["c"], widest))


@helper
def record_join(states: States, copy: int, newcomer: int, host: Any) -> None:
    """Update the states of a newcomer, its host, and the neighbour of a host that was a leaf."""
    joined, new = states[copy, host], states[copy, newcomer]
    states[copy, joined["first_neighbour"]]["c"] += joined["k"] == 1
    joined["k"] += 1
    new["k"], new["c"], new["first_neighbour"] = 1, 1, host


@kernel
def survey(
    states: States,
    size: int,
    log_survival: Floats,
    log_weights: Floats,
    guess: Floats,
    nodes: Floats,
) -> None:
    """Sum ln ψ over the nodes of each copy that still grows, and count all but leaves by state."""
    for copy in range(len(guess)):
        total = 0.0
        for node in range(size if log_weights[copy] > -np.inf else 0):
            state = states[copy, node]
            place = np.uint32(state["k"]), np.uint32(min(state["c"], nodes.shape[1] - 1))
            total += log_survival[place]
            nodes[place] += state["k"] > 1
        guess[copy] = total


@kernel
def overwrite_states(
    states: States, size: int, targets: NDArray[Any], sources: NDArray[Any]
) -> None:
    """Give some copies the states of others. NumPy copies records many times more slowly."""
    for pair in range(len(targets)):
        target, source = states[targets[pair]], states[sources[pair]]
        for node in range(size):
            target[node] = source[node]
