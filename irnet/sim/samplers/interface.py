"""What every sampler offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.errors import InputError, TooLargeError, option
from irnet.model import Model
from irnet.sim.random.draws import Stream
from irnet.sim.samplers.snapshots import Snapshots

_MOST_SPARE_ROOM = 1 << 24


class Batch(NamedTuple):
    """Some runs: the nucleus of each at each size, and their graphs at the size with an index."""

    nucleus: NDArray[np.int64]
    snapshots: Callable[[int], Snapshots]


@dataclass(frozen=True)
class Sampler(ABC):
    """Grows independent networks of a model, each through the same increasing sizes.

    The snapshots tell apart the `followed` nodes, which are numbered by arrival and sorted.
    """

    model: Model
    sizes: tuple[int, ...]
    followed: tuple[int, ...] = ()

    name: ClassVar[str]
    largest_size: ClassVar[int]
    served: ClassVar[str]
    """The models that it `serves`, in words."""
    follows_nodes: ClassVar[bool] = True
    stores_every_node: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.model.symbolic:
            raise InputError(
                f"growing a network needs a number for {option('redirect')}, not the symbol r"
            )
        if not self.serves(self.model):
            raise InputError(f"the {self.name} sampler needs {self.served}")
        if self.sizes[-1] > self.largest_size:
            raise TooLargeError(
                f"the network is too large: the {self.name} sampler takes at most "
                f"{self.largest_size:,} nodes"
            )

    @staticmethod
    @abstractmethod
    def serves(model: Model) -> bool:
        """Return whether this sampler follows a model's rule."""

    @staticmethod
    def faster_above(model: Model) -> int:
        """Return the size past which this sampler is faster than growing node by node."""
        return 0

    @abstractmethod
    def draw(self, runs: int, stream: Stream, *, keep_graphs: bool) -> Batch:
        """Grow some networks. Their snapshots can be read only with `keep_graphs`."""

    @property
    @abstractmethod
    def stored(self) -> int:
        """About how many edges a run stores. It decides memory and chunks, and never a law."""

    @property
    @abstractmethod
    def nanoseconds(self) -> float:
        """A rough cost of one run, the same on every machine, for cutting work into chunks."""

    @property
    @abstractmethod
    def memory(self) -> int:
        """The bytes that a large run takes."""

    @property
    def in_python(self) -> bool:
        """Whether the rule runs uncompiled, and so holds the interpreter lock."""
        return False

    def _with_room(self, stream: Stream, usual: int, attempt: Callable[[int], bool]) -> None:
        """Repeat an attempt from the same draws, with ever more room, until it succeeds."""
        # Unused room takes no memory, but a system refuses to promise more than it has.
        saved, room = stream.copy(), 3 * usual + min(5 * usual, _MOST_SPARE_ROOM)
        while not attempt(room):
            stream[:], room = saved, 2 * room


def is_ir(model: Model) -> bool:
    """Return whether a model is isotropic redirection with one link and r = 1."""
    return model.rule.kind == "isotropic" and model.links == 1 and model.redirect == 1


def usual_ir_nucleus(model: Model, size: int) -> int:
    """Return roughly the nucleus of an IR tree."""
    first = model.start.size
    return min(size, int(first * (size / first) ** 0.57 / 2) + first)
