"""The tables of a simulation: rounded for people, and in full for CSV and JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any, Literal

import numpy as np

from irnet.results.report import Batch, Kind, Table
from irnet.sim.results.histogram import Histogram
from irnet.sim.results.intervals import Estimates
from irnet.sim.running.moments import Floats
from irnet.support.parallel import spans
from irnet.support.rounding import to_error

NUMBER, TEXT = Kind.NUMBER, Kind.TEXT

Reader = Literal["people", "csv", "json"]

_INTERVAL: Mapping[Reader, Mapping[str, Kind]] = {
    "people": {"95% interval": TEXT},
    "csv": {"interval_low": NUMBER, "interval_high": NUMBER},
    "json": {"interval": Kind.INTEGERS},
}
_ROWS_PER_BATCH = 1 << 14


def means_table(
    sizes: Sequence[int], names: Sequence[str], estimates: Estimates, reader: Reader
) -> Table:
    """Return a row for each size and observable."""
    keys = [(size, name) for size in sizes for name in names]
    columns = {"n": NUMBER, "observable": TEXT, "mean": NUMBER}
    return _estimates_table(columns, [(keys, estimates)], reader)


def histograms_table(histograms: Iterable[Histogram], reader: Reader) -> Table:
    """Return each histogram's bins, from the first that is not empty to the last."""

    def rows(each: Histogram) -> tuple[list[Any], Estimates]:
        filled = np.flatnonzero(each.counts)
        shown = slice(filled[0], filled[-1] + 1)
        x = map("{:.6g}".format if reader == "people" else repr, each.x[shown].tolist())
        bins = zip(each.edges[shown].tolist(), each.last[shown].tolist(), x, strict=True)
        stderr = None if each.stderr is None else each.stderr[shown]
        keys = [(each.n, each.name, *place) for place in bins]
        return keys, Estimates(each.density[shown], stderr, each.interval[shown])

    numbers = dict.fromkeys(("first", "last", "x", "density"), NUMBER)
    columns = {"n": NUMBER, "histogram": TEXT, **numbers}
    return _estimates_table(columns, map(rows, histograms), reader, "Histograms")


def classes_table(
    counts: Mapping[int, Mapping[str, int]], frequencies: Mapping[int, Estimates], reader: Reader
) -> Table:
    """Return a row for each class that was seen."""
    parts = (([(n, *each) for each in counts[n].items()], frequencies[n]) for n in counts)
    columns = {"n": NUMBER, "graph6": Kind.CODE, "count": NUMBER, "frequency": NUMBER}
    return _estimates_table(columns, parts, reader, "Classes")


def values_table(values: Floats, sizes: Sequence[int], names: Sequence[str]) -> Table:
    """Return a row for each run, size and observable, made only as it is written."""

    def batches() -> Iterator[Batch]:
        for rows in spans(values.size, _ROWS_PER_BATCH):
            run, size, name = np.unravel_index(np.arange(rows.start, rows.stop), values.shape)
            numbers = values.ravel()[rows.start : rows.stop].tolist()
            yield [
                list(map(str, run.tolist())),
                list(map(size_texts.__getitem__, size.tolist())),
                list(map(names.__getitem__, name.tolist())),
                [repr(number).removesuffix(".0") for number in numbers],
            ]

    size_texts = list(map(str, sizes))
    columns = {"run": NUMBER, "n": NUMBER, "observable": TEXT, "value": NUMBER}
    return Table(columns, values.size, batches, "Values")


def with_constants(table: Table, before: Mapping[str, Any], after: Mapping[str, Any]) -> Table:
    """Add columns that have the same number in every row."""

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            first, last = (
                [[str(x)] * len(batch[0]) for x in by.values()] for by in (before, after)
            )
            yield [*first, *batch, *last]

    columns = {**dict.fromkeys(before, NUMBER), **table.columns, **dict.fromkeys(after, NUMBER)}
    return replace(table, columns=columns, batches=batches)


def stacked(tables: Sequence[Table]) -> Table:
    """Put tables with the same columns one below another."""

    def batches() -> Iterator[Batch]:
        # Short tables share a batch, since the first one sets the widths of the columns.
        waiting: list[list[str]] = [[] for _ in tables[0].columns]
        for batch in (batch for table in tables for batch in table.batches()):
            waiting = [[*earlier, *cells] for earlier, cells in zip(waiting, batch, strict=True)]
            if len(waiting[0]) >= _ROWS_PER_BATCH:
                yield waiting
                waiting = [[] for _ in waiting]
        if waiting[0]:
            yield waiting

    return replace(tables[0], length=sum(table.length for table in tables), batches=batches)


def _estimates_table(
    columns: Mapping[str, Kind],
    parts: Iterable[tuple[Sequence[tuple[Any, ...]], Estimates]],
    reader: Reader,
    title: str = "",
) -> Table:
    """Follow the cells that name each estimate with its value, its error and its interval."""
    rows = []
    for keys, (mean, stderr, interval) in parts:
        errors = [None] * mean.size if stderr is None else stderr.ravel().tolist()
        numbers = zip(
            mean.ravel().tolist(), errors, *interval.reshape(-1, 2).T.tolist(), strict=True
        )
        # Thousands of classes may share a few counts.
        spelled: dict[Any, tuple[str, ...]] = {}
        for key, each in zip(keys, numbers, strict=True):
            rows.append(
                key + (spelled.get(each) or spelled.setdefault(each, _cells(reader, *each)))
            )
    return Table.of({**columns, "stderr": NUMBER, **_INTERVAL[reader]}, rows, title)


def _cells(
    reader: Reader, mean: float, stderr: float | None, low: float, high: float
) -> tuple[str, ...]:
    if reader == "people":
        value, error, *ends = (_rounded(each, stderr) for each in (mean, stderr, low, high))
        return value, error, " to ".join(ends)
    # An interval has no end only after a single run of a user's function.
    ends = [repr(end) if isfinite(end) else "null" * (reader == "json") for end in (low, high)]
    error = "" if stderr is None else repr(stderr)
    return repr(mean), error, *([" ".join(ends)] if reader == "json" else ends)


def _rounded(value: float | None, stderr: float | None) -> str:
    if value is None:
        return ""
    return to_error(value, stderr) if stderr else f"{value:.15g}"
