"""The options that settle how a graph file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer

from irnet.cli.options import AllValues, Group
from irnet.errors import InputError
from irnet.io.formats import READ_FORMATS
from irnet.results.report import Report, Table
from irnet.results.result import Result
lazy from irnet.io.network import format_used_columns


@dataclass(frozen=True, repr=False)
class ResultWithColumns(Result):
    """A result about a graph, which also reports the columns that the graph was read from."""

    result: Result
    used_columns: Mapping[str, str]

    def report(self) -> Report:
        report = self.result.report()
        if not self.used_columns:
            return report
        field = ("columns", format_used_columns(self.used_columns))
        return replace(report, facts=[*report.facts, field])

    def record(self) -> dict[str, Any]:
        return {**self.result.record(), "columns": dict(self.used_columns)}

    def data_table(self) -> Table:
        return self.result.data_table()


def _reading(
    values: AllValues,
    input_format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"Graph file: one of {', '.join(READ_FORMATS)}."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Graph file: its encoding; utf-8 by default.")
    ] = None,
    separator: Annotated[
        str | None, typer.Option(metavar="S", help="Edge list: one character, tab, space or arrow.")
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Edge list: whether a header comes first."),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="By name or from 1. Edge list: the two columns of nodes. "
            "Expression table: the columns of values, such as S1:S24.",
        ),
    ] = None,
    comments: Annotated[
        str | None,
        typer.Option(metavar="MARKS", help="Edge list: what starts a comment (#%), or none."),
    ] = None,
    skip_lines: Annotated[
        int | None, typer.Option(metavar="K", help="Edge list: skip the first K lines.")
    ] = None,
) -> dict[str, Any]:
    given = {
        "format": input_format,
        "encoding": encoding,
        "separator": separator,
        "header": header,
        "columns": columns,
        "comments": comments,
        "skip_lines": skip_lines,
        # A model has no use for weights, and a weight of 0 must not take an edge from its graph.
        "weights": False if any(map(values.get, ("file", "subjects", "start"))) else None,
    }
    return {name: value for name, value in given.items() if value is not None}


def _weighted_reading(
    reading: Annotated[dict[str, Any], Group(_reading)],
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The weights' column, by name or from 1, or attribute."
        ),
    ] = None,
    no_weights: Annotated[
        bool, typer.Option("--no-weights", help="Count every listed edge alike.")
    ] = False,
) -> dict[str, Any]:
    if no_weights and weights is not None:
        raise InputError("give --weights or --no-weights, not both")
    others = {name: value for name, value in reading.items() if name != "weights"}
    return others if weights is None and not no_weights else {**others, "weights": weights or False}


Reading = Annotated[dict[str, Any], Group(_reading)]
"""Keyword arguments for `irnet.io.reading.read_network`, under which it reads no weights."""
WeightedReading = Annotated[dict[str, Any], Group(_weighted_reading)]
"""The same for a command that uses weights."""
