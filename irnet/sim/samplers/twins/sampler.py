"""The kernels for classes of twins as a `Sampler`."""

import numpy as np

from irnet.errors import TooLargeError
from irnet.model import Model
from irnet.sim.random.draws import Stream
from irnet.sim.samplers.interface import Batch, Sampler
from irnet.sim.samplers.snapshots import SPAN, Snapshots
from irnet.sim.samplers.twins.events import AHEAD, Scratch
from irnet.sim.samplers.twins.network import CLASS, NODE, NONE, SPARE_ENTRIES, TOTALS, Network
from irnet.sim.samplers.twins.runs import STOP, Measurements, Plan, grow_runs

MOST_ENTRIES = 2**32 - 1


class TwinClasses(Sampler):
    """Stores the nucleus of a network under rule (a), and only counts the other nodes."""

    name = "twin-classes"
    largest_size = 10**15  # Counts of twins must be exact as floats.
    served = "several links by rule (a)"

    @staticmethod
    def serves(model: Model) -> bool:
        return model.rule.kind == "one-target"

    @staticmethod
    def faster_above(model: Model) -> int:
        # An event costs several newcomers, and the nucleus thins out more slowly with more links.
        return min(2 ** (4 * model.links + 8), 2**31 - 1)

    def draw(self, runs: int, stream: Stream, *, keep_graphs: bool) -> Batch:
        links, followed = self.model.links, np.array(self.followed, np.int64)
        scratch = Scratch(
            np.empty(AHEAD, np.int64), np.empty(links, np.int64), np.empty(links, np.int32)
        )
        plan, filled = self._plan(), list[Measurements]()

        def attempt(room: int) -> bool:
            kept = keep_graphs * runs * sum(min(2 * room, 2 * size) for size in self.sizes)
            out = Measurements(
                nucleus=np.empty((runs, len(self.sizes)), np.int64),
                places=np.tile(followed, (runs, 1)),  # The start's nodes keep their numbers.
                spans=np.empty((len(self.sizes), runs), SPAN),
                degrees=np.empty(kept, np.int64),
                twins=np.empty(kept, np.int64),
                edges=np.empty((kept * links + bool(kept) * self._start_edges(runs), 2), np.int32),
            )
            filled[:] = [out]
            return grow_runs(self._network(room), plan, scratch, stream, out)

        self._with_room(stream, self._usual_nucleus, attempt)
        (out,) = filled
        arrays = (out.degrees, out.edges, out.twins, followed, out.places)
        return Batch(out.nucleus, lambda i: Snapshots(self.sizes[i], out.spans[i], *arrays))

    @property
    def stored(self) -> int:
        return 2 * self.model.links * self._usual_nucleus + len(self.model.start.edges)

    @property
    def nanoseconds(self) -> float:
        return 150 * self.model.links * self._usual_nucleus + 1000 * len(self.sizes)

    @property
    def memory(self) -> int:
        for_a_node = NODE.itemsize + CLASS.itemsize + 4 * self._entries_for_a_node
        return 2 * for_a_node * self._usual_nucleus

    @property
    def _usual_nucleus(self) -> int:
        """The exponent is measured to be about 1 - 0.52/M."""
        first, last = self.model.start.size, self.sizes[-1]
        growth = (last / first) ** (1 - 0.52 / self.model.links)
        return int(0.7 * first * growth) + first + len(self.followed)

    @property
    def _entries_for_a_node(self) -> int:
        return 6 * self.model.links + SPARE_ENTRIES

    def _start_edges(self, runs: int) -> int:
        return runs * len(self.sizes) * len(self.model.start.edges)

    def _plan(self) -> Plan:
        start = self.model.start
        measured = {size: place for place, size in enumerate(self.sizes)}
        arriving = {node + 1: i for i, node in enumerate(self.followed) if node >= start.size}
        stops = [
            (size, measured.get(size, NONE), arriving.get(size, NONE))
            for size in sorted(measured | arriving)
        ]
        degrees = np.array(list(map(len, start.neighbours)))
        return Plan(np.array(start.edges, np.int32), degrees, np.array(stops, STOP))

    def _network(self, room: int) -> Network:
        entries = room * self._entries_for_a_node + 2 * len(self.model.start.edges)
        if entries > 8 * MOST_ENTRIES:  # The room starts at up to eight times the usual need.
            raise TooLargeError(f"the nucleus is too large: it would pass {MOST_ENTRIES:,} links")
        return Network(
            nodes=np.empty(room, NODE),
            in_nucleus=np.empty(room, np.bool_),
            adjacency=np.empty(min(entries, MOST_ENTRIES), np.int32),
            classes=np.empty(room, CLASS),
            hosts=np.empty((room, self.model.links), np.int32),
            totals=np.zeros(1, TOTALS),
        )
