"""Solve the rows of one table, from its last entry to its first."""

import numpy as np

from irnet.bounds.rows import Couplings, Layout, Rows, Stencil, later_image, row_terms, step_back
from irnet.support.jit import kernel

# Each row is left this far below zero, which is more than the verifier allows for rounding.
MARGIN = 2.0**-32


def solve_block(
    rows: Rows, table: np.ndarray, couplings: Couplings, block: range, low: float, high: float
) -> None:
    """Fill a block with the least entries whose rows hold for every λ from `low` to `high`."""
    layout = rows.layout
    diagonals = _diagonal(layout.own), _diagonal(layout.gain), _diagonal(layout.over_degree)
    first, knots = rows.locate(block)
    rounding = float(np.finfo(table.dtype).eps)
    _solve(table.reshape(-1), first, knots, layout, diagonals, couplings, low, high, rounding)


def _diagonal(stencil: Stencil) -> np.ndarray:
    """Return each matrix's weight on the entry itself, by member and knot."""
    first, stop = stencil.start[:, :-1], stencil.start[:, 1:]
    step = np.append(stencil.step, np.uint64(1))
    weight = np.pad(stencil.weight, ((0, 1), (0, 0)))
    return weight[first] * ((first < stop) & (step[first] == 0))[..., None]


@kernel
def _solve(
    table: np.ndarray,
    first: int,
    knots: np.ndarray,
    layout: Layout,
    diagonals: tuple[np.ndarray, np.ndarray, np.ndarray],
    couplings: Couplings,
    low: float,
    high: float,
    rounding: float,
) -> None:
    own, gain, over_degree = diagonals
    members, arrows = len(knots), layout.arrows
    hinges = np.empty(3 * members + len(arrows))
    values, slopes = np.empty(len(hinges)), np.empty(len(hinges))
    for offset in range(len(couplings.source) - 1, -1, -1):
        place, position = np.uint64(offset), np.uint64(first + offset)
        image = later_image(knots, layout.mirrors, position)
        if image != position:
            table[position] = table[image]
            step_back(knots, layout.shape)
            continue
        # In its own entry y, a row is linear + slope y + Σ max(0, value + slope y).
        table[position] = 0
        linear = row_terms(table, position, knots, layout, couplings, place, hinges) + MARGIN
        slope, count = 0.0, np.uint64(0)
        for v in range(members):
            slope += own[v, knots[v], 0]
            for part in range(3):
                values[count], slopes[count] = hinges[3 * v + part], own[v, knots[v], part + 1]
                count += np.uint64((values[count] > 0) | (slopes[count] != 0))
        for arrow in range(len(arrows)):
            v, w = arrows[arrow, 0], arrows[arrow, 1]
            slope += gain[v, knots[v], 0] * over_degree[w, knots[w], 0]
            values[count] = hinges[3 * members + arrow]
            slopes[count] = gain[v, knots[v], 0] * over_degree[w, knots[w], 1]
            count += np.uint64((values[count] > 0) | (slopes[count] != 0))
        # The row is convex and falls with y, so after its first step Newton's method only rises.
        y, reached = linear / (low - slope), -np.inf
        while True:
            height, fall = linear, (low if y > 0 else high) - slope
            for j in range(count):
                active = values[j] + slopes[j] * y > 0
                height += values[j] * active
                fall -= slopes[j] * active
            root = height / fall
            if root == y or not root > reached:
                break
            y = reached = root
        table[position] = y + abs(y) * rounding
        step_back(knots, layout.shape)
