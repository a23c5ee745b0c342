"""What one chunk of a simulation computes."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.families import Family
from irnet.model.observables import Observable
from irnet.model.user_observables import same_names
from irnet.sim.measures import distance_counts, histograms, measure
from irnet.sim.measures.classes import count_classes, in_family
from irnet.sim.measures.quantities import DEGREES, DISTANCES, NUCLEUS, Function, Quantity
from irnet.sim.random.draws import Stream
from irnet.sim.running.checksums import checksum
from irnet.sim.running.moments import Floats, Totals, moments_of
from irnet.sim.samplers import Batch, Sampler
from irnet.sim.samplers.snapshots import Snapshots
from irnet.support.resources import require_memory

# Chunks are short enough for Ctrl-C and for many workers, and long enough to be worth sending.
_CHUNKS_WANTED = 500
_SHORTEST_CHUNK_NS, _LONGEST_CHUNK_NS = 3e7, 5e8
_EDGES_PER_BATCH = 1 << 19
_VALUES_PER_CHUNK = 1 << 21
_COVARIANCE_COPIES = 16  # in the totals, and in the chunks that wait

# Nominal costs of a user's function, in nanoseconds: for a call, and for each edge in it.
_CALL_NS = 20_000
_EDGE_NS = {"networkx": 3000, "edges": 20, "nucleus": 20}

Columns = dict[str, tuple[str, ...]]
"""For each quantity, the names of its numbers. Only a user's function may give several."""


