"""A tree of any size, given by its nucleus."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Nucleus(NamedTuple):
    """A tree's nodes of degree above 1, numbered in order of joining the nucleus.

    Attributes
    ----------
    parents
        Each one's neighbour that joined before it. The first has none, and is given -1.
    leaves
        How many leaves each has.

    Examples
    --------
    >>> tree = Nucleus(parents=np.array([-1, 0]), leaves=np.array([3, 1]))
    >>> tree.size, tree.degrees.tolist()
    (6, [4, 2])
    """

    parents: NDArray[np.int64]
    leaves: NDArray[np.int64]

    @property
    def size(self) -> int:
        """The number of nodes in the whole tree. An empty nucleus is that of a single edge."""
        return max(len(self.leaves) + int(self.leaves.sum()), 2)

    @property
    def degrees(self) -> NDArray[np.int64]:
        """The degree of each nucleus node."""
        children = np.bincount(self.parents[1:], minlength=len(self.parents))
        return self.leaves + children + (self.parents >= 0)
