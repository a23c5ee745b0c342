"""The trees of up to five nodes over which Φ is summed, and how each grows into the next.

Part of the verifier: docs/proof.md, section 2.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

Edge = tuple[int, int]
Relabelling = tuple[int, ...]


class Piece(NamedTuple):
    """An unlabelled tree, in one fixed labelling. Each edge leads away from member 0."""

    name: str
    edges: tuple[Edge, ...]

    @property
    def size(self) -> int:
        return len(self.edges) + 1

    def neighbours(self, member: int) -> list[int]:
        return [a + b - member for a, b in self.edges if member in (a, b)]

    @property
    def ends(self) -> list[int]:
        return [member for member in range(self.size) if len(self.neighbours(member)) == 1]


NODE = Piece("node", ())
LINK = Piece("link", ((0, 1),))
PIECES = (
    NODE,
    LINK,
    Piece("path of 3", ((0, 1), (0, 2))),
    Piece("path of 4", ((0, 1), (0, 2), (1, 3))),
    Piece("star of 4", ((0, 1), (0, 2), (0, 3))),
    Piece("path of 5", ((0, 1), (0, 2), (1, 3), (2, 4))),
    Piece("fork", ((0, 1), (1, 2), (0, 3), (0, 4))),
    Piece("star of 5", ((0, 1), (0, 2), (0, 3), (0, 4))),
)


def _isomorphisms(edges: Iterable[Edge], piece: Piece) -> Iterator[Relabelling]:
    wanted = {frozenset(edge) for edge in piece.edges}
    for image in permutations(range(piece.size)):
        if {frozenset((image[a], image[b])) for a, b in edges} == wanted:
            yield image


@cache
def symmetries(piece: Piece) -> list[Relabelling]:
    """Return the automorphisms of a piece."""
    return list(_isomorphisms(piece.edges, piece))


def to_first_end(piece: Piece, end: int) -> Relabelling:
    """Return a symmetry that takes an end to the first of the ends that are like it."""
    return min(symmetries(piece), key=lambda image: image[end])


def first_ends(piece: Piece) -> list[int]:
    """Return one end of each kind. Each has its own pair of tables u and r."""
    return sorted({to_first_end(piece, end)[end] for end in piece.ends})


@cache
def extension(piece: Piece, member: int) -> tuple[Piece, Relabelling]:
    """Join a new end to a member. Return that piece, and the members' places in it.

    The new end comes last, and its place is one of `first_ends`.
    """
    edges = (*piece.edges, (member, piece.size))
    larger = (each for each in PIECES if each.size == piece.size + 1)
    matches = ((each, image) for each in larger for image in _isomorphisms(edges, each))
    return min(matches, key=lambda match: match[1][-1])
