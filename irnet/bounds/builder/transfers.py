"""Choose the tables u, which pass a neighbour's 1/D on to the larger piece.

Any choice is sound. The bound is tight when u is near δh, the change when that member gains a leaf.
"""

from functools import cache, reduce

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import gammaln, poch

from irnet.bounds.grids import EXACT, Grid, terms
from irnet.bounds.pieces import symmetries
from irnet.bounds.rows import Certificate, Rows, along, grids_of, rounded


def refresh_transfers(certificate: Certificate, rows: Rows) -> None:
    """Fit every transfer out of a piece to its present table."""
    piece, fine = rows.piece, rows.grids
    by_end = {(e.piece, e.places[-1]): (v, e.places) for v, e in enumerate(rows.extensions)}
    for (larger, end), (member, places) in by_end.items():
        coarse = [grids_of(larger, certificate.cutoffs)[place] for place in places[:-1]]
        fits = [_fit(fine[v], coarse[v], v == member) for v in range(piece.size)]
        # In blocks, since the whole table in 64 bits might not fit.
        table = certificate.tables[piece]
        parts = [_fit_others(table[block.start : block.stop], fits) for block in rows.blocks]
        u = along(np.concatenate(parts), 0, fits[0])
        u = u[..., None].transpose(np.argsort(places))
        # Rounding leaves mirror images a little apart, and the proof needs them equal.
        images = (u.transpose(image) for image in symmetries(larger) if image[end] == end)
        certificate.transfers[larger, end] = np.ascontiguousarray(reduce(np.maximum, images))


def _fit_others(table: np.ndarray, fits: list[csr_array]) -> np.ndarray:
    for axis in range(1, len(fits)):
        table = along(table, axis, fits[axis])
    return table


@cache
def _fit(fine: Grid, coarse: Grid, gain: bool) -> csr_array:
    """Return the weighted least-squares fit on the coarse grid to a function, or to its gain."""
    refine = rounded(fine.matrix(coarse.value), len(coarse.knots))
    free = [i for i, knot in enumerate(coarse.knots) if not (gain and coarse.is_lump(knot))]
    refine = refine[:, free]
    weighted = refine.T @ diags_array(_importance(fine))
    normal = (weighted @ refine).toarray()
    scale = normal.diagonal()[:, None] ** -0.5
    fit = np.zeros((len(coarse.knots), len(fine.knots)))
    fit[free] = scale * np.linalg.solve(scale * normal * scale.T, scale * weighted.toarray())
    fit[np.abs(fit) < 1e-9] = 0
    if gain:
        return csr_array(fit) @ rounded(terms(fine).gain, len(fine.knots))
    return csr_array(fit)


def _importance(grid: Grid) -> np.ndarray:
    """Weigh each knot by roughly how often it occurs."""
    weights = []
    for c, start, order in grid.knots:
        if order == EXACT:
            degree, share = np.array([start]), np.array([1.0])
        else:
            degree = start * 1.25 ** np.arange(60)
            t, t_next = (poch(start, k) / poch(degree, k) for k in (order, order + 1))
            share = (t - t_next * (order < grid.cutoff.p)) * np.maximum(1, degree / 4)
        # The degree grows exponentially with age, and c − 1 is about Poisson in it.
        age = np.log(degree / 1.5)
        poisson = np.exp((c - 1) * np.log(age) - age - gammaln(c))
        weight = np.sum(share * poisson / degree)
        # The limit of a large degree is kept as it is.
        weights.append(1e12 if order == 0 else weight)
    return np.array(weights)
