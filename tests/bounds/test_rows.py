"""Lemma 3 of the proof: the true drift equals the rows' terms, with each hinge at its own θ.

The tables are random, so a term that is wrong or missing cannot hide in a certificate's slack.
"""

from functools import cache, reduce

import numba
import numpy as np
import pytest
from hypothesis import given

from irnet.bounds import grids, rows, verifier
from irnet.bounds.builder.plans import Plan
from irnet.bounds.pieces import LINK, PIECES, first_ends, symmetries
from irnet.bounds.rows import Certificate, Rows, row_terms, step_back
from tests.bounds.drift import Nucleus, Potential, copies, corners, nuclei

# Small, and different for every kind of member.
CUTOFFS = Plan(
    1,
    (
        ((8, 8, 5),),
        ((7, 7, 4),),
        ((5, 5, 3), (6, 6, 4)),
        ((4, 4, 2), (4, 4, 3), (5, 5, 4)),
        ((3, 2, 1), (3, 3, 2), (4, 4, 3), (5, 5, 4)),
    ),
).cutoffs


def symmetric(table, images):
    return reduce(np.maximum, (table.transpose(image) for image in images))


@cache
def random_certificate():
    rng, certificate = np.random.default_rng(0), Certificate(0.6, CUTOFFS, {}, {})
    for piece in CUTOFFS:
        h = rng.uniform(-1, 1, rows.shape_of(piece, CUTOFFS))
        certificate.tables[piece] = symmetric(h, symmetries(piece))
        for end in first_ends(piece):
            u = rng.uniform(-1, 1, h.take([0], end).shape)
            fixing = [image for image in symmetries(piece) if image[end] == end]
            certificate.transfers[piece, end] = symmetric(u, fixing)
    grid = rows.grids_of(LINK, CUTOFFS)[1]
    certificate.transfers[LINK, 0][0, [grid.is_lump(knot) for knot in grid.knots]] = 0
    return certificate


@numba.njit
def fill(table, knots, layout, couplings, parts):
    for i in range(len(table) - 1, -1, -1):
        at = np.uint64(i)
        parts[i, 0] = row_terms(table, at, knots, layout, couplings, at, parts[i, 1:])
        step_back(knots, layout.shape)


def parts_of_rows(each):
    """Return, for every entry, its linear terms and then the inside of each hinge."""
    certificate, block = random_certificate(), range(each.shape[0])
    table = certificate.tables[each.piece].reshape(-1)
    parts = np.empty((len(table), 5 * each.piece.size - 1))
    fill(table, each.locate(block)[1], each.layout, each.couplings(certificate, block), parts)
    parts[:, 0] -= certificate.exponent * table
    return parts.reshape(*each.shape, -1)


@cache
def true_parts():
    return {piece: parts_of_rows(Rows(piece, CUTOFFS)) for piece in CUTOFFS}


@cache
def potential():
    return Potential(random_certificate())


def thetas(nucleus, piece, members):
    """Return the factor of each hinge, as section 4 of the proof gives them."""
    own, over_degree = [], []
    for v, grid in zip(members, rows.grids_of(piece, CUTOFFS), strict=True):
        (D, c), (d, K, p) = nucleus.states[v], grid.cutoff
        x = {w: 1 / nucleus.degrees[w] for w in nucleus.neighbours[v]}
        outside = sum(x[w] for w in x if w not in members)
        shortfall = (c + p - sum(x.values())) / (D + p)
        over_degree.append(min(1, d / D))
        if grid.lumped and c >= K:
            own += [(D - c + outside) / (D - (K + grid.links) / 2), shortfall, 1 - c / D]
        else:
            tail = shortfall * (d + p) / (c + p) if d <= D else 0
            own += [2 * outside / max(1, c - grid.links), tail, over_degree[-1]]
    return [
        *own,
        *(over_degree[w] for _, w in piece.edges),
        *(over_degree[w] for w, _ in piece.edges),
    ]


