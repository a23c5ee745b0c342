"""CSV, TSV and JSON, written batch by batch so that large tables stream."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TextIO

from irnet.results.report import Kind, Table
from irnet.support.numbers import exact_text

# What a spreadsheet would run as a formula, or turn into a number or a date and so respell.
_RESPELLED = re.compile(
    r"""[=+\-@'\t\r] | \s+[=+\-@] | (true|false)$
    | (?!(0|[1-9]\d{0,10})$) \s* [(.$€£]? \d [\d\s.,:/%()eE+-]* $
    | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* [\s/-]? \d+ $
    | \d+ [\s/-]? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|am$|pm$)""",
    re.VERBOSE | re.IGNORECASE,
)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(table: Table, stream: TextIO, separator: str = ",") -> None:
    """Write one table. Text that a spreadsheet would respell or run gets a leading apostrophe."""
    stream.write(separator.join(_csv_column(Kind.TEXT, list(table.columns))) + "\n")
    for batch in table.batches():
        columns = map(_csv_column, table.columns.values(), batch, strict=True)
        # Only text can need quotes, and skipping the rest is several times faster than `csv`.
        stream.write("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n")


def write_json(record: Mapping[str, Any], stream: TextIO) -> None:
    """Write one object, with a `Table` as a list of objects, one to a line."""
    separator = "{"
    for key, value in record.items():
        stream.write(f"{separator}\n  {json.dumps(key)}: ")
        if isinstance(value, Table):
            _write_json_rows(value, stream)
        else:
            stream.write(json.dumps(value, default=_plain, ensure_ascii=False, allow_nan=False))
        separator = ","
    stream.write("\n}\n")


def _csv_column(kind: Kind, cells: Sequence[str]) -> Iterable[str]:
    if kind not in (Kind.TEXT, Kind.FORMULA):
        return cells
    spelling = {}
    for cell in set(cells):
        text = f"'{cell}" if kind is Kind.TEXT and _RESPELLED.match(cell) else cell
        spelling[cell] = '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
    return map(spelling.__getitem__, cells)


_JSON_CELL: dict[Kind, Callable[[str], str]] = {
    Kind.NUMBER: lambda cell: cell or "null",
    Kind.INTEGERS: lambda cell: f"[{cell.replace(' ', ', ')}]",
    Kind.FRACTION: '"{}"'.format,
}


def _write_json_rows(table: Table, stream: TextIO) -> None:
    fields = (json.dumps(name).replace("%", "%%") + ": %s" for name in table.columns)
    template = "\n    {" + ", ".join(fields) + "}"
    encoders = [
        _JSON_CELL.get(kind, json.encoder.encode_basestring) for kind in table.columns.values()
    ]
    stream.write("[")
    for index, batch in enumerate(table.batches()):
        rows = zip(*map(map, encoders, batch, strict=True), strict=True)
        stream.write("," * bool(index) + ",".join(map(template.__mod__, rows)))
    stream.write("\n  ]")


def _plain(value: Any) -> Any:
    """Return what JSON holds for a value that it does not know."""
    if isinstance(value, Fraction):
        return exact_text(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)
