"""The cutoffs for each width on offer. They decide the width and the cost, but not the truth."""

from dataclasses import dataclass
from math import prod

from irnet.bounds.builder.building import entry_type
from irnet.bounds.grids import Cutoff
from irnet.bounds.pieces import PIECES
from irnet.bounds.rows import Cutoffs, shape_of

Level = tuple[tuple[int, int, int], ...]

# The interpreter, the compiler, and the blocks in hand.
WORKING_BYTES = 400 * 10**6


@dataclass(frozen=True)
class Plan:
    """Cutoffs, and a width just above the one that they were measured to give.

    There is a level for each size of piece. It holds (d, K, p) for an end, and then for members
    with two, three and four neighbours in the piece.
    """

    width: float
    levels: tuple[Level, ...]

    @property
    def cutoffs(self) -> Cutoffs:
        return {
            piece: tuple(
                Cutoff(*self.levels[piece.size - 1][max(0, len(piece.neighbours(v)) - 1)])
                for v in range(piece.size)
            )
            for piece in PIECES
            if piece.size <= len(self.levels)
        }

    @property
    def entries(self) -> int:
        """The size of one side's tables."""
        return sum(prod(shape_of(piece, self.cutoffs)) for piece in self.cutoffs)

    @property
    def memory(self) -> int:
        """The bytes that one side needs. The transfers add about a quarter to the tables."""
        cutoffs = self.cutoffs
        tables = sum(prod(shape_of(each, cutoffs)) * entry_type(each).itemsize for each in cutoffs)
        return WORKING_BYTES + tables * 5 // 4


PLANS = (
    Plan(
        3e-4,
        (
            ((28, 28, 4),),
            ((12, 12, 4),),
            ((8, 7, 3), (10, 6, 3)),
            ((5, 4, 2), (6, 4, 3), (7, 5, 3)),
            ((3, 2, 1), (5, 3, 2), (6, 4, 3), (6, 4, 3)),
        ),
    ),
    Plan(
        8e-5,
        (
            ((32, 32, 5),),
            ((18, 14, 5),),
            ((11, 9, 3), (14, 8, 3)),
            ((6, 5, 2), (8, 6, 3), (9, 6, 3)),
            ((4, 3, 1), (6, 4, 2), (7, 4, 3), (7, 5, 3)),
        ),
    ),
    Plan(
        3.6e-5,
        (
            ((36, 36, 5),),
            ((22, 16, 5),),
            ((12, 10, 4), (16, 9, 4)),
            ((7, 6, 3), (9, 6, 3), (11, 7, 4)),
            ((4, 3, 2), (6, 4, 2), (8, 5, 3), (8, 5, 3)),
        ),
    ),
    Plan(
        1.8e-5,
        (
            ((40, 40, 6),),
            ((26, 18, 6),),
            ((15, 12, 4), (20, 10, 4)),
            ((8, 7, 3), (11, 7, 4), (13, 8, 4)),
            ((5, 4, 2), (7, 5, 2), (8, 6, 3), (9, 6, 3)),
        ),
    ),
    Plan(
        1e-5,
        (
            ((50, 50, 7),),
            ((34, 20, 7),),
            ((18, 14, 5), (26, 12, 5)),
            ((10, 8, 4), (13, 8, 5), (15, 9, 5)),
            ((5, 5, 2), (8, 6, 3), (9, 6, 4), (10, 7, 4)),
        ),
    ),
    Plan(
        7.5e-6,
        (
            ((60, 50, 8),),
            ((40, 22, 8),),
            ((20, 15, 6), (28, 13, 6)),
            ((11, 9, 4), (14, 9, 5), (16, 10, 5)),
            ((6, 5, 3), (9, 7, 4), (11, 8, 4), (11, 8, 4)),
        ),
    ),
)
