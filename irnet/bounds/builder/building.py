"""Make a certificate: solve the tables in turn, and adjust λ until the newborn's entry agrees."""

from collections.abc import Callable
from math import prod

import numpy as np
from scipy.optimize import brentq

from irnet.bounds.builder.solving import solve_block
from irnet.bounds.builder.transfers import refresh_transfers
from irnet.bounds.pieces import NODE, Piece, first_ends
from irnet.bounds.rows import Certificate, Cutoffs, Rows, shape_of
from irnet.support.parallel import map_on_threads

UPPER, LOWER = 1, -1

# The largest piece in each sweep. Small pieces are cheap, and converge between the large ones.
SWEEPS = (2, 2, 2, 3, 3, 4, 3, 5, 3, 5, 3, 5)
LAST_SWEEPS = (3, 3, 2)

# A table of each size holds for every λ this near to the one that it was solved for, so that the
# last adjustments of λ need no pass over the large tables. Larger pieces lose less by it.
TOLERANCE = {2: 1e-7, 3: 1e-6, 4: 1e-4, 5: 1e-3}


def entry_type(piece: Piece) -> np.dtype:
    """Large pieces have small entries, whose rounding to 32 bits costs nothing that shows."""
    return np.dtype(np.float64 if piece.size <= 2 else np.float32)


def rows_solved(cutoffs: Cutoffs) -> int:
    """Return about how many rows `build` solves."""
    return sum(
        prod(shape_of(piece, cutoffs))
        for piece in cutoffs
        for largest in (*SWEEPS, 4, *LAST_SWEEPS)
        if piece.size <= largest
    )


def build(
    cutoffs: Cutoffs, side: int, workers: int = 1, advance: Callable[[float], None] = lambda _: None
) -> Certificate:
    """Return a certificate for the `UPPER` or the `LOWER` bound, which is the newborn's entry."""
    builder = _Builder(cutoffs, side, workers, advance)
    for largest in SWEEPS:
        builder.sweep(largest)
    builder.descend(4)
    for largest in LAST_SWEEPS:
        builder.sweep(largest)
    while stale := builder.stale_sizes():
        builder.descend(max(stale))
    return builder.certificate


class _Builder:
    def __init__(
        self, cutoffs: Cutoffs, side: int, workers: int, advance: Callable[[float], None]
    ) -> None:
        self.side, self.workers, self.advance = side, workers, advance
        self.all_rows = [Rows(piece, cutoffs) for piece in cutoffs]
        self.solved_for: dict[int, float] = {}
        self.certificate = Certificate(0.5, cutoffs, {}, {})
        for rows in self.all_rows:
            piece, shape = rows.piece, rows.shape
            self.certificate.tables[piece] = np.zeros(shape, entry_type(piece))
            for end in first_ends(piece):
                without_end = (*shape[:end], 1, *shape[end + 1 :])
                self.certificate.transfers[piece, end] = np.zeros(without_end)

    def _of_size(self, size: int) -> list[Rows]:
        return [rows for rows in self.all_rows if rows.piece.size == size]

    def sweep(self, largest: int) -> None:
        """Solve the pieces from the smallest up, fitting u to each table before and after."""
        for size in range(1, largest):
            self.refresh(size)
            self.solve(size)
            self.refresh(size)
        self.solve(largest)
        self.descend(2)

    def refresh(self, size: int) -> None:
        for rows in self._of_size(size):
            refresh_transfers(self.certificate, rows)

    def descend(self, largest: int) -> None:
        """Solve the pieces from this size down. With u fixed, each needs only the larger ones."""
        for size in range(largest, 0, -1):
            self.solve(size)

    def solve(self, size: int) -> None:
        if size == 1:
            self._solve_node()
        else:
            list(map_on_threads(self._solve_table, self._of_size(size), self.workers))
            self.solved_for[size] = self.certificate.exponent

    def stale_sizes(self) -> list[int]:
        """Return the sizes whose tables do not hold for the present λ."""
        now = self.certificate.exponent
        return [size for size, then in self.solved_for.items() if abs(now - then) > TOLERANCE[size]]

    def _solve_table(self, rows: Rows) -> None:
        certificate, tolerance = self.certificate, TOLERANCE[rows.piece.size]
        low, high = certificate.exponent - tolerance, certificate.exponent + tolerance
        for block in reversed(rows.blocks):
            couplings = rows.couplings(certificate, block)
            solve_block(rows, certificate.tables[rows.piece], couplings, block, low, high)
            self.advance(couplings.source.size)

    def _solve_node(self) -> None:
        """Find the λ at which the newborn's entry comes out as the ±1 that was put in."""
        rows, table = self.all_rows[0], self.certificate.tables[NODE]
        table[0] = self.side
        block = range(len(table))
        couplings = rows.couplings(self.certificate, block)

        def excess(exponent: float) -> float:
            solve_block(rows, table, couplings, block, exponent, exponent)
            return table[0] - self.side

        self.certificate.exponent = brentq(excess, 0.1, 1, xtol=1e-14)
        excess(self.certificate.exponent)
