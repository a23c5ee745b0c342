"""The histograms of a simulation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.sim.measures.histograms import even_bins, rank_of, widening_edges
from irnet.sim.measures.quantities import DEGREES, Range, cannot_vary, range_of
from irnet.sim.results.intervals import estimate_frequencies, estimate_means
from irnet.sim.running.job import Job
from irnet.sim.running.moments import Floats, Totals


@dataclass(frozen=True, eq=False)
class Histogram:
    """The mean count per run in each bin, which holds ``edges[i] <= k < edges[i + 1]``.

    For a ranked degree, `x` is k/N and `density` is the scaled law, whose integral over x is 1.
    Otherwise `x` is k, and `density` is the probability per unit of k; or N_k for the degrees, or
    the pairs of nodes at distance k.
    """

    name: str
    n: int
    edges: NDArray[Any]
    counts: Floats
    count_stderr: Floats | None
    count_interval: Floats
    scale: int = 1

    @property
    def last(self) -> NDArray[Any]:
        """The last value in each bin if values are whole, and else its upper edge."""
        return self.edges[1:] - int(self.edges.dtype.kind == "i")

    @property
    def x(self) -> Floats:
        """The middle of each bin."""
        return (self.edges[:-1] + self.last) / 2 / self.scale

    @property
    def widths(self) -> Floats:
        """The width of each bin, in the units of `x`."""
        return np.diff(self.edges) / self.scale

    @property
    def density(self) -> Floats:
        """The count per unit of `x`."""
        return self.counts / self.widths

    @property
    def stderr(self) -> Floats | None:
        """The standard error of `density`; None after a single run."""
        return None if self.count_stderr is None else self.count_stderr / self.widths

    @property
    def interval(self) -> Floats:
        """A row for each bin, with the ends of the 95% interval of its `density`."""
        return self.count_interval / self.widths[:, None]


def histograms_of(job: Job, totals: Totals) -> Iterator[Histogram]:
    """Yield the histograms in a job's totals."""
    model, runs, sizes = job.sampler.model, int(totals["runs"]), job.sampler.sizes
    for name in (name for name, quantity in job.histograms.items() if quantity is None):
        for size in sizes:
            sums = totals[f"histogram {name} {size}"]
            yield _within_networks(name, size, sums, runs, fixed=cannot_vary(model, size))
    for name, measured, _ in job.binned_columns(job.columns(totals)):
        quantity = job.quantities[measured]
        for size in sizes:
            if (edges := job.edges[measured, size]) is None:
                edges, counts = even_bins(totals[f"groups {name} {size}"], job.bins)
            else:
                counts = totals[f"histogram {name} {size}"][0]
            low, high, _ = range_of(quantity, model, size)
            fixed = (low == high or cannot_vary(model, size, quantity)) and counts.max() == runs
            found = estimate_frequencies(counts, runs, fixed=fixed)
            yield Histogram(name, size, edges, *found, size if rank_of(quantity) else 1)


def _within_networks(name: str, size: int, sums: Floats, runs: int, *, fixed: bool) -> Histogram:
    # The first bin is of degree or distance 0, and is empty.
    edges = (widening_edges(size) if name == DEGREES else np.arange(sums.shape[1] + 1))[1:]
    mean, square = sums[:, 1:] / runs
    variance = (square - mean**2).clip(min=0) * runs / max(runs - 1, 1)
    most = float(size if name == DEGREES else size * (size - 1) // 2)
    possible = Range(mean, mean, 0) if fixed else Range(0, most, 1)
    found = estimate_means(mean, variance, runs, possible, (0, most))
    return Histogram(name, size, edges, *found)
