"""Small IR networks with one link and r = 1, grown node by node, 16 at a time.

A step has no branch to mispredict, and the steps of different networks, or lanes, overlap in the
processor. Node v of a lane is cell ``v * LANES + lane``. The table `neighbours` begins with the
first neighbour of every cell, which is all that a leaf uses. A row for each cell's others follows.
"""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.model.shapes import Shape
from irnet.sim.random import draws
from irnet.sim.random.draws import Stream
from irnet.support.jit import helper, kernel

LANES = 16
LARGEST_SIZE = 1024

_word = np.uint64  # Unsigned indices spare Numba's test for negative ones.
_CELLS = LARGEST_SIZE * LANES
_FIRST_ROW = _word(_CELLS)
_ROW = _word(LARGEST_SIZE + 32)  # A power of two would crowd the rows into few cache sets.
_TALLIES = 4 * LANES
_FRACTION_BITS = _word(53)

# In one record, the compiler can see that the tables do not overlap.
_TABLES = np.dtype(
    [
        ("bank", draws.BANK),
        ("targets", np.uint64, LANES),
        ("fractions", np.uint64, LANES),
        ("tallies", np.uint32, _TALLIES),
        ("degrees", np.uint16, _CELLS + _TALLIES),
        ("neighbours", np.uint16, (1 + int(_ROW)) * _CELLS),
    ],
    align=True,
)

_per_thread = threading.local()


def grow_small(
    start: Shape,
    sizes: NDArray[np.int64],
    stream: Stream,
    nucleus: NDArray[np.int64],
    edges: NDArray[np.int32],
) -> None:
    """Fill in each run's nucleus at each size, and its newcomers' edges unless there is no room."""
    # Fresh pages for every call would cost as much as the growing.
    if not hasattr(_per_thread, "tables"):
        _per_thread.tables = draws.new_record(_TABLES)
    tables = _per_thread.tables
    # Growth only appends, so the starting graph is written once for all runs.
    lanes, table = np.arange(LANES), tables["neighbours"][0]
    rows = table[_CELLS:].reshape(_CELLS, _ROW)
    for node, around in enumerate(start.neighbours):
        rows[node * LANES + lanes, : len(around)] = np.multiply(around, LANES) + lanes[:, None]
    table[: start.size * LANES] = rows[: start.size * LANES, 0]
    degrees = np.ones(int(sizes[-1]) * LANES + _TALLIES, np.uint16)
    degrees[: start.size * LANES] = np.repeat(list(map(len, start.neighbours)), LANES)
    _grow(tables, start.size, degrees, sizes, stream, nucleus, edges)


@kernel
def _grow(
    record: NDArray[Any],
    first_size: int,
    first_degrees: NDArray[np.uint16],
    sizes: NDArray[np.int64],
    stream: Stream,
    nucleus: NDArray[np.int64],
    edges: NDArray[np.int32],
) -> None:
    # `lanes` hides LANES from the compiler, which would unroll a short loop and not vectorise it.
    tables, lanes = record[0], LANES * len(record)
    draws.seed_bank(tables.bank, stream)
    for first_run in range(0, len(nucleus), LANES):
        wanted = min(LANES, len(nucleus) - first_run)
        for cell in range(len(first_degrees)):
            tables.degrees[cell] = first_degrees[cell]
        size = first_size
        _draw_targets(tables, size, lanes)
        for index in range(len(sizes)):
            while size < sizes[index]:
                _redirect(tables, _word(size * LANES))
                # Drawing the next targets here lets the vector units work during the loads.
                _draw_targets(tables, size + 1, lanes)
                _attach(tables, _word(size * LANES))
                size += 1
            _tally_nucleus(tables, size)
            for lane in range(wanted):
                total = 0
                for part in range(_TALLIES // LANES):
                    total += tables.tallies[_word(part * LANES + lane)]
                nucleus[first_run + lane, index] = total
        for lane in range(wanted if len(edges) else 0):
            run, offset = _word(first_run + lane), edges.shape[1] - size
            for node in range(first_size, size):
                host = tables.neighbours[_word(node * LANES + lane)] // _word(LANES)
                edge = _word(offset + node)
                edges[run, edge, 0], edges[run, edge, 1] = node, host


@helper
def _draw_targets(tables: Any, size: int, lanes: int) -> None:
    """Scale a uniform number by the size: its whole part is the target, and the rest is kept."""
    for lane in range(lanes):
        scaled = (draws.bank_word(tables.bank, lane) >> _word(11)) * _word(np.uint32(size))
        tables.targets[lane] = (scaled >> _FRACTION_BITS) * _word(LANES)
        tables.fractions[lane] = scaled & ((_word(1) << _FRACTION_BITS) - _word(1))


@helper
def _redirect(tables: Any, newcomers: np.uint64) -> None:
    """Make a uniform neighbour of its target the first neighbour of each lane's newcomer."""
    for lane in range(LANES):
        target = tables.targets[lane] + _word(lane)
        choice = (tables.fractions[lane] * _word(tables.degrees[target])) >> _FRACTION_BITS
        place = _FIRST_ROW + target * _ROW + choice if choice else target
        tables.neighbours[newcomers + _word(lane)] = tables.neighbours[place]


@helper
def _attach(tables: Any, newcomers: np.uint64) -> None:
    """Make each lane's newcomer the last neighbour of its host."""
    for lane in range(LANES):
        host = _word(tables.neighbours[newcomers + _word(lane)])
        degree = _word(tables.degrees[host])
        tables.degrees[host] = degree + _word(1)
        tables.neighbours[_FIRST_ROW + host * _ROW + degree] = newcomers + _word(lane)


@helper
def _tally_nucleus(tables: Any, size: int) -> None:
    """Count the cells of degree above 1, in several tallies for each lane so as to vectorise."""
    for place in range(_TALLIES):
        tables.tallies[place] = 0
    for first in range(0, size * LANES, _TALLIES):
        for place in range(_TALLIES):
            tables.tallies[place] += tables.degrees[_word(first + place)] > 1
