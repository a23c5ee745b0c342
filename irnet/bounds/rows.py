"""The row of each entry: the bound (13) on its share of GΦ − λΦ.

Part of the verifier: docs/proof.md, sections 5 and 7. The exact matrices are rounded once, here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from irnet.bounds.grids import Cutoff, Grid, Matrix, Terms, combine, compose, grid, terms
from irnet.bounds.pieces import NODE, Piece, extension, symmetries, to_first_end
from irnet.support.jit import helper
from irnet.support.parallel import spans

Cutoffs = dict[Piece, tuple[Cutoff, ...]]

# ρ in (9). Any value is sound, and the bounds are tightest near a neighbour's usual 1/D.
RHO = 5 / 32
BLOCK_ENTRIES = 2**18


@dataclass
class Certificate:
    """Tables that claim GΦ ≤ λΦ, where λ is `exponent`.

    `tables` holds h for each piece. `transfers` holds u for each piece and each of its
    `first_ends`, with length 1 along that end's axis.
    """

    exponent: float
    cutoffs: Cutoffs
    tables: dict[Piece, np.ndarray]
    transfers: dict[tuple[Piece, int], np.ndarray]


class Stencil(NamedTuple):
    """Matrices of each member, as steps through the flattened table and their weights.

    Knot i of member v has the steps from ``start[v, i]`` to ``start[v, i + 1]``, and each matrix
    has a column of `weight`.
    """

    start: np.ndarray
    step: np.ndarray
    weight: np.ndarray


class Layout(NamedTuple):
    """What the kernels know of a piece. `mirrors` holds its strides under each symmetry."""

    shape: np.ndarray
    mirrors: np.ndarray
    arrows: np.ndarray
    own: Stencil
    gain: Stencil
    over_degree: Stencil


class Couplings(NamedTuple):
    """What other tables put in a block of rows: outright, and inside two hinges of each member."""

    source: np.ndarray
    outside: np.ndarray
    promotion: np.ndarray


class Extension(NamedTuple):
    """A piece with one more end at some member, and the matrices that bring its tables to ours."""

    piece: Piece
    places: tuple[int, ...]
    u: list[csr_array]
    newborn: list[csr_array]
    newborn_hinge: list[csr_array]


def grids_of(piece: Piece, cutoffs: Cutoffs) -> list[Grid]:
    return [grid(len(piece.neighbours(v)), cutoffs[piece][v]) for v in range(piece.size)]


def shape_of(piece: Piece, cutoffs: Cutoffs) -> tuple[int, ...]:
    return tuple(len(each.knots) for each in grids_of(piece, cutoffs))


def rounded(matrix: Matrix, columns: int) -> csr_array:
    """Round each weight to the nearest float."""
    starts = np.cumsum([0, *map(len, matrix)])
    knots = np.array([knot for form in matrix for knot in form], int)
    weights = np.array([float(weight) for form in matrix for weight in form.values()])
    return csr_array((weights, knots, starts), shape=(len(matrix), columns))


def along(table: np.ndarray, axis: int, matrix: csr_array) -> np.ndarray:
    """Apply a matrix along one axis of a table."""
    front = np.moveaxis(table, axis, 0)
    product = matrix @ front.reshape(len(front), prod(front.shape[1:]))
    return np.moveaxis(product.reshape(matrix.shape[0], *front.shape[1:]), 0, axis)


def on_axis(values: Sequence[float], axis: int, size: int) -> np.ndarray:
    """Shape a vector to broadcast along one axis."""
    return np.reshape(values, [-1 if each == axis else 1 for each in range(size)])


class Rows:
    """The rows of one piece. They depend on the cutoffs alone, until a certificate is given."""

    def __init__(self, piece: Piece, cutoffs: Cutoffs) -> None:
        self.piece, self.grids = piece, grids_of(piece, cutoffs)
        self.shape = shape_of(piece, cutoffs)
        self.strides = np.array([prod(self.shape[v + 1 :]) for v in range(piece.size)])
        self.blocks = spans(self.shape[0], max(1, BLOCK_ENTRIES // int(self.strides[0])))
        extended = any(each.size > piece.size for each in cutoffs)
        self.extensions = [self._extension(v, cutoffs) for v in range(piece.size) if extended]
        members = [terms(each) for each in self.grids]
        mirrors = [self.strides[list(image)] for image in symmetries(piece)[1:]]
        self.layout = Layout(
            np.array(self.shape, np.uint64),
            np.array(mirrors, np.uint64).reshape(-1, piece.size),
            np.array([*piece.edges, *(e[::-1] for e in piece.edges)], np.uint64).reshape(-1, 2),
            self._stencil([_own_matrices(each) for each in members]),
            self._stencil([(each.gain,) for each in members]),
            self._stencil([(each.over_degree, each.over_degree_hinge) for each in members]),
        )

    def _stencil(self, members: Sequence[Sequence[Matrix]]) -> Stencil:
        start = np.zeros((len(members), max(self.shape) + 1), np.uint64)
        steps: list[int] = []
        weights = []
        for v, matrices in enumerate(members):
            start[v, 0] = len(steps)
            for i, forms in enumerate(zip(*matrices, strict=True)):
                for knot in sorted(set().union(*forms)):
                    steps.append((knot - i) * int(self.strides[v]))
                    weights.append([float(form.get(knot, 0)) for form in forms])
                start[v, i + 1] = len(steps)
        weight = np.array(weights).reshape(-1, len(members[0]))
        return Stencil(start, np.array(steps, np.uint64), weight)

    def _extension(self, member: int, cutoffs: Cutoffs) -> Extension:
        larger, places = extension(self.piece, member)
        coarse = [grids_of(larger, cutoffs)[place] for place in places[:-1]]
        fine, theirs = self.grids[member], coarse[member]
        others = [
            rounded(ours.matrix(each.value), len(each.knots))
            for ours, each in zip(self.grids, coarse, strict=True)
        ]

        def with_member(matrix: Matrix) -> list[csr_array]:
            return [*others[:member], rounded(matrix, len(theirs.knots)), *others[member + 1 :]]

        outside = fine.matrix(lambda knot: combine((knot.c - fine.links, theirs.value(knot))))
        promoted = fine.matrix(theirs.promoted)
        return Extension(
            larger,
            places,
            u=with_member(outside),
            newborn=with_member(compose(terms(fine).promotion, promoted)),
            newborn_hinge=with_member(compose(terms(fine).promotion_hinge, promoted)),
        )

    def locate(self, block: range) -> tuple[int, np.ndarray]:
        """Return the position of a block's first entry, and the knots of its last."""
        last = np.array([block.stop, *self.shape[1:]]) - 1
        return block.start * int(self.strides[0]), last.astype(np.uint64)

    def couplings(self, certificate: Certificate, block: range) -> Couplings:
        """Return the terms that come from other tables, for some knots of member 0."""
        piece, shape = self.piece, (len(block), *self.shape[1:])
        source = np.zeros(shape)
        for end in piece.ends:
            image = to_first_end(piece, end)
            # x = 1/D is t_1/d in the tail, so its entries are 1/D, and 0 at order 0.
            x = on_axis([(k.order != 0) / k.D for k in self.grids[end].knots], end, piece.size)
            u = certificate.transfers[piece, image[end]].transpose(image)
            excess, u = np.broadcast_arrays(x - RHO, u)
            source += excess[block.start : block.stop] * u[block.start : block.stop]
        outside, promotion = np.empty((2, len(self.extensions), *shape))
        for v, larger in enumerate(self.extensions):
            # Knot 0 of the new end is the newborn's state, (2, 1).
            u = certificate.transfers[larger.piece, larger.places[-1]]
            h = certificate.tables[larger.piece]
            u, newborn = (table.transpose(larger.places)[..., 0] for table in (u, h))
            if piece == NODE:
                newborn = newborn + np.float64(certificate.tables[NODE][0])
            transferred = _refine(u, larger.u, block)
            source += RHO * transferred
            source += _refine(newborn, larger.newborn, block)
            outside[v] = transferred * -0.5
            promotion[v] = _refine(newborn, larger.newborn_hinge, block)
        flat = (len(self.extensions), source.size)
        return Couplings(source.reshape(-1), outside.reshape(flat), promotion.reshape(flat))


