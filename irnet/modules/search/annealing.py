"""Escape from a local maximum by simulated annealing.

A step perturbs the partition, and then moves single nodes while that gains. If the objective has
changed by Δ, the step is accepted with probability min(1, exp(Δ/T)). T falls linearly to zero.
"""

import numpy as np

from irnet.modules.graph import Array
from irnet.modules.search.moves import (
    SIZE,
    Problem,
    State,
    empty_module,
    enqueue,
    may_leave,
    move_nodes,
    relabel,
)
from irnet.support.jit import helper, kernel

KIND, CENTRE, RADIUS, TARGET, DISSOLVED, ACCEPTANCE = range(6)
TO_ANY, TO_ADJACENT, TO_NEW = 0.15, 0.4, 0.7
"""Cumulative odds of the ball's new module. Otherwise it replaces a module that is dissolved."""


@helper
def _dissolve(problem: Problem, state: State, module: int, target: int) -> float:
    """Move every node of a module to the target, and return the gain."""
    gain = 0.0
    for node in range(len(state.labels)):
        if state.labels[node] == module and module != target:
            gain += relabel(problem, state, node, target)
    return gain


@helper
def _module_beside(problem: Problem, state: State, module: int, draw: float) -> int:
    """Return a module linked to this one, searching from a random node; or else that node's."""
    order = len(state.labels)
    first = int(draw * order)
    for step in range(order):
        node = first + step if first + step < order else first + step - order
        if state.labels[node] == module:
            for edge in range(problem.offsets[node], problem.offsets[node + 1]):
                if state.labels[problem.neighbours[edge]] != module:
                    return state.labels[problem.neighbours[edge]]
    return state.labels[first]


@helper
def _perturb(problem: Problem, state: State, draws: Array) -> tuple[float, int]:
    """Move a breadth-first ball of nodes to one module, and queue them and their neighbours.

    Return the change in the objective, and the length of the queue.
    """
    order, gain = len(state.labels), 0.0
    centre = int(draws[CENTRE] * order)
    home = state.labels[centre]
    ball = int((2 * state.modules[home, SIZE] + 2) ** draws[RADIUS])
    dissolved = int(draws[DISSOLVED] * problem.fixed_count) if problem.fixed_count else home
    if draws[KIND] < TO_ANY:
        target = state.labels[int(draws[TARGET] * order)]
    elif draws[KIND] < TO_ADJACENT:
        target = _module_beside(problem, state, home, draws[TARGET])
    elif draws[KIND] < TO_NEW and problem.fixed_count == 0:
        target = empty_module(state, np.int64(0))
    else:
        target = dissolved
        gain = _dissolve(
            problem, state, dissolved, _module_beside(problem, state, dissolved, draws[TARGET])
        )
    place, waiting = 0, enqueue(state, centre, np.int64(0))
    while place < waiting and ball > 0:
        node = state.queue[place]
        place += 1
        ball -= int(problem.nodes[node, SIZE])
        if state.labels[node] != target and may_leave(problem, state, node):
            gain += relabel(problem, state, node, target)
        for edge in range(problem.offsets[node], problem.offsets[node + 1]):
            waiting += enqueue(state, problem.neighbours[edge], waiting)
    # Visit the ball from the outside in, or its centre would at once undo its own move.
    for place in range(waiting // 2):
        far = waiting - 1 - place
        state.queue[place], state.queue[far] = state.queue[far], state.queue[place]
    lost_a_module = problem.fixed_count > 0 and state.modules[target, SIZE] == 0
    return -np.inf if lost_a_module else gain, waiting


@helper
def _copy(source: State, copy: State) -> None:
    for node in range(len(source.labels)):
        copy.labels[node] = source.labels[node]
        for column in range(4):
            copy.modules[node, column] = source.modules[node, column]


@kernel
def anneal(
    problem: Problem,
    state: State,
    accepted: State,
    best: State,
    draws: Array,
    temperature: float,
    work: int,
) -> None:
    """Take a step for each row of uniform `draws`, until `work` is spent, and fill in `best`.

    The three states start equal.
    """
    budget, level, record = work, 0.0, 0.0
    for step in range(len(draws)):
        left = min(work / budget, 1 - step / len(draws))
        if left <= 0:
            break
        perturbation, waiting = _perturb(problem, state, draws[step])
        recovery, spent = move_nodes(problem, state, waiting)
        work -= spent + len(state.labels)
        if perturbation + recovery < temperature * left * np.log(draws[step, ACCEPTANCE]):
            _copy(accepted, state)
            continue
        _copy(state, accepted)
        level += perturbation + recovery
        if level > record:
            record = level
            _copy(state, best)
