"""Find the header of an edge list, and the row in which its edges begin.

A row whose names recur further down is an edge, and text above numbers is a header. Where the
structure leaves both open, the usual column names decide, or else the file is rejected.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import notify, setting
from irnet.io.table import MISSING_VALUES, SAMPLE_ROW_COUNT, SPACE, Table, is_number

Pair = tuple[int, int]

MAX_SEARCHED_COLUMNS = 200

_MAX_TITLE_ROWS = 30
# Only words can say which way an edge runs, or tell a header from an edge between other words.
_NODE = "(node|vertex|id|name|label|user|gene|protein|actor|author|person)*"
_SOURCE = f"{_NODE}(source|src|from|start|origin|tail|child|sender|ego){_NODE}"
_TARGET = (
    f"{_NODE}(target|tgt|trg|dst|dest|destination|to|end|head|parent|receiver|recipient|alter)"
    + _NODE
)
NODE_STEM = f"(?=.){_NODE}"


class _RowKind(Enum):
    TITLE = "a title"
    HEADER = "a header"
    EDGE = "an edge"
    HEADER_OR_EDGE = "a header or an edge"
    COUNTS_OR_EDGE = "the counts of nodes and edges or an edge"


def split_edge_header(table: Table, header: bool | None, requested: Collection[str]) -> Table:
    """Return the rows of edges, with the column names if there are any.

    Parameters
    ----------
    table
        The parsed file.
    header
        Whether it has a header, or None to infer that.
    requested
        Column names that the user gave, which therefore identify the header.

    Raises
    ------
    InputError
        If the first row may be a header or an edge.
    """
    commented = _get_commented_header(table, requested)
    if header is False or (commented and not header and not _has_usual_names(table, 0)):
        return replace(table, column_names=commented)

    top = range(min(len(table), _MAX_TITLE_ROWS))
    index = next((i for i in top if requested and _contains(table.get_row(i), requested)), None)
    if index is None:
        index = next((i for i in top if _has_usual_names(table, i)), None)
        if index:
            others = table.select_rows(np.r_[0, index + 1 : len(table)])
            index = None if _classify_first_row(others) is _RowKind.EDGE else index
    is_certain, kind = index is not None, _RowKind.HEADER
    if index is None:
        kinds = ((i, _classify_first_row(table.select_rows(slice(i, None)))) for i in top)
        default = (0, _RowKind.HEADER_OR_EDGE)
        index, kind = next((pair for pair in kinds if pair[1] is not _RowKind.TITLE), default)
    if header and (kind is not _RowKind.EDGE or index == 0):  # Else a "title" was the header.
        kind = _RowKind.HEADER

    if kind not in (_RowKind.HEADER, _RowKind.EDGE):
        hint = f"give {setting('header', True)} or {setting('header', False)}"
        if index > 0:
            hint += f" with {setting('skip_lines', int(table.line_numbers[index]) - 1)}"
        raise table.make_error(index, f"may be {kind.value}; {hint}")
    start = index + (kind is _RowKind.HEADER)
    if start == len(table):
        cause = f"is a header with no edges below it (or {setting('header', False)})"
        raise table.make_error(-1, cause)
    if start > (is_certain or bool(header)):
        line_number = table.line_numbers[start]
        notify(f"the edges start on line {line_number}; what is above is read as a title or header")
    if kind is _RowKind.EDGE:
        return table.select_rows(slice(start, None))
    body = table.split_header(index, has_row_names=_has_row_names(table, index))
    return body if header else _drop_repeated_headers(body)


def find_declared_endpoints(names: Sequence[str], stem: str = ".*") -> Pair | None:
    """Return the columns named like source and target, or as a pair with a `stem`: Var1, Var2.

    >>> find_declared_endpoints(["Id", "Target", "Source"])
    (2, 1)
    """
    words = [re.sub(r"[\W_]", "", name.lower()) for name in names[:MAX_SEARCHED_COLUMNS]]
    sources = [index for index, word in enumerate(words) if re.fullmatch(_SOURCE, word)]
    targets = [index for index, word in enumerate(words) if re.fullmatch(_TARGET, word)]
    if sources and targets:
        return sources[0], targets[0]
    for first, second in combinations(range(len(words)), 2):
        prefix, suffixes = words[first][:-1], words[first][-1:] + words[second][-1:]
        if words[second][:-1] == prefix and suffixes in ("01", "12", "ab", "ij", "uv"):
            # A third name with the same stem makes them a series, such as samples.
            is_series = prefix and sum(word[:-1] == prefix for word in words) > 2
            if not is_series and re.fullmatch(stem, prefix):
                return first, second
    return None


def is_parent_name(name: str) -> bool:
    """Return whether a column's name says that it contains parents."""
    return re.search(r"(?<![a-z])parent(?!al)|Parent|PARENT", name) is not None


