"""The sampler that follows any rule one newcomer at a time, and its choice of kernel."""

import math
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.model.backends.compiler import RuleKernel, compile_kernel, run_with_fallback
from irnet.model.backends.order_check import NeighbourLookup, check_neighbour_order
from irnet.model.rules import Rule
from irnet.sim.random.draws import Stream, new_stream
from irnet.sim.samplers import any_rule, large_trees, moves, small_networks
from irnet.sim.samplers.hints import AHEAD
from irnet.sim.samplers.interface import Batch, Sampler, is_ir, usual_ir_nucleus
from irnet.sim.samplers.python_network import StreamNetwork, WordReader
from irnet.sim.samplers.snapshots import Snapshots, by_arrival
from irnet.support.resources import require_memory

_BYTES_PER_EDGE, _PYTHON_BYTES_PER_EDGE = 28, 400
_PILOT_NEWCOMERS, _PILOT_RUNS = 512, 8


class Grown(NamedTuple):
    """Each run's (row's) nucleus and edge count at each size, and all the edges, run after run."""

    nucleus: NDArray[np.int64]
    edge_counts: NDArray[np.int64]
    edges: NDArray[np.int32]


class NodeByNode(Sampler):
    """Follows the growth rule one newcomer at a time. IR itself has two tuned kernels."""

    name = "node-by-node"
    largest_size = 2**31 - 1
    served = "any model"
    stores_every_node = True

    @staticmethod
    def serves(model: Model) -> bool:
        return True

    def draw(self, runs: int, stream: Stream, *, keep_graphs: bool) -> Batch:
        nucleus, edge_counts, edges = self.grow(runs, stream, keep_graphs=keep_graphs)

        def snapshots(index: int) -> Snapshots:
            first_edges = edge_counts[:, -1].cumsum() - edge_counts[:, -1]
            return by_arrival(self.sizes[index], edges, first_edges, edge_counts[:, index])

        return Batch(nucleus, snapshots)

    def grow(self, runs: int, stream: Stream, *, keep_graphs: bool) -> Grown:
        """Grow some networks. A kept edge is (newcomer, host), after the starting edges."""
        if self._is_tuned:
            return self._grow_ir(runs, stream, keep_graphs)
        if self.in_python:
            return self._grow_in_python(runs, stream, keep_graphs)
        initial_state = stream.copy()

        def repeat_in_python() -> Grown:
            stream[:] = initial_state
            require_memory(_PYTHON_BYTES_PER_EDGE * self.stored, "a network grown in Python")
            return self._grow_in_python(runs, stream, keep_graphs)

        grow_compiled = partial(self._grow_compiled, runs, stream, keep_graphs)
        return run_with_fallback(self.model.rule, grow_compiled, repeat_in_python)

    def _grow_ir(self, runs: int, stream: Stream, keep_graphs: bool) -> Grown:
        model, sizes, start = self.model, np.array(self.sizes), self.start_edges
        nucleus = np.empty((runs, len(sizes)), np.int64)
        is_small = self._is_small and (runs >= small_networks.LANES or not model.grows_trees)
        edges = np.empty((runs if keep_graphs else 1 - is_small, self.stored, 2), np.int32)
        if is_small:
            small_networks.grow_small(model.start, sizes, stream, nucleus, edges)
        else:
            attempt = partial(large_trees.grow_large, start, sizes, stream, nucleus, edges)
            self._with_room(stream, usual_ir_nucleus(model, self.sizes[-1]), attempt)
        edges[:, : len(start)] = start
        edge_counts = np.broadcast_to([model.edge_count(n) for n in self.sizes], nucleus.shape)
        return Grown(nucleus, edge_counts, edges.reshape(-1, 2))

    def _grow_compiled(self, runs: int, stream: Stream, keep_graphs: bool) -> Grown:
        model, edges = self.model, np.empty((0, 2), np.int32)
        plan = _runs(model.start.size, self.start_edges, self.sizes, runs, keep_graphs)

        def attempt(room: int) -> bool:
            nonlocal edges
            edges = np.empty((room * (runs if keep_graphs else 1), 2), np.int32)
            # Lists seldom fill their bound, and a system refuses to promise more than it has.
            lists = moves.new_lists(self.sizes[-1], max(room // 3, self.stored))
            state = np.zeros(1, moves.STATE)
            network = moves.Adjacency(*lists, edges, state, stream, float(model.redirect), 0)
            try:
                _kernel(model.rule, model.links)(network, plan)
            except moves.OutOfRoomError:
                require_memory(2 * _BYTES_PER_EDGE * room, f"a network of over {room:,} edges")
                return False
            lookup = partial(moves.get_neighbour_indices, *lists)
            check_order_once(model, self.sizes[-1], lookup)
            return True

        if model.links_vary or not attempt(self.stored):
            self._with_room(stream, self.stored, attempt)
        return Grown(plan.nucleus, plan.edge_counts, edges[: plan.edge_counts[:, -1].sum()])

    def _grow_in_python(self, runs: int, stream: Stream, keep_graphs: bool) -> Grown:
        model, reader = self.model, WordReader(stream)
        nucleus, edge_counts = np.empty((2, runs, len(self.sizes)), np.int64)
        kept = [np.empty((0, 2), np.int32)]
        with reader.open():
            early_words = [reader.draw_word() for _ in range(AHEAD)]
            for run in range(runs):
                network = StreamNetwork(model, self.start_edges, reader, early_words)
                edges = self.start_edges.tolist()
                for index, size in enumerate(self.sizes):
                    for newcomer in range(network.size, size):
                        edges += ((newcomer, v) for v in network.add_node(model.rule, model.links))
                    nucleus[run, index], edge_counts[run, index] = network.nucleus_size, len(edges)
                check_order_once(model, network.size, network.get_neighbour_indices)
                if keep_graphs:
                    kept.append(np.array(edges, np.int32))
        return Grown(nucleus, edge_counts, np.concatenate(kept))

    @cached_property
    def stored(self) -> int:
        """Where links vary, extrapolate the edges of a few small networks as a power of N."""
        model, size = self.model, self.sizes[-1]
        if not model.links_vary:
            return model.edge_count(size)
        last = 2 * model.start.size + _PILOT_NEWCOMERS
        pilot = _Pilot(model, (last // 2, last) if size > last else (size, size))
        counts = pilot.grow(_PILOT_RUNS, new_stream(0), keep_graphs=False).edge_counts
        earlier, later = counts.mean(axis=0)
        # The power is rounded, so that a library's last digit cannot change the chunks.
        power = min(max(round(math.log2(later / earlier), 2), 1), 2)
        return math.ceil(later * (size / pilot.sizes[-1]) ** power)

    @property
    def nanoseconds(self) -> float:
        rule = self.model.rule
        steps = rule.parameters[0] if rule.kind in ("walk", "ancestor") else 1
        if self.in_python or self._is_tuned:
            return self.stored * (3000 if self.in_python else 3 if self._is_small else 10)
        return self.stored * (1 + steps) * (10 if self.sizes[-1] > any_rule.LARGEST_IN_CACHE else 2)

    @property
    def memory(self) -> int:
        size = self.sizes[-1]
        if self._is_tuned:
            nucleus = usual_ir_nucleus(self.model, size)
            return 9 * self.stored + large_trees.RECORD.itemsize * nucleus
        per_edge = _PYTHON_BYTES_PER_EDGE if self.in_python else _BYTES_PER_EDGE
        return per_edge * self.stored + moves.NODE.itemsize * size

    @property
    def in_python(self) -> bool:
        return bool(self.fallback_reason)

    @property
    def fallback_reason(self) -> str:
        """Why the rule is not compiled, or an empty string."""
        return "" if self._is_tuned else _kernel(self.model.rule, self.model.links).fallback_reason

    @property
    def _is_tuned(self) -> bool:
        return self._is_small or (is_ir(self.model) and self.model.grows_trees)

    @property
    def _is_small(self) -> bool:
        return is_ir(self.model) and self.sizes[-1] <= small_networks.LARGEST_SIZE

    @cached_property
    def start_edges(self) -> NDArray[np.int32]:
        """The starting edges. In a tree they point towards node 0, and the nearest come first."""
        start = self.model.start
        if not self.model.grows_trees:
            return np.array(start.edges, np.int32)
        depth = start.distances(0)
        pairs = [(node, min(start.neighbours[node], key=depth.__getitem__)) for node in depth]
        return np.array(pairs[1:], np.int32)


class _Pilot(NodeByNode):
    """Grows the small networks from which the edges of a large one are estimated."""

    @cached_property
    def stored(self) -> int:
        return len(self.model.start.edges) + self.sizes[-1]


def check_order_once(model: Model, size: int, get_neighbours: NeighbourLookup) -> None:
    """Run `check_neighbour_order` on the first network of each model and size in this process."""
    if model.rule.sees_order and size not in (checked_sizes := _get_checked_sizes(model)):
        sizes = [max(size >> halvings, model.start.size) for halvings in (0, 1, 0, 3)]
        check_neighbour_order(model.rule, Fraction(model.redirect), sizes, get_neighbours)
        checked_sizes.add(size)


@lru_cache(maxsize=64)
def _get_checked_sizes(_model: Model) -> set[int]:
    return set()


@lru_cache(maxsize=64)
def _kernel(rule: Rule, links: int) -> RuleKernel:
    edges = np.empty((1, 2), np.int32)
    state = np.zeros(1, moves.STATE)
    network = moves.Adjacency(*moves.new_lists(2, 1), edges, state, new_stream(0), 1.0, 0)
    loop = partial(any_rule.growth_loop, rule, links)
    return compile_kernel(rule, f"{links} links", loop, network, _runs(2, edges, (2,), 1, False))


def _runs(
    start_size: int, start_edges: NDArray[np.int32], sizes: tuple[int, ...], runs: int, keep: bool
) -> any_rule.Runs:
    nucleus, edge_counts = np.empty((2, runs, len(sizes)), np.int64)
    words = np.empty(AHEAD, np.uint64)
    return any_rule.Runs(
        start_size, start_edges, np.array(sizes), keep, words, nucleus, edge_counts
    )
