"""Check a certificate against conditions A to E of docs/proof.md, and return the bound on μ.

The verifier is this file with pieces.py, grids.py and rows.py. It imports nothing from the
builder, and assumes nothing about the numbers in a certificate.
"""

from collections.abc import Callable
from fractions import Fraction
from math import perm, prod

import numpy as np
from scipy.sparse import csr_array

from irnet.bounds.pieces import LINK, NODE, PIECES, extension, first_ends, symmetries
from irnet.bounds.rows import (
    Certificate,
    Couplings,
    Cutoffs,
    Layout,
    Rows,
    Stencil,
    grids_of,
    later_image,
    on_axis,
    row_terms,
    step_back,
)
from irnet.errors import ExactnessError
from irnet.support.jit import kernel
from irnet.support.parallel import map_on_threads

Advance = Callable[[float], None]

# Up to this order of the tails, no term of a row passes through more than 256 roundings.
HIGHEST_ORDER = 8
ROUNDING = 2.0**-44


def _ignore(rows: float) -> None:
    pass


def upper_bound(certificate: Certificate, workers: int = 1, advance: Advance = _ignore) -> Fraction:
    """Return λ, once it is proved that E[nucleus] = O(N^λ). `advance` counts the rows checked."""
    check_drift(certificate, workers, advance)
    _require(least_per_node(certificate) > 0, "Φ is not shown to be positive")
    return Fraction(certificate.exponent)


def lower_bound(certificate: Certificate, workers: int = 1, advance: Advance = _ignore) -> Fraction:
    """Return λ, once it is proved that N^λ = O(E[nucleus]). `advance` counts the rows checked."""
    check_drift(certificate, workers, advance)
    node, link = (Fraction(float(certificate.tables[piece].flat[0])) for piece in (NODE, LINK))
    _require(2 * node + link < 0, "Φ is not negative on the path of four nodes")
    return Fraction(certificate.exponent)


def check_drift(certificate: Certificate, workers: int, advance: Advance) -> None:
    """Check conditions A, B and C, which give GΦ ≤ λΦ on every tree that is not a star."""
    _require(0 < certificate.exponent <= 1, "λ is not in (0, 1]")
    check_cutoffs(certificate.cutoffs)
    all_rows = [Rows(piece, certificate.cutoffs) for piece in certificate.cutoffs]
    for rows in all_rows:
        _check_tables(certificate, rows)
    for rows in all_rows:
        _check_rows(certificate, rows, workers, advance)


def check_cutoffs(cutoffs: Cutoffs) -> None:
    """Condition A: no piece is missing, and the grids are symmetric and nested."""
    largest = max(piece.size for piece in (LINK, *cutoffs))
    _require(set(cutoffs) == {p for p in PIECES if p.size <= largest}, "a piece is missing")
    for piece, members in cutoffs.items():
        for v, (d, K, p) in enumerate(members):
            in_range = (
                d >= 3 and max(1, len(piece.neighbours(v))) <= K <= d and 1 <= p <= HIGHEST_ORDER
            )
            _require(in_range, f"a cutoff of the {piece.name} is out of range")
            symmetric = all(members[image[v]] == members[v] for image in symmetries(piece))
            _require(symmetric, f"the cutoffs of the {piece.name} are not symmetric")
    for piece in cutoffs:
        for v in range(piece.size if piece.size < largest else 0):
            larger, places = extension(piece, v)
            pairs = zip(grids_of(piece, cutoffs), places, strict=False)
            nested = all(fine.holds(grids_of(larger, cutoffs)[place]) for fine, place in pairs)
            _require(nested, f"the grids of the {piece.name} do not hold the {larger.name}'s")


def _check_tables(certificate: Certificate, rows: Rows) -> None:
    """Condition B, but for the symmetry of h, which is checked along with its rows."""
    piece, shape = rows.piece, rows.shape
    _require(_is_table(certificate.tables[piece], shape), f"h of the {piece.name} is malformed")
    for end in first_ends(piece):
        u = certificate.transfers[piece, end]
        formed = _is_table(u, (*shape[:end], 1, *shape[end + 1 :]))
        _require(formed, f"u of the {piece.name} is malformed")
        mirrored = (u.transpose(image) for image in symmetries(piece) if image[end] == end)
        symmetric = all(np.array_equal(u, each) for each in mirrored)
        _require(symmetric, f"u of the {piece.name} is not symmetric")
    if piece == LINK:
        grid = rows.grids[1]
        lump = [grid.is_lump(knot) for knot in grid.knots]
        _require(not certificate.transfers[LINK, 0][0, lump].any(), "u is not zero where c ≥ K")


