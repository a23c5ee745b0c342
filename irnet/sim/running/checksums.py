"""Tells whether a user's function still gives what a checkpoint holds.

No digest of code sees all that a function depends on. So a checkpoint keeps the checksums of a few
chunks, which are run again on resuming: the first ones, and those in which some measurement was at
its lowest or its highest, where a rare event shows.
"""

import numpy as np

from irnet.sim.running.moments import Floats

FIRST_CHUNKS, MOST_CHUNKS = 4, 16

# The last bits of a user's floats may differ between machines.
_TOLERANCE = 1e-10


def checksum(rows: Floats) -> Floats:
    """Return a mean of each column, with uneven weights so that it depends on every run's value."""
    weights = np.sqrt(np.linspace(2, 3, len(rows)))
    return np.asarray(np.einsum("r,rc->c", weights / weights.sum(), rows))


def worth_keeping(table: Floats) -> Floats:
    """Choose among rows that each hold a chunk's number, its runs and its checksum."""
    extremes = np.column_stack([table[:, 2:].argmax(0), table[:, 2:].argmin(0)]).ravel()
    chosen = dict.fromkeys([*range(min(FIRST_CHUNKS, len(table))), *extremes.tolist()])
    return table[sorted(list(chosen)[:MOST_CHUNKS])]


def agree(stored: Floats, found: Floats) -> bool:
    """Compare two checksums of one chunk."""
    return stored.shape == found.shape and np.allclose(stored, found, rtol=_TOLERANCE, atol=0)
