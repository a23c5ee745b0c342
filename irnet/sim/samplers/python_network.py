"""The compiled sampler's moves in Python, draw for draw.

From the same stream it grows the same network as `any_rule` and `moves` do. So a run that compiled
code cannot finish is repeated here without bias, and no result depends on which of them ran.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from random import Random

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.model.moves import Node, check_coin, check_count, group_of
from irnet.model.sampling import GrowingNetwork
from irnet.sim.random.draws import Stream
from irnet.sim.samplers.hints import AHEAD

_BLOCK_LENGTH = 1024
_UNUSED_RANDOM = Random(0)


class WordReader:
    """Reads the 64-bit words of a stream, as `draws.word` does, inside ``with reader.open():``."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._generator = stream, np.random.SFC64(0)
        self._buffer: list[int] = []

    @contextmanager
    def open(self) -> Iterator[None]:
        """Read from the stream's current state, and on exit advance it past the words read."""
        self._generator.state |= {"state": {"state": self._stream}}
        self._fill_buffer()
        yield
        self._generator.state = self._block_state
        self._generator.random_raw(_BLOCK_LENGTH - len(self._buffer))
        self._stream[:] = self._generator.state["state"]["state"]

    def draw_word(self) -> int:
        """Draw 64 bits."""
        if not self._buffer:
            self._fill_buffer()
        return self._buffer.pop()

    def draw_uniform(self) -> float:
        """Draw as `draws.uniform` does."""
        return ((self.draw_word() >> 12) + 0.5) * 2.0**-52

    def draw_below(self, bound: int) -> int:
        """Draw as `draws.below` does, with more words if `bound` needs them."""
        while True:
            bits, width = self.draw_word(), 64
            while bound >> width:
                bits, width = bits << 64 | self.draw_word(), width + 64
            value, remainder = divmod(bits * bound, 1 << width)
            if remainder >= bound or remainder >= (1 << width) % bound:
                return value

    def _fill_buffer(self) -> None:
        self._block_state = self._generator.state
        self._buffer = self._generator.random_raw(_BLOCK_LENGTH)[::-1].tolist()


class StreamNetwork(GrowingNetwork):
    """A growing network whose moves read a stream exactly as the compiled ones do.

    With `early_words`, a list of `AHEAD` words, it also draws ahead as `any_rule` does.
    """

    def __init__(
        self,
        model: Model,
        start_edges: NDArray[np.int32],
        reader: WordReader,
        early_words: list[int] | None = None,
    ) -> None:
        super().__init__(model.start, Fraction(model.redirect), _UNUSED_RANDOM)
        self._reader, self._early_words, self._links = reader, early_words, model.links
        self._early_word: int | None = None
        self._float_redirect = float(model.redirect)
        self._ends = [self._nodes[end] for end in start_edges.ravel().tolist()]
        self._neighbours = [[] for _ in self._nodes]
        for first, second in start_edges.tolist():
            self._neighbours[first].append(self._nodes[second])
            self._neighbours[second].append(self._nodes[first])
        self.nucleus_size = sum(len(row) > model.links for row in self._neighbours)

    def join(self, hosts: list[int]) -> None:
        for host in hosts:
            self.nucleus_size += len(self._neighbours[host]) == self._links
        self.nucleus_size += len(hosts) > self._links
        super().join(hosts)

    def neighbour(self, node: Node) -> Node:
        self._spend()
        row = self._neighbours[group_of(node)]
        if len(row) == 1 and 8 * self.nucleus_size < self.size:
            return row[0]
        return row[self._reader.draw_word() * len(row) >> 64]

    def distinct_neighbours(self, node: Node, count: int) -> list[Node]:
        check_count(count, self.degree(node))
        row = self._neighbours[group_of(node)]
        if count == len(row):
            return row.copy()
        indices: dict[int, None] = {}
        for last in range(len(row) - count, len(row)):
            index = self._reader.draw_word() * (last + 1) >> 64
            indices[last if index in indices else index] = None
        return [row[index] for index in indices]

    def coin(self, favourable: int, possible: int) -> bool:
        check_coin(favourable, possible)
        self._spend()
        return self._reader.draw_below(int(possible)) < int(favourable)

    def redirects(self) -> bool:
        self._spend()
        return self._float_redirect == 1 or self._reader.draw_uniform() < self._float_redirect

    def _begin_link(self, link: int) -> None:
        if self._early_words is not None:
            slot = (self.size * self._links + link) % AHEAD
            self._early_word = self._early_words[slot]
            self._early_words[slot] = self._reader.draw_word()

    def _below(self, bound: int) -> int:
        self._spend()
        bits, self._early_word = self._early_word, None
        return (self._reader.draw_word() if bits is None else bits) * bound >> 64