def _is_table(table: np.ndarray, shape: tuple[int, ...]) -> bool:
    # The limit keeps overflow and NaN out of everything that follows.
    floats = table.dtype in (np.float32, np.float64)
    return floats and table.shape == shape and _largest(table) <= 16


def _check_rows(certificate: Certificate, rows: Rows, workers: int, advance: Advance) -> None:
    """Condition C: every row is below zero by more than its rounding error."""
    table = certificate.tables[rows.piece].reshape(-1)
    exponent, error = float(certificate.exponent), rounding_error(certificate, rows)

    def first_fault(block: range) -> int:
        couplings = rows.couplings(certificate, block)
        first, knots = rows.locate(block)
        fault = _first_fault(table, first, knots, rows.layout, couplings, exponent, error)
        advance(couplings.source.size)
        return fault

    for fault in map_on_threads(first_fault, rows.blocks, workers):
        _require(fault < 0, f"entry {fault} of the {rows.piece.name} fails its row or its symmetry")


@kernel
def _first_fault(
    table: np.ndarray,
    first: int,
    knots: np.ndarray,
    layout: Layout,
    couplings: Couplings,
    exponent: float,
    error: float,
) -> int:
    """Return the position of an entry of the block that fails, or else −1."""
    hinges = np.empty(3 * len(knots) + len(layout.arrows))
    for offset in range(len(couplings.source) - 1, -1, -1):
        place, position = np.uint64(offset), np.uint64(first + offset)
        image = later_image(knots, layout.mirrors, position)
        if image == position:
            row = row_terms(table, position, knots, layout, couplings, place, hinges)
            for hinge in hinges:
                row += max(hinge, 0.0)
            holds = row - exponent * np.float64(table[position]) <= -error
        else:
            holds = table[position] == table[image]
        if not holds:
            return first + offset
        step_back(knots, layout.shape)
    return -1


def rounding_error(certificate: Certificate, rows: Rows) -> float:
    """Bound the error of any row of a piece by the sizes of all its terms: section 7."""
    piece, layout = rows.piece, rows.layout
    members, arrows = piece.size, len(layout.arrows)
    weights = members * _reach(layout.own) + arrows * _reach(layout.gain) * _reach(
        layout.over_degree
    )
    total = 1 + (1 + weights) * _largest(certificate.tables[piece])
    total += members * sum(_largest(certificate.transfers[piece, e]) for e in first_ends(piece))
    for larger in rows.extensions:
        u = _largest(certificate.transfers[larger.piece, larger.places[-1]])
        newborn = _largest(certificate.tables[larger.piece].transpose(larger.places)[..., 0])
        if piece == NODE:
            newborn += _largest(certificate.tables[NODE])
        total += (
            _norm(larger.u) * u + (_norm(larger.newborn) + _norm(larger.newborn_hinge)) * newborn
        )
    return ROUNDING * total


def _largest(table: np.ndarray) -> float:
    return float(np.maximum(table.max(), -table.min()))


def _reach(stencil: Stencil) -> float:
    """Return the largest sum of the sizes of a knot's weights."""
    sizes = np.abs(stencil.weight)
    starts, stops = stencil.start[:, :-1].flat, stencil.start[:, 1:].flat
    return max(float(sizes[start:stop].sum()) for start, stop in zip(starts, stops, strict=True))


def _norm(matrices: list[csr_array]) -> float:
    return prod(float(abs(matrix).sum(axis=1).max()) for matrix in matrices)


def least_per_node(certificate: Certificate) -> Fraction:
    """Return the m of (14), for which Φ ≥ mC."""
    tables, cutoffs = certificate.tables, certificate.cutoffs
    link = Fraction(min(0.0, float(tables[LINK].min())))
    least = {c: link + Fraction(c - 2, 2) for c in grids_of(NODE, cutoffs)[0].classes}
    for piece in cutoffs.keys() - {LINK}:
        grids = grids_of(piece, cutoffs)
        lowest = tables[piece].min(axis=tuple(piece.ends), keepdims=True).astype(np.float64)
        for v, grid in enumerate(grids):
            if not grid.lumped:
                # The ways to choose this member's neighbours that lie away from member 0.
                ways = [perm(knot.c - (v > 0), grid.links - (v > 0)) for knot in grid.knots]
                product = np.minimum(lowest, 0) * on_axis(ways, v, piece.size)
                lowest = np.nextafter(product, -np.inf)
        classes = np.array([knot.c for knot in grids[0].knots])
        for c in grids[0].classes:
            least[c] += Fraction(float(lowest[classes == c].min())) / len(symmetries(piece))
    return min(least.values())


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ExactnessError(f"the certificate for μ is rejected: {fault}")
