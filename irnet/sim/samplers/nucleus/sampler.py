"""The nucleus-only kernels as a `Sampler`."""

import numpy as np

from irnet.model import Model
from irnet.sim.random.draws import Stream, new_record
from irnet.sim.samplers.interface import Batch, Sampler, is_ir, usual_ir_nucleus
from irnet.sim.samplers.nucleus import events, many_trees, one_tree
from irnet.sim.samplers.snapshots import SPAN, Snapshots

# Trees grown together waste some 50 runs at the end, and must all fit the processor's cache.
FEWEST_TOGETHER, _LARGEST_NUCLEUS_TOGETHER = 300, 1000


class NucleusOnly(Sampler):
    """Stores only the nucleus of an IR tree, and leaps over the births of leaves."""

    name = "nucleus-only"
    largest_size = 10**15  # Counts of leaves must be exact as floats.
    served = "undirected trees grown by isotropic redirection with redirect = 1"

    @staticmethod
    def serves(model: Model) -> bool:
        return is_ir(model) and model.grows_trees

    @staticmethod
    def faster_above(model: Model) -> int:
        return 500

    def draw(self, runs: int, stream: Stream, *, keep_graphs: bool) -> Batch:
        sizes, followed = np.array(self.sizes), np.array(self.followed, np.int64)
        counts, spans = np.empty((runs, len(sizes)), np.int64), np.empty((len(sizes), runs), SPAN)
        degrees, edges = np.empty(0, np.int64), np.empty((0, 2), np.int32)
        order, start = one_tree.stored_start(self.model.start, with_leaves=bool(self.followed))
        places = np.empty((runs, len(followed)), np.int64)
        places[:] = [order.index(node) if node in order else -1 for node in self.followed]

        def attempt(room: int) -> bool:
            nonlocal degrees, edges
            kept = keep_graphs * runs * sum(min(room, size) for size in self.sizes)
            degrees, edges = np.empty(kept, np.int64), np.empty((kept, 2), np.int32)
            tree = one_tree.new_tree(start, min(room, self.sizes[-1]))
            out = one_tree.Measurements(counts, spans, degrees, edges, followed, places)
            if not self._grows_together(runs):
                return one_tree.grow_nuclei(tree, sizes, stream, out)
            # Rows of an odd length spread over the cache's sets.
            forest = np.empty((events.EVENTS, len(tree.nodes) | 1), events.NODE)
            record = new_record(many_trees.RECORD)
            return many_trees.grow_together(tree, forest, record, sizes, stream, out)

        def snapshots(index: int) -> Snapshots:
            arrays = (spans[index], degrees, edges)
            return Snapshots(self.sizes[index], *arrays, followed=followed, places=places)

        self._with_room(stream, self.stored, attempt)
        return Batch(counts, snapshots)

    def _grows_together(self, runs: int) -> bool:
        plain = self.sizes[0] > max(self.model.start.size, 3) and not self.followed
        return plain and runs >= FEWEST_TOGETHER and self.stored <= _LARGEST_NUCLEUS_TOGETHER

    @property
    def stored(self) -> int:
        return usual_ir_nucleus(self.model, self.sizes[-1]) + 2 * len(self.followed)

    @property
    def nanoseconds(self) -> float:
        return 50 * self.stored + 1000 * (len(self.sizes) + len(self.followed))

    @property
    def memory(self) -> int:
        return 3 * events.NODE.itemsize * self.stored
