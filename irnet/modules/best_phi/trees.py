"""The best Φ of a forest over connected modules, by dynamic programming from the leaves up.

A connected module of N_k nodes with b_k cut edges adds 2 − (2 + b_k)/N_k to Φ. A partial solution
for the subtree below a node has three numbers: the size and cut edges of the module still open at
that node, and the Φ of the modules closed beneath. Which is best depends on how many nodes and cut
edges the open module is yet to gain, so each node keeps the best for each of a few such
completions. That pruning is the only approximation. A leaf alone adds −1, and is never cut off.
"""

import numpy as np

from irnet.modules.graph import Array, Graph
from irnet.modules.peeling import Peeling
from irnet.support.jit import helper, kernel

ADDED_SIZES = np.array([0, 0, 1, 2, 3, 4, 5, 7, 10, 14, 20, 32, 64, 256, 4096, 1e9])
ADDED_CUTS = np.array([0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 8, 16, 0.0])
MOST_KEPT = len(ADDED_SIZES)

SIZE, CUTS, CLOSED = range(3)
OWN, CHILD, IS_CUT = range(3)


def best_connected(graph: Graph, peeling: Peeling) -> Array:
    """Partition a forest that has been peeled down to its roots."""
    # The leaves come off first, so that the rest of the list is the nucleus, children first.
    leaves = np.count_nonzero(graph.degrees == 1) - np.count_nonzero(
        graph.degrees[peeling.remaining] == 1
    )
    nucleus = np.concatenate([peeling.removed[leaves:], peeling.remaining])
    place = np.empty(graph.order, np.intp)
    place[nucleus] = np.arange(len(nucleus))
    parents = place[peeling.parents[nucleus]]
    branches = len(nucleus) - len(peeling.remaining)
    sizes = graph.degrees[nucleus] + 1 - np.bincount(parents[:branches], minlength=len(nucleus))
    sizes[:branches] -= 1

    solutions = np.empty((len(nucleus), MOST_KEPT, 3))
    solutions[:, 0] = 0
    solutions[:, 0, SIZE] = sizes
    steps = np.empty((len(nucleus), MOST_KEPT, 3), np.uint8)
    counts, labels = np.ones(len(nucleus), np.intp), np.empty(len(nucleus), np.intp)
    _fold(parents[:branches], solutions, counts, steps)
    _backtrack(parents, solutions, counts, steps, labels)
    place[nucleus] = labels
    everyone = place[peeling.parents]
    everyone[nucleus] = labels
    return everyone


@helper
def _best_closing(solutions: Array, count: int, cuts: float) -> tuple[int, float]:
    """Return the best solution if its module ends here with `cuts` links above, and its Φ."""
    best, most = 0, -np.inf
    for solution in range(count):
        phi = (
            solutions[solution, CLOSED]
            + 2
            - (2 + solutions[solution, CUTS] + cuts) / solutions[solution, SIZE]
        )
        if phi > most:
            best, most = solution, phi
    return best, most


@kernel
def _fold(parents: Array, solutions: Array, counts: Array, steps: Array) -> None:
    """Combine each node's solutions with its parent's, and record in `steps` how each arose.

    The child's open module either joins the parent's, or is closed by cutting their link.
    """
    scores = np.empty(MOST_KEPT)
    winners = np.empty(MOST_KEPT, np.int64)
    options = np.empty((MOST_KEPT + 1, 3))
    before = np.empty((MOST_KEPT, 3))
    for child in range(len(parents)):
        parent, cut = parents[child], counts[child]
        closing, phi = _best_closing(solutions[child], cut, 1.0)
        for column in range(3):
            for solution in range(cut):
                options[solution, column] = solutions[child, solution, column]
            for solution in range(counts[parent]):
                before[solution, column] = solutions[parent, solution, column]
        options[cut, SIZE], options[cut, CUTS], options[cut, CLOSED] = 0.0, 1.0, phi
        for completion in range(MOST_KEPT):
            scores[completion] = -np.inf
        for own in range(counts[parent]):
            for option in range(cut + 1):
                size = before[own, SIZE] + options[option, SIZE]
                cuts = before[own, CUTS] + options[option, CUTS]
                closed = before[own, CLOSED] + options[option, CLOSED]
                for completion in range(MOST_KEPT):
                    score = closed - (2 + cuts + ADDED_CUTS[completion]) / (
                        size + ADDED_SIZES[completion]
                    )
                    leads = score > scores[completion]
                    winners[completion] = (
                        own * (MOST_KEPT + 1) + option if leads else winners[completion]
                    )
                    scores[completion] = score if leads else scores[completion]
        kept = 0
        for completion in range(MOST_KEPT):
            if completion == 0 or winners[completion] != winners[completion - 1]:
                own, option = divmod(winners[completion], MOST_KEPT + 1)
                for column in range(3):
                    solutions[parent, kept, column] = before[own, column] + options[option, column]
                steps[child, kept, OWN] = own
                steps[child, kept, CHILD] = closing if option == cut else option
                steps[child, kept, IS_CUT] = option == cut
                kept += 1
        counts[parent] = kept


@kernel
def _backtrack(
    parents: Array, solutions: Array, chosen: Array, steps: Array, labels: Array
) -> None:
    """Undo the folds from the roots down. `chosen` starts as each node's number of solutions."""
    modules = 0
    for node in range(len(parents) - 1, -1, -1):
        parent = parents[node]
        if parent == node:
            chosen[node] = _best_closing(solutions[node], chosen[node], 0.0)[0]
            starts_module = True
        else:
            step = steps[node, chosen[parent]]
            chosen[parent], chosen[node], starts_module = step[OWN], step[CHILD], step[IS_CUT] > 0
        labels[node] = modules if starts_module else labels[parent]
        modules += starts_module
