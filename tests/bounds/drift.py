"""Φ and its true drift in exact arithmetic, from the growth rule and the proof's definitions.

Of the verifier it uses only the list of pieces and the order of the knots.
"""

from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from flint import fmpq
from hypothesis import strategies as st

from irnet.bounds.grids import EXACT
from irnet.bounds.rows import grids_of


class Nucleus(NamedTuple):
    """A tree, as the neighbours of its nucleus nodes among themselves, and their degrees."""

    neighbours: tuple
    degrees: tuple

    @classmethod
    def of(cls, adjacency):
        inner = [v for v in range(len(adjacency)) if len(adjacency[v]) > 1]
        around = (tuple(inner.index(w) for w in adjacency[v] if w in inner) for v in inner)
        return cls(tuple(around), tuple(len(adjacency[v]) for v in inner))

    @property
    def states(self):
        return [(D, len(around)) for D, around in zip(self.degrees, self.neighbours, strict=True)]

    def joined_at(self, v):
        return self._replace(degrees=tuple(D + (w == v) for w, D in enumerate(self.degrees)))

    def joined_at_leaf_of(self, v):
        new = len(self.degrees)
        around = (each + (new,) * (w == v) for w, each in enumerate(self.neighbours))
        return Nucleus((*around, (v,)), (*self.degrees, 2))

    def steps(self):
        """Yield each next tree with N times its chance: pick a target, and join a neighbour."""
        rates = [fmpq(D - c) for D, c in self.states]
        for target, (D, c) in enumerate(self.states):
            for neighbour in self.neighbours[target]:
                rates[neighbour] += fmpq(1, D)
            if c < D:
                yield fmpq(D - c, D), self.joined_at_leaf_of(target)
        yield from ((rate, self.joined_at(v)) for v, rate in enumerate(rates))


def copies(nucleus, piece, cutoffs):
    """Return one labelling of each copy of a piece, but for those that vanish because c > K."""
    return _copies(nucleus.neighbours, piece, cutoffs[piece])


@cache
def _copies(neighbours, piece, cutoffs):
    found = [{0: v} for v in range(len(neighbours))]
    for a, b in piece.edges:
        if len(piece.neighbours(a)) > 1:
            found = [f for f in found if len(neighbours[f[a]]) <= cutoffs[a].K]
        found = [{**f, b: w} for f in found for w in neighbours[f[a]] if w not in f.values()]
    return list({frozenset(f.values()): [f[v] for v in sorted(f)] for f in found}.values())


@cache
def weights(grid, D, c):
    """Return the weight of each knot in the state (D, c): equations (1) and (2)."""
    d, K, p = grid.cutoff
    c = min(c, K) if grid.links <= 1 else c
    if c > K:
        return []
    if d > D:
        return [(grid.knots.index((c, D, EXACT)), fmpq(1))]
    t = [prod((fmpq(d + j, D + j) for j in range(k)), start=fmpq(1)) for k in range(p + 1)]
    t.append(0)
    return [
        (i, t[knot.order] - t[knot.order + 1])
        for i, knot in enumerate(grid.knots)
        if knot.order != EXACT and (knot.c == c or (grid.links == 1 and knot.order == 0))
    ]


def corners(grids, states):
    """Yield the entries that a piece in these states draws on, with their weights."""
    for choice in product(*(weights(g, *state) for g, state in zip(grids, states, strict=True))):
        yield tuple(i for i, _ in choice), prod(weight for _, weight in choice)


def exact(number):
    return fmpq(*float(number).as_integer_ratio())


class Potential:
    """The Φ of a certificate. It is 0 on a star."""

    def __init__(self, certificate):
        self.certificate = certificate
        self.values = {piece: cache(self._reader(piece)) for piece in certificate.cutoffs}

    def _reader(self, piece):
        grids, table = grids_of(piece, self.certificate.cutoffs), self.certificate.tables[piece]
        return lambda *states: sum(w * exact(table[at]) for at, w in corners(grids, states))

    def __call__(self, nucleus):
        states = nucleus.states
        if len(states) == 1:
            return 0
        return sum(
            value(*[states[v] for v in members])
            for piece, value in self.values.items()
            for members in copies(nucleus, piece, self.certificate.cutoffs)
        )

    def excess(self, nucleus):
        """Return GΦ − λΦ."""
        now = self(nucleus)
        drift = sum(rate * (self(after) - now) for rate, after in nucleus.steps())
        return drift - exact(self.certificate.exponent) * now


@st.composite
def nuclei(draw, cutoffs, most=9):
    """Draw nuclei with hubs, long paths, leafless nodes, and (D, c) around every cutoff."""
    every = [cutoff for members in cutoffs.values() for cutoff in members]
    neighbours = [[]]

    def join(parent):
        neighbours[parent].append(len(neighbours))
        neighbours.append([parent])

    for new in range(1, draw(st.integers(2, most))):
        join(draw(st.just(new - 1) | st.integers(0, new - 1)))
    # One node may have many nucleus neighbours.
    drawn, centre = len(neighbours), draw(st.integers(0, len(neighbours) - 1))
    c = draw(st.just(0) | st.sampled_from(sorted({K + s for _, K, _ in every for s in (-1, 0, 1)})))
    while len(neighbours[centre]) < c:
        join(centre)
    near = sorted({d + s for d, _, _ in every for s in (-2, -1, 0, 1)})
    degree = st.integers(2, 4) | st.sampled_from(near) | st.integers(2, 10**9)
    degrees = [draw(degree) for _ in range(drawn)] + [draw(degree)] * (len(neighbours) - drawn)
    degrees = [max(2, D, len(around)) for D, around in zip(degrees, neighbours, strict=True)]
    return Nucleus(tuple(map(tuple, neighbours)), tuple(degrees))
