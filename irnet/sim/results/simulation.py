"""The result of `simulate`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from irnet.errors import InputError, notify, unknown_name
from irnet.families import Family
from irnet.model import Model
from irnet.model.graph6 import opening
from irnet.results.report import Report, Table
from irnet.results.result import Result
from irnet.sim.measures.quantities import Range, cannot_vary, range_of
from irnet.sim.results import tables
from irnet.sim.results.histogram import Histogram, histograms_of
from irnet.sim.results.intervals import (
    Estimate,
    Estimates,
    estimate_frequencies,
    estimate_means,
    varies,
)
from irnet.sim.results.tables import Reader
from irnet.sim.running.job import Job
from irnet.sim.running.moments import Floats, Totals, covariance_of_means
from irnet.support.numbers import whole_number


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """Means over independent networks, each of which was measured at every size.

    Attributes
    ----------
    names
        The observables and families, in the order of the arrays' axis for them.
    runs, requested_runs
        They differ if the simulation was interrupted.
    mean, stderr
        Indexed by size and name. After a single run there is no standard error, but None.
    interval
        The 95% confidence intervals, indexed by size, name, and low or high end.
    covariance
        Of the means, indexed by size, name, size and name. None after a single run.
    values
        Indexed by run, size and name, if they were kept.
    class_counts
        For each size, the runs in each class by its canonical graph6, commonest first.
    """

    model: Model
    seed: int
    sampler: str
    sizes: tuple[int, ...]
    names: tuple[str, ...]
    families: tuple[str, ...]
    runs: int
    requested_runs: int
    mean: Floats
    stderr: Floats | None
    interval: Floats
    covariance: Floats | None
    histograms: Mapping[tuple[str, int], Histogram]
    values: Floats | None
    class_counts: Mapping[int, Mapping[str, int]]

    @classmethod
    def of(cls, job: Job, seed: int, totals: Totals) -> Simulation:
        """Return the result of a job's finished chunks."""
        runs, sizes = int(totals["runs"]), job.sampler.sizes
        mean, stderr, interval = _estimates(job, totals)
        covariance = None
        if stderr is not None:
            covariance = covariance_of_means(totals)
            np.fill_diagonal(covariance, stderr.ravel() ** 2)
        return cls(
            model=job.sampler.model,
            seed=seed,
            sampler=job.sampler.name,
            sizes=sizes,
            names=sum(job.columns(totals).values(), ()),
            families=tuple(str(q) for q in job.quantities.values() if isinstance(q, Family)),
            runs=runs,
            requested_runs=job.runs,
            mean=mean,
            stderr=stderr,
            interval=interval,
            covariance=None if covariance is None else covariance.reshape(mean.shape * 2),
            histograms={(each.name, each.n): each for each in histograms_of(job, totals)},
            values=totals["values"] if job.keep_values else None,
            class_counts={n: _classes(totals, n) for n in sizes} if job.classes else {},
        )

    @property
    def partial(self) -> bool:
        """Whether the simulation was interrupted."""
        return self.runs < self.requested_runs

    def estimate(self, name: str | None = None, n: int | float | None = None) -> Estimate:
        """Return one mean with its error. A name or a size that is the only one may be left out."""
        return self._means.at((self._row(n), self._column(name)))

    def means(self, name: str | None = None) -> Floats:
        """Return the mean of one observable at each size."""
        return self.mean[:, self._column(name)]

    def stderrs(self, name: str | None = None) -> Floats | None:
        """Return the standard errors of `means`."""
        return None if self.stderr is None else self.stderr[:, self._column(name)]

    def intervals(self, name: str | None = None) -> Floats:
        """Return the 95% intervals of `means`, as a row of two ends for each size."""
        return self.interval[:, self._column(name)]

    def histogram(self, name: str, n: int | float | None = None) -> Histogram:
        """Return a histogram that was asked for."""
        key = (name, self.sizes[self._row(n)])
        if key not in self.histograms:
            raise InputError(f"there is no histogram of {name}: ask for it with histograms=")
        return self.histograms[key]

    def report(self) -> Report:
        facts: list[tuple[str, object]] = [
            ("runs", f"{self.runs:,}" + f" of {self.requested_runs:,}" * self.partial),
            ("seed", str(self.seed)),
            ("sampler", self.sampler),
        ]
        notes = ["One run gives no standard error."] * (self.runs == 1)
        title = f"{'Partial simulation' if self.partial else 'Simulation'} of {self.model}"
        return Report(title, facts, list(self.tables("people").values()), notes)

    def record(self) -> dict[str, Any]:
        columns, found = self.mean.size, self.tables("json")
        return {
            "model": self.model,
            "seed": self.seed,
            "sampler": self.sampler,
            "runs": self.runs,
            "requested_runs": self.requested_runs,
            "partial": self.partial,
            "results": found.pop("results"),
            "covariance": None if self.covariance is None else self.covariance.reshape(columns, -1),
            **found,
        }

    def data_table(self) -> Table:
        """Return the extra table that was asked for, or else the means. Each row has the seed."""
        table = only_table(self.tables("csv"))
        return tables.with_constants(table, {}, self.constants(self.partial))

    def constants(self, partial: bool) -> dict[str, int]:
        """Return what CSV, which has no other place for it, repeats in each row."""
        return {"runs": self.runs, "seed": self.seed} | ({"partial": 1} if partial else {})

    def tables(self, reader: Reader) -> dict[str, Table]:
        """Return the means, and then each other table that was asked for, by its key in JSON."""
        found = {"results": tables.means_table(self.sizes, self.names, self._means, reader)}
        if self.values is not None:
            found["values"] = tables.values_table(self.values, self.sizes, self.names)
        if self.histograms:
            found["histograms"] = tables.histograms_table(self.histograms.values(), reader)
        if self.class_counts:
            frequencies = {n: self._class_frequencies(n) for n in self.sizes}
            found["classes"] = tables.classes_table(self.class_counts, frequencies, reader)
        return found

    @property
    def _means(self) -> Estimates:
        return Estimates(self.mean, self.stderr, self.interval)

    def _class_frequencies(self, size: int) -> Estimates:
        counts = np.fromiter(self.class_counts[size].values(), float)
        return estimate_frequencies(counts, self.runs, fixed=cannot_vary(self.model, size))

    def _row(self, n: int | float | None) -> int:
        size = self.sizes[0] if n is None else whole_number(n, "the size N")
        if size not in self.sizes or (n is None and len(self.sizes) > 1):
            raise InputError(f"name one of the simulated sizes: {', '.join(map(str, self.sizes))}")
        return self.sizes.index(size)

    def _column(self, name: str | None) -> int:
        if name is None and len(self.names) == 1:
            return 0
        if name not in self.names:
            raise unknown_name("observable", str(name), self.names)
        return self.names.index(name)


