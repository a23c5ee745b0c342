"""Raise an objective by moving one node at a time, while any move gains.

Moving node u from module a to b changes only their two terms. With w_ub the weight of its links
into b, N_b grows by u's size, V_b by its volume, and L_bb by its own L_uu plus 2w_ub.
"""

from typing import Any, NamedTuple

from irnet.modules.graph import Array
from irnet.modules.search.objectives import Objective, term
from irnet.support.jit import helper, kernel

SIZE, INSIDE, VOLUME, TERM = range(4)

ROUNDING = 1e-13
MOST_VISITS_PER_NODE = 30


class Problem(NamedTuple):
    """A graph in compressed sparse rows, and the rules of the search.

    `nodes` has the columns SIZE, INSIDE, VOLUME and TERM. A node follows only its links within its
    own region, and never moves if its region is negative. `fixed_count` is the number of modules
    to keep, or 0 if that is free. A node tries the first `always_tried` modules even if it has no
    link to them.
    """

    offsets: Array
    neighbours: Array
    weights: Array
    nodes: Array
    regions: Array
    objective: Objective
    fixed_count: int
    always_tried: int


class State(NamedTuple):
    """A partition, the totals of its modules, and scratch space of one entry a node."""

    labels: Array
    modules: Array
    queue: Array
    is_queued: Array
    links_to: Array
    candidates: Array


_term = helper(term)


@helper
def _term_with(problem: Problem, state: State, module: int, node: int, sign: float) -> float:
    """Return a module's term if a node joined (+1) or left (-1) it."""
    totals, own = state.modules, problem.nodes
    return _term(
        problem.objective,
        totals[module, SIZE] + sign * own[node, SIZE],
        totals[module, INSIDE] + sign * (own[node, INSIDE] + 2 * state.links_to[module]),
        totals[module, VOLUME] + sign * own[node, VOLUME],
    )


@kernel
def relabel(problem: Problem, state: State, node: int, target: int) -> float:
    """Move a node to another module, and return the gain."""
    totals, own, gain = state.modules, problem.nodes, 0.0
    for module, sign in ((state.labels[node], -1.0), (target, 1.0)):
        links = 0.0
        for edge in range(problem.offsets[node], problem.offsets[node + 1]):
            if state.labels[problem.neighbours[edge]] == module:
                links += problem.weights[edge]
        totals[module, SIZE] += sign * own[node, SIZE]
        totals[module, INSIDE] += sign * (own[node, INSIDE] + 2 * links)
        totals[module, VOLUME] += sign * own[node, VOLUME]
        gain -= totals[module, TERM]
        totals[module, TERM] = _term(
            problem.objective, totals[module, SIZE], totals[module, INSIDE], totals[module, VOLUME]
        )
        gain += totals[module, TERM]
    state.labels[node] = target
    return gain


@helper
def may_leave(problem: Problem, state: State, node: int) -> bool:
    """Tell whether a node is free to move, and would not empty a module that must be kept."""
    alone = state.modules[state.labels[node], SIZE] == problem.nodes[node, SIZE]
    return problem.regions[node] >= 0 and not (alone and problem.fixed_count > 0)


@helper
def empty_module(state: State, module: Any) -> int:
    """Return the first empty module from this one on, or else the last one tried."""
    for _ in range(len(state.labels)):
        if state.modules[module, SIZE] == 0:
            break
        module = module + 1 if module + 1 < len(state.labels) else 0
    return module


@helper
def _best_module(problem: Problem, state: State, node: int) -> int:
    """Return where a node gains most: a module, perhaps its own, or -1 for a new one."""
    listed = always = problem.always_tried
    for module in range(always):
        state.candidates[module] = module
    for edge in range(problem.offsets[node], problem.offsets[node + 1]):
        other = problem.neighbours[edge]
        if problem.regions[other] == problem.regions[node] or problem.regions[other] < 0:
            module = state.labels[other]
            if state.links_to[module] == 0 and module >= always:
                state.candidates[listed] = module
                listed += 1
            state.links_to[module] += problem.weights[edge]
    best = home = state.labels[node]
    to_beat = state.modules[home, TERM] - _term_with(problem, state, home, node, -1.0)
    to_beat += ROUNDING * (1 + abs(state.modules[home, TERM]))
    if problem.fixed_count == 0 and problem.nodes[node, TERM] > to_beat:
        best, to_beat = -1, problem.nodes[node, TERM]
    for place in range(listed):
        module = state.candidates[place]
        gain = _term_with(problem, state, module, node, 1.0) - state.modules[module, TERM]
        if gain > to_beat and module != home:
            best, to_beat = module, gain
        state.links_to[module] = 0
    return best


@helper
def enqueue(state: State, node: int, place: Any) -> int:
    """Queue a node at this place unless it is waiting already, and return how many were added."""
    if state.is_queued[node]:
        return 0
    state.is_queued[node] = True
    state.queue[place if place < len(state.queue) else place - len(state.queue)] = node
    return 1


@kernel
def move_nodes(problem: Problem, state: State, waiting: int) -> tuple[float, int]:
    """Move the queued nodes, and the neighbours of those that move. Return the gain and work."""
    order = len(state.labels)
    gain, work, head, visits, empty = 0.0, 0, 0, 0, 0
    while waiting > 0:
        node = state.queue[head]
        head = head + 1 if head + 1 < order else 0
        waiting -= 1
        visits += 1
        state.is_queued[node] = False
        if visits > MOST_VISITS_PER_NODE * order or not may_leave(problem, state, node):
            continue
        work += 1 + problem.offsets[node + 1] - problem.offsets[node]
        target = _best_module(problem, state, node)
        if target == state.labels[node]:
            continue
        if target < 0:
            target = empty = empty_module(state, empty)
        gain += relabel(problem, state, node, target)
        for edge in range(problem.offsets[node], problem.offsets[node + 1]):
            other = problem.neighbours[edge]
            if state.labels[other] != target:
                waiting += enqueue(state, other, head + waiting)
    return gain, work
