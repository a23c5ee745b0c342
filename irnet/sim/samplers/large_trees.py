"""IR trees with r = 1, grown node by node in nine bytes a node, inside the array of their edges.

While a tree grows, the row of node v holds its next older sibling and a mark. Only a node that has
children, or is in the starting tree, has a record. The mark of a leaf is the number of its host's
record, and that of any other node is the complement of its own. A uniform child of a node of
degree k is found by hopping along the siblings, or for a hub by trying uniform nodes: k or N/k
steps.

Nearly every target is a leaf of an early hub. So small marks are copied into a table of one byte a
node, which the processor's cache holds far better than the rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random.draws import Stream, below
from irnet.sim.samplers.hints import AHEAD, prefetch
from irnet.support.jit import helper, kernel

RECORD = np.dtype([(name, np.int32) for name in ("node", "parent", "newest_child", "degree")])

_SIBLING, _MARK = 0, 1
_OTHER = 255


class _Tables(NamedTuple):
    records: NDArray[Any]
    small_marks: NDArray[np.uint8]  # or else _OTHER
    targets: NDArray[np.int64]  # Newcomer n's is drawn early, and waits at n mod AHEAD.


def grow_large(
    start: NDArray[np.int32],
    sizes: NDArray[np.int64],
    stream: Stream,
    nucleus: NDArray[np.int64],
    edges: NDArray[np.int32],
    room: int,
) -> bool:
    """Fill in each run's nucleus and newcomers' edges. Return False if `room` records are too few.

    The edges of `start` point towards node 0. If `edges` has room for one run, it is reused.
    """
    records = np.empty(min(room, sizes[-1]), RECORD)
    tables = _Tables(records, np.empty(sizes[-1], np.uint8), np.empty(AHEAD, np.int64))
    tables.small_marks[: len(start) + 1] = _OTHER
    return _grow(start, sizes, stream, tables, nucleus, edges)


@kernel
def _grow(
    start: NDArray[np.int32],
    sizes: NDArray[np.int64],
    stream: Stream,
    tables: _Tables,
    nucleus: NDArray[np.int64],
    edges: NDArray[np.int32],
) -> bool:
    records, small_marks, targets = tables
    first_size = len(start) + 1
    for run in range(len(nucleus)):
        rows = edges[run % len(edges)]
        inner = _plant(start, records, rows)
        size = recorded = first_size
        for newcomer in range(size, size + AHEAD):
            targets[newcomer % AHEAD] = below(stream, newcomer)
        for index in range(len(sizes)):
            for newcomer in range(size, sizes[index]):
                target = targets[newcomer % AHEAD]
                targets[newcomer % AHEAD] = later = below(stream, newcomer + AHEAD)
                prefetch(small_marks, later)
                # If the target is a leaf, its mark is the record of the newcomer's host.
                host: Any = np.int64(small_marks[target])
                if host == _OTHER:
                    host = ~target if target < first_size else rows[target - 1, _MARK]
                if host < 0:
                    node = _neighbour(records, ~host, rows, newcomer, stream)
                    mark = ~node if node < first_size else rows[node - 1, _MARK]
                    if mark < 0:
                        host = ~mark
                    elif recorded == len(records):
                        return False
                    else:  # A leaf joins the nucleus.
                        host, recorded = recorded, recorded + 1
                        fresh = records[host]
                        fresh.node, fresh.parent, fresh.degree = node, records[mark].node, 1
                        rows[node - 1, _MARK], small_marks[node] = ~host, _OTHER
                inner += _adopt(records, rows, host, newcomer)
                small_marks[newcomer] = min(host, _OTHER)
            size = sizes[index]
            nucleus[run, index] = inner
        for node in range(first_size, size if len(edges) == len(nucleus) else 0):
            mark = rows[node - 1, _MARK]
            rows[node - 1, 0] = node
            rows[node - 1, 1] = records[~mark].parent if mark < 0 else records[mark].node
    return True


@helper
def _plant(start: NDArray[np.int32], records: NDArray[Any], rows: NDArray[np.int32]) -> int:
    """Give the starting nodes their records, and return the size of the nucleus."""
    for node in range(len(start) + 1):
        record = records[node]
        record.node, record.parent, record.degree = node, 0, node > 0
    inner = 0
    for edge in range(len(start)):
        child, parent = start[edge, 0], start[edge, 1]
        records[child].parent = parent
        inner += _adopt(records, rows, parent, child)
    return inner


@helper
def _adopt(records: NDArray[Any], rows: NDArray[np.int32], host: int, child: int) -> bool:
    """Give a recorded node a child, and return whether that takes it into the nucleus."""
    record = records[host]
    rows[child - 1, _SIBLING], rows[child - 1, _MARK] = record.newest_child, host
    record.newest_child = child
    record.degree += 1
    return record.degree == 2


@helper
def _neighbour(
    records: NDArray[Any], target: int, rows: NDArray[np.int32], size: int, stream: Stream
) -> int:
    """Draw a uniform neighbour of a recorded node."""
    record = records[target]
    degree = record.degree
    hops = below(stream, degree) - (record.node > 0)
    if hops < 0:
        return record.parent
    while degree * degree > 2 * size:
        child = 1 + below(stream, size - 1)
        mark = rows[child - 1, _MARK]
        if mark == target or (mark < 0 and records[~mark].parent == record.node):
            return child
    child = record.newest_child
    for _ in range(hops):
        child = rows[child - 1, _SIBLING]
    return child