def _own_matrices(member: Terms) -> tuple[Matrix, ...]:
    """Return what acts on h along one member's axis: outright, and in each of its three hinges."""
    promotion = compose(member.promotion, member.promotion_change)
    linear = [combine((1, a), (1, b)) for a, b in zip(member.leaves, promotion, strict=True)]
    promotion_hinge = compose(member.promotion_hinge, member.promotion_change)
    return linear, member.outside_hinge, member.tail_hinge, promotion_hinge


def _refine(table: np.ndarray, matrices: list[csr_array], block: range) -> np.ndarray:
    """Apply one matrix along each axis, for a block of the first."""
    first = matrices[0][block.start : block.stop]
    used = np.unique(first.indices)
    table = along(table[used].astype(np.float64), 0, first[:, used])
    for axis in range(len(matrices) - 1, 0, -1):
        table = along(table, axis, matrices[axis])
    return table


@helper
def row_terms(
    table: np.ndarray,
    position: np.uint64,
    knots: np.ndarray,
    layout: Layout,
    couplings: Couplings,
    place: np.uint64,
    hinges: np.ndarray,
) -> float:
    """Return the linear terms of (13) but −λh, and put what is inside each hinge in `hinges`.

    The entry is at `position` in the flattened table, and at `place` in the couplings' block.
    """
    own, gain, over_degree = layout.own, layout.gain, layout.over_degree
    one = np.uint64(1)
    linear = couplings.source[place]
    for v in range(len(knots)):
        outside = tail = promotion = 0.0
        if len(couplings.outside):
            outside, promotion = couplings.outside[v, place], couplings.promotion[v, place]
        for j in range(own.start[v, knots[v]], own.start[v, knots[v] + one]):
            entry = table[position + own.step[j]]
            linear += own.weight[j, 0] * entry
            outside += own.weight[j, 1] * entry
            tail += own.weight[j, 2] * entry
            promotion += own.weight[j, 3] * entry
        hinges[3 * v], hinges[3 * v + 1], hinges[3 * v + 2] = outside, tail, promotion
    # (10): v gains a leaf at the rate 1/D of its neighbour w.
    for arrow in range(len(layout.arrows)):
        v, w = layout.arrows[arrow, 0], layout.arrows[arrow, 1]
        known = hinge = 0.0
        for j in range(over_degree.start[w, knots[w]], over_degree.start[w, knots[w] + one]):
            change = 0.0
            for k in range(gain.start[v, knots[v]], gain.start[v, knots[v] + one]):
                change += gain.weight[k, 0] * table[position + over_degree.step[j] + gain.step[k]]
            known += over_degree.weight[j, 0] * change
            hinge += over_degree.weight[j, 1] * change
        linear += known
        hinges[3 * len(knots) + arrow] = hinge
    return linear


@helper
def later_image(knots: np.ndarray, mirrors: np.ndarray, position: np.uint64) -> np.uint64:
    """Return the position of a mirror image of the entry that comes after it, or else its own."""
    for mirror in range(len(mirrors)):
        image = np.uint64(0)
        for v in range(len(knots)):
            image += knots[v] * mirrors[mirror, v]
        if image > position:
            return image
    return position


@helper
def step_back(knots: np.ndarray, shape: np.ndarray) -> None:
    """Move to the knots of the entry before."""
    v = len(knots) - 1
    while v > 0 and knots[v] == 0:
        knots[v] = shape[v] - np.uint64(1)
        v -= 1
    knots[v] -= np.uint64(1)
