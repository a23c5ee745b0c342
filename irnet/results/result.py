"""What every result can do: print, display in a notebook, go to pandas, and be saved."""

import io
from abc import ABC, abstractmethod
from os import PathLike
from typing import Any, TextIO

lazy import pandas as pd

from irnet.errors import InputError, option, unknown_name
from irnet.io.formats import ATTRIBUTE_FORMATS, get_suffix
from irnet.results import csv_json, documents, frames
from irnet.results.report import Kind, Report, Table
from irnet.support.atomic import whole_stream
from irnet.version import __version__
lazy from irnet.io.network import Network
lazy from irnet.io.writing import write_graph

FORMATS = ("table", "csv", "tsv", "json", "markdown", "latex")
PREVIEW_ROWS = 40

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys(["", "txt", "log", "out"], "table"),
    **{name: name for name in (*FORMATS, *ATTRIBUTE_FORMATS)},
    **{"md": "markdown", "tex": "latex"},
}


def choose_format(
    name: str | None, path: str | PathLike[str] | None = None, formats: tuple[str, ...] = FORMATS
) -> str:
    """Return the one of `formats` that is named, or else the one that the file's suffix implies."""
    if name is not None:
        if name.lower() not in formats:
            raise unknown_name("format", name, formats)
        return name.lower()
    suffix = get_suffix(path or "")
    if (format := _FORMAT_OF_SUFFIX.get(suffix, "")) not in formats:
        raise InputError(
            f"this result cannot be written as .{suffix}; choose another suffix, or give "
            f"{option('format')} (one of {', '.join(formats)})"
        )
    return format


class Result(ABC):
    """The base of every result. A subclass is a frozen dataclass with ``repr=False``."""

    @abstractmethod
    def report(self) -> Report:
        """Return the result as people read it."""

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """Return the JSON fields. Fractions become text, and a top-level `Table` streams."""

    def data_table(self) -> Table:
        """Return the one table that CSV holds: the report's first, or else its facts."""
        report = self.report()
        if report.tables:
            return report.tables[0]
        labels, values = zip(*report.facts, strict=True)
        return Table.of(dict.fromkeys(labels, Kind.TEXT), [values])

    def to_pandas(self) -> pd.DataFrame:
        """Return the table that CSV holds. pandas must be installed.

        Returns
        -------
        pandas.DataFrame
            Counts are integers, estimates are floats, and exact values are Fractions.

        Examples
        --------
        >>> import irnet
        >>> irnet.ensemble(4).to_pandas()["probability"].tolist()
        [Fraction(2, 3), Fraction(1, 3)]
        """
        return frames.data_frame(self.data_table())

    def to_network(self) -> Network:
        """Return the network that the result is about, with its findings as node attributes."""
        raise InputError(f"this result holds no network; choose from {', '.join(FORMATS)}")

    def write(self, stream: TextIO, format: str = "table", *, rows: int | None = None) -> None:
        """Write to an open text stream. `rows` cuts a table for people to its head."""
        format = choose_format(format)
        if format == "json":
            csv_json.write_json({"version": __version__, **self.record()}, stream)
        elif format in ("csv", "tsv"):
            csv_json.write_csv(self.data_table(), stream, "," if format == "csv" else "\t")
        else:
            documents.write(self.report(), stream, format, rows)

    def render(self, format: str = "table", *, rows: int | None = None) -> str:
        """Return the result as text in one of `FORMATS`."""
        stream = io.StringIO()
        self.write(stream, format, rows=rows)
        return stream.getvalue()

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path
            The file. A name that ends in ``.gz`` is gzipped.
        format
            One of `FORMATS`; or GraphML, GML or GEXF for a result that holds a network. By
            default the suffix decides.

        Examples
        --------
        >>> import irnet
        >>> irnet.ensemble(4).save(getfixture("tmp_path") / "classes.tsv")
        """
        format = choose_format(format, path, FORMATS + ATTRIBUTE_FORMATS)
        if format in ATTRIBUTE_FORMATS:
            write_graph(self.to_network(), path, format)
        else:
            with whole_stream(path) as raw, io.TextIOWrapper(raw, "utf-8", newline="") as stream:
                self.write(stream, format)

    def __repr__(self) -> str:
        return self.render(rows=PREVIEW_ROWS).rstrip("\n")

    def _repr_markdown_(self) -> str:
        return documents.for_notebook(self.report(), PREVIEW_ROWS)