def _get_commented_header(table: Table, requested: Collection[str]) -> list[str]:
    """Return the column names in a comment just above the rows, such as ``# From To``."""
    line_number = table.line_numbers[0] - 1
    if line_number not in table.comment_line_numbers:
        return []
    line = table.source.get_line(line_number).strip()
    names = table.source.split_line(line.lstrip(line[0]))
    is_header = _contains(names, requested) if requested else find_declared_endpoints(names)
    return names if is_header and len(names) == table.widths[:SAMPLE_ROW_COUNT].max() else []


def _contains(row: Sequence[str], names: Collection[str]) -> bool:
    return {*map(str.casefold, names)} <= {*map(str.casefold, row)}


def _has_usual_names(table: Table, index: int) -> bool:
    """Return whether a row is like ``source,target``, and the nodes below are not named so."""
    row = table.get_row(index)
    endpoints = find_declared_endpoints(row, f"v|{NODE_STEM}")
    if endpoints is None:
        names = [name for name in row if re.fullmatch(r"(?i)parent[\W_]?id|parent", name)]
        if not names or len(row) < 2:
            return False
    else:
        names = [row[column] for column in endpoints]
    rows = table.select_rows(slice(index, None))
    stems = {name[:-1].rstrip("0123456789") for name in _get_names_below(rows).to_pylist()}
    return not (names[0][:-1] == names[-1][:-1] in stems or _recurs(rows, names))


def _classify_first_row(table: Table) -> _RowKind:
    row, below = table.get_row(0)[:MAX_SEARCHED_COLUMNS], table.select_rows(slice(1, None))
    words = [cell for cell in row if not is_number(cell)]
    names = _get_names_below(table).to_pylist()
    if not names:
        return _RowKind.EDGE
    is_phrase = (
        table.source.delimiter == SPACE
        and len(row) > np.median(below.widths[:SAMPLE_ROW_COUNT])
        and row[0] in words
        and any(cell in words for cell in row[2:])
    )
    if len(row) == 1 or is_phrase:
        return _RowKind.EDGE if _recurs(table, words or row) else _RowKind.TITLE
    if not row[0] and len(row) > 2 and below.columns[0].is_unique:  # pandas' index has no name.
        return _RowKind.HEADER
    if row[-1] == str(len(below)) and len(below) > 2:
        node_count = len(pa.concat_arrays(below.cells[:2]).unique())
        if {*row[:-1]} == {str(node_count)}:
            return _RowKind.COUNTS_OR_EDGE

    is_numeric = [column.numeric_fraction == 1 for column in below.columns[: len(row)]]
    patterns = {re.sub(r"\d+", "0", name) for name in names}  # n7 and n12 have one pattern.
    if (
        (any(is_numeric) and is_numeric == list(map(is_number, row)))
        or all(re.sub(r"\d+", "0", name) in patterns or is_number(name) for name in row[:2])
        or _recurs(table, words if all(is_numeric[:2]) else row[:2] + words)
    ):
        is_declared = find_declared_endpoints(row, stem="(?!)")
        return _RowKind.HEADER_OR_EDGE if is_declared else _RowKind.EDGE
    is_text = words == row and MISSING_VALUES.isdisjoint(filter(None, words))
    return _RowKind.HEADER if is_text and any(is_numeric) else _RowKind.HEADER_OR_EDGE


def _get_names_below(table: Table, stop: int | None = SAMPLE_ROW_COUNT) -> pa.Array:
    """Return the cells of the first two columns below the first row, except in its copies."""
    columns = table.cells[:2]
    is_copy = np.all([pc.equal(column[1:stop], column[0]) for column in columns], axis=0)
    return pa.concat_arrays([column[1:stop].filter(~is_copy) for column in columns])


def _recurs(table: Table, words: Sequence[str]) -> bool:
    """Return whether any of `words` is a node below the first row."""
    values = pa.array(filter(None, words), table.cells[0].type)
    matches = (pc.is_in(_get_names_below(table, stop), values) for stop in (SAMPLE_ROW_COUNT, None))
    return any(pc.any(mask).as_py() for mask in matches)


def _has_row_names(table: Table, index: int) -> bool:
    """R's ``write.table`` starts each row with its number, quoted, and has no name for those."""
    body = table.select_rows(slice(index + 1, None))
    if table.widths[index] != body.widths.min() - 1:
        return False
    first, second = body.columns[:2]
    if not first.is_unique or first.numeric_fraction < 1:
        return False
    is_quoted = table.source.get_line(body.line_numbers[0]).startswith('"')
    return is_quoted or second.numeric_fraction < 1


def _drop_repeated_headers(table: Table) -> Table:
    """Concatenated files repeat their header."""
    pairs = zip(table.cells[:2], table.column_names, strict=False)
    is_copy = np.all([pc.equal(column, name) for column, name in pairs], axis=0)
    if is_copy.all():
        cause = f"repeats the header; if it is an edge, give {setting('header', False)}"
        raise table.make_error(0, cause)
    return table.select_rows(~is_copy) if is_copy.any() else table