@dataclass(frozen=True)
class Job:
    """A simulation, cut into chunks in a way that depends on nothing but its settings.

    `histograms` maps each one's name to that of its quantity, or to None if it is within a network.
    """

    sampler: Sampler
    runs: int
    quantities: Mapping[str, Quantity]
    histograms: Mapping[str, str | None]
    bins: int
    classes: bool
    keep_values: bool
    _known_classes: dict[int, dict[int, str]] = field(default_factory=dict)

    @property
    def functions(self) -> list[Function]:
        """The user's own observables."""
        return [each for each in self.quantities.values() if isinstance(each, Function)]

    @property
    def needs_graphs(self) -> bool:
        """Whether more is measured than the nucleus, which samplers count as they go."""
        within = None in self.histograms.values()
        return self.classes or within or any(each != NUCLEUS for each in self.quantities.values())

    @property
    def values_per_run(self) -> int:
        """The number of values that a run gives, if no function gives several."""
        return len(self.sampler.sizes) * len(self.quantities)

    @cached_property
    def runs_per_chunk(self) -> int:
        """The runs in each chunk but the last."""
        per_edge = 3 * self.needs_graphs + 30 * (self.classes + (DISTANCES in self.histograms))
        per_edge += sum(_EDGE_NS[each.form] for each in self.functions)
        per_size = per_edge * self.sampler.stored + _CALL_NS * len(self.functions)
        cost = (
            self.sampler.nanoseconds + per_size * len(self.sampler.sizes) + self.values_per_run**2
        )
        length = np.clip(cost * self.runs / _CHUNKS_WANTED, _SHORTEST_CHUNK_NS, _LONGEST_CHUNK_NS)
        return ceil(min(length / cost, _VALUES_PER_CHUNK / self.values_per_run))

    @cached_property
    def edges(self) -> dict[tuple[str, int], NDArray[np.int64] | None]:
        """The bins of each quantity's histogram at each size, where they are fixed in advance."""
        model, sizes = self.sampler.model, self.sampler.sizes
        return {
            (name, size): histograms.fixed_edges(self.quantities[name], size, model, self.bins)
            for name in self.histograms.values()
            if name is not None
            for size in sizes
        }

    def columns(self, totals: Totals) -> Columns:
        """Return the names of the numbers that some runs gave."""
        given = json.loads(str(totals.get("columns", "{}")))
        return {name: tuple(given.get(name, [name])) for name in self.quantities}

    def run_chunk(self, runs: int, stream: Stream) -> Totals:
        """Grow and measure so many networks."""
        chunk: dict[str, Any] = {}
        columns: Columns = {}
        step = ceil(_EDGES_PER_BATCH / self.sampler.stored) if self.needs_graphs else runs
        draw = partial(self.sampler.draw, stream=stream, keep_graphs=self.needs_graphs)
        lengths = (min(step, runs - first) for first in range(0, runs, step))
        blocks = [self._measure_batch(draw(length), columns, chunk) for length in lengths]
        values = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        rows = values.reshape(runs, -1)
        if (count := rows.shape[1]) > self.values_per_run:
            require_memory(
                _COVARIANCE_COPIES * 8 * count**2, f"the covariance of {count:,} numbers"
            )
        chunk |= moments_of(rows) | self._bin_values(values, columns)
        if self.functions:
            own = (name for name, each in self.quantities.items() if isinstance(each, Function))
            chunk["columns"] = json.dumps({name: columns[name] for name in own})
        if self.functions or self.sampler.model.rule.kind == "user":
            chunk["checksum"] = checksum(rows)
        return chunk | ({"values": values} if self.keep_values else {})

    def _measure_batch(self, batch: Batch, columns: Columns, chunk: dict[str, Any]) -> Floats:
        """Return the values by run, size and column. Add what else is counted to the chunk."""
        blocks = []
        for index, size in enumerate(self.sampler.sizes):
            snapshots = cache(partial(batch.snapshots, index))
            for name in self.quantities:
                names, block = self._measure(name, batch.nucleus[:, index], snapshots)
                columns[name] = same_names([columns.get(name, names), names])
                blocks.append(block.reshape(len(block), -1))
            self._count_within(size, snapshots, chunk)
        values = np.concatenate(blocks, axis=1, dtype=np.float64)
        return values.reshape(len(values), len(self.sampler.sizes), -1)

    def _measure(
        self, name: str, nucleus: NDArray[np.int64], snapshots: Callable[[], Snapshots]
    ) -> tuple[tuple[str, ...], NDArray[Any]]:
        quantity, model = self.quantities[name], self.sampler.model
        match quantity:
            case Observable():
                found = nucleus if quantity == NUCLEUS else measure(quantity, snapshots(), model)
                return (name,), found
            case Family():
                return (name,), in_family(quantity, snapshots(), nucleus, model)
            case Function():
                return quantity.measure(name, snapshots(), model)

    def _count_within(
        self, size: int, snapshots: Callable[[], Snapshots], chunk: dict[str, Any]
    ) -> None:
        """Add a batch at one size to the chunk's degrees, distances and classes."""
        model = self.sampler.model
        for name in (name for name, quantity in self.histograms.items() if quantity is None):
            if name == DEGREES:
                sums = histograms.bin_degrees(snapshots(), histograms.widening_edges(size))
            else:
                pairs = distance_counts(snapshots(), model)
                sums = np.array([pairs.sum(0), (pairs**2).sum(0)])
            key = f"histogram {name} {size}"
            chunk[key] = histograms.added(chunk[key], sums) if key in chunk else sums
        if self.classes:
            known = self._known_classes.setdefault(size, {})
            chunk.setdefault("classes", Counter()).update(count_classes(snapshots(), model, known))

    def _bin_values(self, values: Floats, columns: Columns) -> dict[str, Floats]:
        order = [column for names in columns.values() for column in names]
        found = {}
        for name, quantity, column in self.binned_columns(columns):
            for index, size in enumerate(self.sampler.sizes):
                sample, edges = values[:, index, order.index(column)], self.edges[quantity, size]
                if edges is None:
                    groups = histograms.as_groups(sample)
                    found[f"groups {name} {size}"] = histograms.regrouped(groups, self.bins)
                else:
                    found[f"histogram {name} {size}"] = histograms.bin_values(sample, edges)
        return found

    def binned_columns(self, columns: Columns) -> list[tuple[str, str, str]]:
        """Return the name of each histogram of a value, that of its quantity, and its column."""
        return [
            (name + column.removeprefix(quantity), quantity, column)
            for name, quantity in self.histograms.items()
            if quantity is not None
            for column in columns[quantity]
        ]