def excess_by_rows(nucleus, parts):
    total = 0.0
    for piece in CUTOFFS:
        for members in copies(nucleus, piece, CUTOFFS):
            at = list(corners(rows.grids_of(piece, CUTOFFS), [nucleus.states[v] for v in members]))
            if at:
                theta = thetas(nucleus, piece, members)
                assert all(0 <= each <= 1 + 1e-15 for each in theta)
                total += sum(float(w) * parts[piece][knots] for knots, w in at) @ [1, *theta]
    return total


def agrees(nucleus, parts):
    return abs(excess_by_rows(nucleus, parts) - float(true_excess(nucleus))) < 1e-10


@cache
def true_excess(nucleus):
    return potential().excess(nucleus)


SPIDER = ((1, 2, 3, 4), (0, 5), (0, 6), (0,), (0,), (1,), (2,))
FORK = ((1, 2, 3), (0, 4), (0,), (0,), (1,))
PATH = ((1,), (0, 2), (1, 3), (2, 4), (3,))
EXAMPLES = [
    Nucleus(SPIDER, (9, 7, 3, 2, 11, 3, 5)),
    Nucleus(SPIDER, (4, 2, 9, 6, 2, 30, 2)),
    Nucleus(FORK, (7, 5, 2, 9, 6)),
    Nucleus(PATH, (3, 2, 8, 4, 2)),
]


@given(nuclei(CUTOFFS))
def test_the_rows_add_up_to_the_true_drift(nucleus):
    assert agrees(nucleus, true_parts())


def test_the_examples_agree_until_a_term_is_left_out():
    verifier.check_cutoffs(CUTOFFS)
    assert all(agrees(nucleus, true_parts()) for nucleus in EXAMPLES)


def is_caught(damaged):
    parts = {**true_parts(), damaged.piece: parts_of_rows(damaged)}
    return not all(agrees(nucleus, parts) for nucleus in EXAMPLES)


@pytest.mark.parametrize("term", grids.Terms._fields)
def test_each_matrix_is_needed(term, monkeypatch):
    true_parts()

    def without(grid):
        return grids.terms(grid)._replace(**{term: [{} for _ in grid.knots]})

    monkeypatch.setattr(rows, "terms", without)
    assert is_caught(Rows(PIECES[3], CUTOFFS))


@pytest.mark.parametrize("term", ["u", "newborn", "newborn_hinge"])
@pytest.mark.parametrize("piece", PIECES[:5], ids=lambda piece: piece.name)
def test_each_term_from_a_larger_piece_is_needed(piece, term):
    damaged = Rows(piece, CUTOFFS)
    damaged.extensions = [
        each._replace(**{term: [0 * matrix for matrix in getattr(each, term)]})
        for each in damaged.extensions
    ]
    assert is_caught(damaged)


@pytest.mark.parametrize("piece", PIECES[1:], ids=lambda piece: piece.name)
def test_each_transfer_from_a_smaller_piece_is_needed(piece):
    damaged, whole = Rows(piece, CUTOFFS), random_certificate()
    transfers = {key: u * (key[0] != piece) for key, u in whole.transfers.items()}
    without = Certificate(whole.exponent, CUTOFFS, whole.tables, transfers)
    damaged.couplings = lambda _, block: Rows.couplings(damaged, without, block)
    assert is_caught(damaged)


@pytest.mark.parametrize("piece", PIECES[1:4], ids=lambda piece: piece.name)
def test_blocks_add_up_to_the_whole(piece):
    each, certificate = Rows(piece, CUTOFFS), random_certificate()
    whole = each.couplings(certificate, range(each.shape[0]))
    blocks = [each.couplings(certificate, range(i, i + 1)) for i in range(each.shape[0])]
    for ours, theirs in zip(whole, zip(*blocks, strict=True), strict=True):
        assert np.array_equal(ours, np.concatenate(theirs, axis=-1))