def only_table(found: Mapping[str, Table]) -> Table:
    """Choose the one table that CSV holds: the first after the means, if there is any."""
    means, *others = found
    if len(others) > 1:
        notify(f"CSV holds one table, the {others[0]}; JSON holds them all")
    return found[others[0] if others else means]


def _estimates(job: Job, totals: Totals) -> Estimates:
    """Return the estimates, indexed by size and name."""
    model, sizes, runs = job.sampler.model, job.sampler.sizes, int(totals["runs"])
    measured = [job.quantities[name] for name, each in job.columns(totals).items() for _ in each]
    mean, lowest, highest, squares = (
        np.reshape(each, (len(sizes), -1))
        for each in (
            totals["mean"],
            totals["lowest"],
            totals["highest"],
            totals["comoment"].diagonal(),
        )
    )
    ranges = np.array([[range_of(each, model, n) for each in measured] for n in sizes], float)
    fixed = np.array([[cannot_vary(model, n, each) for each in measured] for n in sizes])
    # A user's function may draw random numbers of its own.
    fixed &= ~varies(mean, squares / runs)
    ranges[fixed, :2] = mean[fixed, None]
    possible = Range(*np.moveaxis(ranges, -1, 0))
    return estimate_means(mean, squares / max(runs - 1, 1), runs, possible, (lowest, highest))


def _classes(totals: Totals, size: int) -> dict[str, int]:
    graph6, counts = totals["graph6"], totals["class counts"]
    chosen = np.flatnonzero(np.strings.startswith(graph6, opening(size).encode()))
    order = chosen[np.argsort(-counts[chosen], kind="stable")]
    return dict(zip(map(bytes.decode, graph6[order]), map(int, counts[order]), strict=True))
