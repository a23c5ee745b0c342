"""Leading eigenvectors of a symmetric matrix, by Chebyshev-filtered subspace iteration.

A block of vectors is multiplied by a polynomial that stays small on the unwanted part of the
spectrum, and is then rotated to its best approximate eigenvectors. Unlike Lanczos, this finds
repeated eigenvalues, and has a usable answer whenever it is stopped. The benchmark times it
beside SciPy's `eigsh`.
"""

from collections.abc import Callable
from math import acosh, log

import numpy as np
lazy from scipy.linalg import eigh

from irnet.modules.graph import Array, Matrix

SPARE_VECTORS = 3
LONGEST_FILTER = 200
LEAST_SPREAD = 1e-13
CACHED_COLUMNS = 32
SETTLED = 1e-3
"""A vector is left alone once its residual is this share of what is allowed."""


class Subspace:
    """Approximate eigenpairs, largest first. Each value is below the eigenvalue that it tends to.

    `multiply` applies the matrix, whose spectrum lies between `floor` and `ceiling`.
    """

    def __init__(
        self,
        multiply: Callable[[Array], Array],
        order: int,
        floor: float,
        ceiling: float,
        dtype: type,
    ) -> None:
        self.multiply, self.floor, self.ceiling = multiply, floor, ceiling
        self.vectors: Array = np.empty((order, 0), dtype)
        self.values = self.residuals = np.empty(0)
        self.products = 0
        """How often the newest vectors have been multiplied."""
        self._rng = np.random.default_rng(0)

    def widen(self, width: int) -> None:
        """Add random vectors, up to this many in all."""
        order, present = self.vectors.shape
        fresh = self._rng.random((order, min(width, order) - present), self.vectors.dtype) - 0.5
        fresh -= self.vectors @ (self.vectors.T @ fresh)
        self.vectors = np.hstack([self.vectors, fresh])
        self.products = 0

    def growth(self, value: float, cut: float) -> float:
        """Return the log of what each product multiplies an eigenvector by, against the cut."""
        return acosh(max(1.0, 1 + 2 * (value - cut) / (cut - self.floor)))

    def sharpen(self, cut: float, settled: int = 0) -> None:
        """Suppress eigenvalues below `cut`, as far as rounding lets the vectors stay apart.

        The first `settled` vectors need no more of it.
        """
        rounding = float(np.finfo(self.vectors.dtype).eps)
        cut = max(float(cut), self.floor + rounding**0.5 * (self.ceiling - self.floor))
        headroom = -0.6 * log(rounding)
        degree = 1 + int(headroom / max(self.growth(self.ceiling, cut), headroom / LONGEST_FILTER))
        block = self.vectors.copy()
        for start in range(settled, block.shape[1], CACHED_COLUMNS):
            columns = block[:, start : start + CACHED_COLUMNS]
            columns[:] = self._filtered(np.ascontiguousarray(columns), cut, degree)
        self.products += degree
        self._rotate(block)

    def converge(
        self,
        count: int,
        tolerance: float,
        most_products: int,
        tick: Callable[[], None] = lambda: None,
    ) -> bool:
        """Sharpen until `count` residuals are that share of their gap. Tell whether they are."""
        if self.vectors.shape[1] < count + SPARE_VECTORS:
            self.widen(count + max(SPARE_VECTORS, count // 4))
            self._rotate(self.vectors)
        noise = 1000 * np.finfo(self.vectors.dtype).eps * (self.ceiling - self.floor)
        while True:
            gap = self.values[count - 1] - self.values[-1]
            allowed = tolerance * gap + noise
            if self.residuals[:count].max() <= allowed:
                return True
            if self.products >= most_products:
                return False
            tick()
            settled = int(np.argmax(self.residuals > SETTLED * allowed))
            # Cut below the block, or an eigenvalue that it shares with the rest would not grow.
            self.sharpen(self.values[-1] - max(gap, self.residuals[-1]) / 4, settled)

    def _filtered(self, current: Array, cut: float, degree: int) -> Array:
        """Apply the Chebyshev polynomial that stays within ±1 from the floor to the cut."""
        centre, radius = (cut + self.floor) / 2, (cut - self.floor) / 2
        previous = None
        for _ in range(degree):
            following = self.multiply(current)
            following -= centre * current
            following *= 2 / radius
            following -= following / 2 if previous is None else previous
            previous, current = current, following
        return current

    def _rotate(self, block: Array) -> None:
        """Take the best approximate eigenpairs in the span of a block (Rayleigh–Ritz)."""
        basis = _orthonormal(block)
        image = self.multiply(basis)
        self.values, rotation = dense_eigenpairs(basis.T @ image)
        rotation = rotation.copy()
        self.vectors = basis @ rotation
        errors = image @ rotation - self.vectors * self.values
        self.residuals = np.sqrt(np.einsum("ij,ij->j", errors, errors))


def _orthonormal(block: Array) -> Array:
    """Return as many orthonormal columns as the block has, whose span includes it."""
    precise = block.astype(np.float64, copy=False)
    for _ in range(block.itemsize // 4):
        overlaps = precise.T @ precise
        try:
            factor = np.linalg.cholesky(overlaps)
        except np.linalg.LinAlgError:
            factor = np.zeros_like(overlaps)
        if (factor.diagonal() ** 2 <= LEAST_SPREAD * overlaps.diagonal()).any():
            # Overlaps square the condition number. Reflections are slower, but lose no column.
            precise = np.linalg.qr(precise)[0]
            break
        precise = precise @ np.linalg.inv(factor).T
    return precise.astype(block.dtype, copy=False)


def dense_eigenpairs(matrix: Matrix) -> tuple[Array, Array]:
    """Return every eigenvalue and eigenvector of a small matrix, largest first."""
    dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    try:
        values, vectors = np.linalg.eigh(dense)
    except np.linalg.LinAlgError:
        # LAPACK's divide and conquer can fail on a tight cluster of eigenvalues, unlike its QR.
        values, vectors = eigh(dense, driver="ev")
    return values[::-1], vectors[:, ::-1]
