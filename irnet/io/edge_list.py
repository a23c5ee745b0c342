"""Interpret a parsed table as an edge list, and reject names that cannot be what was meant."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import InputError, notify, option, setting
from irnet.io.endpoints import choose_endpoints
from irnet.io.header import Pair, is_parent_name, split_edge_header
from irnet.io.network import Edges, Listing
from irnet.io.parents import Reference, normalize_ids
from irnet.io.table import NUMBER_PATTERN, SPACE, Column, Table, is_in, match_cells
from irnet.io.weights import (
    choose_weight_column,
    expand_dictionaries,
    list_unused_columns,
    read_weights,
)

_MIN_NUMERIC_NAME_COUNT = 5
# Integers as a spreadsheet rewrites them: 12.0, 1.2E+01 and 1,200.
_FORMATTED_INTEGER = r"^(\d{1,30}(\.0{1,30}|(\.\d{1,30})?[eE]\+\d\d)|\d{1,3}([,\xa0 ]\d{3}){1,9})$"
_ROUNDED_ID = r"^\d\.\d+[eE]\+(1[1-9]|2\d)$"
_SPREADSHEET_ERROR = r"^#(N/A|(DIV/0|REF|VALUE|NUM|NULL|SPILL)!|NAME\?)"
_ERROR_AS_NAME = "has a spreadsheet's error in place of a name; correct the cell"
_TRAILING_COMMENT = r"\s+#(\s.*)?$"


def read_edge_list(
    table: Table,
    *,
    header: bool | None = None,
    columns: Sequence[str] = (),
    weights: bool | str | int = True,
    extra_columns: Sequence[str | int] = (),
    group_column: str | int | None = None,
    comments: str | None = None,
) -> Listing:
    """List the edges of a table. Nodes are numbered in order of first appearance.

    Parameters
    ----------
    table
        The parsed file.
    header, columns, weights, extra_columns, group_column, comments
        As for `irnet.io.reading.read_listing`.

    Returns
    -------
    Listing
        With the line number of each edge, and the columns that were used.

    Raises
    ------
    InputError
        If the table is damaged, or has two readings that give different graphs.

    Examples
    --------
    >>> from irnet.io.delimited import parse_table
    >>> table = parse_table("thread,reply_to,post\\nt,,a\\nt,a,b\\nt,b,c\\nt,b,d")
    >>> read_edge_list(table, header=True).used_columns
    {'source': 'post', 'target': 'reply_to'}
    """
    _reject_unsplit_rows(table)
    extra_columns = [*extra_columns, *([] if group_column is None else [group_column])]
    chosen_weights = [] if isinstance(weights, bool) else [weights]
    requested = {str(name).strip() for name in (*columns, *extra_columns, *chosen_weights)}
    table = _strip_trailing_comments(expand_dictionaries(table), comments)
    table = split_edge_header(table, header, {name for name in requested if not name.isdecimal()})

    group = None if group_column is None else table.find_column(group_column)
    if columns:
        endpoints = _find_requested_endpoints(table, columns)
    else:
        excluded = [table.find_column(name).index for name in chosen_weights]
        endpoints = choose_endpoints(table, excluded + ([group.index] if group else []), group)
    table, root_names = _split_roots(table, endpoints, group)
    names, edges = _encode_nodes(table, endpoints)
    _check_names(table, endpoints, names, edges, is_requested=bool(columns))
    if comments is None:
        _reject_commented_edges(table, endpoints, names, edges)
    if not columns:
        _reject_stray_fields(table, endpoints, names)

    labels, edges = _label_bipartite_sides(table, names.to_pylist(), edges)
    if len(root_names):
        labels += root_names.filter(~is_in(root_names, names)).to_pylist()
    source, target = (table.columns[index].label for index in endpoints)
    listing = Listing(
        labels,
        edges,
        line_numbers=table.line_numbers,
        columns={name: table.find_column(name) for name in extra_columns},
        used_columns={"source": source, "target": target},
    )
    return _add_weights(listing, table, endpoints, weights)


def _reject_unsplit_rows(table: Table) -> None:
    has_arrow = "->" in table.source.get_line(table.line_numbers[-1])
    hint = f"give {setting('separator', 'arrow')}" if has_arrow else f"see {option('separator')}"
    if table.widths.max() == 1:
        raise table.make_error(-1, f"has one field, as every line does; {hint}")
    if has_arrow and re.match(r"[(\[][^)\]]*$", table.get_row(-1)[0]):
        raise table.make_error(-1, f"is split inside brackets; {hint}")


def _strip_trailing_comments(table: Table, comments: str | None) -> Table:
    """Remove ``# text`` after a row's last value: by default, only after a number."""
    source = table.source
    is_enabled = "#" in (comments or "#") and source.delimiter != SPACE
    if not is_enabled or "#" not in source.text or not re.search(r"[ \t]#\s", source.text + "\n"):
        return table
    pattern = ("^(.*?)" if comments else r"^(-?[\d.]+)") + _TRAILING_COMMENT
    is_unquoted = ~match_cells(source.lines.take(table.line_numbers - 1), '"')
    cells = [
        pc.if_else(is_unquoted, pc.replace_substring_regex(column, pattern, r"\1"), column)
        for column in table.cells
    ]
    return replace(table, cells=cells)


def _find_requested_endpoints(table: Table, columns: Sequence[str]) -> Pair:
    indices = [table.find_column(name).index for name in columns]
    if len(indices) != 2 or indices[0] == indices[1]:
        raise InputError(f"{option('columns')} takes two columns, not {','.join(columns)!r}")
    return indices[0], indices[1]


def _split_roots(table: Table, endpoints: Pair, group: Column | None) -> tuple[Table, pa.Array]:
    """Return the rows that are edges, and the names of the nodes whose row marks a root."""
    first, second = (table.columns[index] for index in endpoints)
    for reference in (Reference(first, second, group), Reference(second, first, group)):
        if (is_root := reference.is_root).any():
            break
    else:
        return table, first.cells[:0]
    marker = reference.parent.cells[int(is_root.argmax())].as_py()
    # This is the layout that `write_graph` gives, in which any text is a name.
    if marker and [*table.column_names[:2]] in ([], ["source", "target"]):
        notify(f"{marker!r} is read as a node; if it marks a root, name its column 'parent'")
        return table, first.cells[:0]
    if is_root.all():
        raise table.make_error(0, "has no parent, nor has any other line")
    if marker and not is_parent_name(reference.parent.name):
        notify(f"{marker!r} in {reference.parent} is read as the mark of a root, and not as a node")
    return table.select_rows(~is_root), reference.ids[0].filter(is_root).unique()


def _encode_nodes(table: Table, endpoints: Pair) -> tuple[pa.Array, Edges]:
    """Return the distinct names in order of first appearance, and the edges between them."""
    cells = pa.concat_arrays(normalize_ids(*(table.columns[index] for index in endpoints)))
    row_major = np.arange(len(cells), dtype=np.uint32).reshape(2, -1).T.ravel()
    encoded = cells.take(row_major).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy().reshape(-1, 2)


def _make_name_error(
    table: Table, names: pa.Array, edges: Edges, name: str, cause: str
) -> InputError:
    """Return an error that quotes the first row with the node `name`."""
    has_name = (edges == pc.index(names, name).as_py()).any(axis=1)
    return table.make_error(int(has_name.argmax()), cause)


def _check_names(
    table: Table, endpoints: Pair, names: pa.Array, edges: Edges, *, is_requested: bool
) -> None:
    """Reject the first damaged name. Columns that the user requested get fewer checks."""
    # Most large files have integers for names, and those need no check.
    words = names.filter(pc.invert(pc.ascii_is_decimal(names)))
    split_hint = f"give {option('separator')} or {option('columns')}"
    keep_hint = f"give {setting('columns', f'{endpoints[0] + 1},{endpoints[1] + 1}')}"
    causes = {
        "^$": f"lacks a name; if it is a title, give {option('skip_lines')}, or else {split_hint}",
        r"\n": "opens a quote that does not close on that line",
        _SPREADSHEET_ERROR + "$": _ERROR_AS_NAME,
    }
    if not is_requested:
        causes[_ROUNDED_ID] = (
            f"has an id that was rounded to a float; save it as text, or {keep_hint}"
        )
        causes['^"[^"]*$'] = f"has a blank before a quoted name; remove it, or {keep_hint}"
    if not is_requested and '"' not in table.source.text:
        causes[r"^[(\[{][^)\]}]*$"] = f"is split inside brackets; quote such names, or {split_hint}"
        causes[r"^->$"] = f"has an arrow for a name; give {setting('separator', 'arrow')}"
        causes[r"^[-<>=]+$|^\d+:$"] = f"has a mark for a name; {split_hint}"
    for name in words.filter(match_cells(words, "|".join(causes)))[:1].to_pylist():
        cause = next(cause for pattern, cause in causes.items() if re.search(pattern, name))
        raise _make_name_error(table, names, edges, name, cause)
    if is_requested:
        return
    for variant, name in _find_variant_spellings(names, words):
        cause = f"has {variant!a} beside {name!a}; spell them alike, or {keep_hint}"
        raise _make_name_error(table, names, edges, variant, cause)
    words = words.filter(~match_cells(words, NUMBER_PATTERN))
    if len(words) == 1 and len(names) > _MIN_NUMERIC_NAME_COUNT:
        # A missing value or a row of totals would look like this.
        notify(f"{words[0].as_py()!r} is read as a node, though every other name is a number")


def _find_variant_spellings(names: pa.Array, words: pa.Array) -> list[tuple[str, str]]:
    """Find 2.0 or 2E+00 beside 2, and names that differ only in their Unicode form."""
    variants = {
        normal_form: name
        for name in words.filter(pc.invert(pc.string_is_ascii(words))).to_pylist()
        if (normal_form := unicodedata.normalize("NFC", name).replace("\xa0", " ")) != name
    }
    for name in words.filter(match_cells(words, _FORMATTED_INTEGER)).to_pylist():
        variants[str(Fraction(re.sub(r"[,\xa0 ]", "", name)))] = name
    normalized = pa.array(list(variants), names.type)
    return [(variants[name], name) for name in names.filter(is_in(names, normalized)).to_pylist()]


def _reject_commented_edges(table: Table, endpoints: Pair, names: pa.Array, edges: Edges) -> None:
    """Reject a default comment that may be data, such as ``#metoo,Ann`` where Ann is a node."""
    source = table.source
    if "#" in source.text and source.delimiter != SPACE:
        for name in names.filter(match_cells(names, _TRAILING_COMMENT)).to_pylist():
            if f'"{name.replace('"', '""')}"' not in source.text:
                cause = f"may end in a comment or in a name; {_format_comment_hint('#')}"
                raise _make_name_error(table, names, edges, name, cause)
            break

    # After free text in the first column, even "# 1" may be data. A name has a letter first.
    pattern = r"\s*[#%!][^\W\d]" if 0 in endpoints else r"\s*[#%!]"
    lines = {number: source.get_line(number) for number in table.comment_line_numbers.tolist()}
    lines = {number: line for number, line in lines.items() if re.match(pattern, line)}
    nodes = {*names.to_pylist()} if lines else set()
    has_hashtags = any(name[0] in "#%" for name in nodes)
    for line_number, line in lines.items():
        row = source.split_line(line)
        if re.match(_SPREADSHEET_ERROR, row[0]):
            raise source.make_error(line_number, f"{_ERROR_AS_NAME}, or {setting('comments', '#')}")
        if 0 in endpoints:
            # An edge that was commented out starts with a node.
            has_node = len(row) > max(endpoints) and row[max(endpoints)] in nodes
            is_edge = has_node and len(row) >= table.widths.min() and row[0][1:] not in nodes
            is_edge &= source.delimiter != SPACE or len(row) <= table.widths.max()
        else:
            cells = [row[index] for index in endpoints if index < len(row)]
            is_below_header = line_number > table.line_numbers[0] - 2
            is_edge = len(cells) == 2 and (is_below_header or not nodes.isdisjoint(cells))
            is_edge &= cells != [table.columns[index].name for index in endpoints]
        if is_edge or (len(row) > 1 and has_hashtags):
            cause = f"may be a comment or an edge; {_format_comment_hint(row[0][0])}"
            raise source.make_error(line_number, cause)


def _format_comment_hint(prefix: str) -> str:
    return f"give {setting('comments', prefix)} or {setting('comments', 'none')}"


def _reject_stray_fields(table: Table, endpoints: Pair, names: pa.Array) -> None:
    """Reject an unnamed field that may be another neighbour, or the remainder of a name."""
    expected_width = max(len(table.column_names), max(endpoints) + 1)
    if table.widths.max() <= expected_width:
        return
    column, is_ragged = table.columns[expected_width], table.widths.min() <= expected_width
    if not is_ragged and (table.source.delimiter != SPACE or column.numeric_fraction == 1):
        return
    is_stray = np.asarray(pc.ascii_is_decimal(column.cells)) & is_ragged
    if not pc.all(pc.ascii_is_decimal(names)).as_py():
        is_stray |= column.is_text
    if is_stray.any():
        columns = setting("columns", f"{endpoints[0] + 1},{endpoints[1] + 1}")
        hint = f"quote a name that holds the separator, or give {columns}"
        raise table.make_error(
            int(is_stray.argmax()), f"may have more than one edge or name; {hint}"
        )


def _label_bipartite_sides(table: Table, names: list[str], edges: Edges) -> tuple[list[str], Edges]:
    """Distinguish the sides of a bipartite file of KONECT, each of which is numbered from 1."""
    if table.source.get_line(1).split()[:2] != ["%", "bip"]:
        return names, edges
    nodes, indices = np.unique(edges + np.array([0, len(names)]), return_inverse=True)
    labels = [f"{side}-{name}" for side in ("left", "right") for name in names]
    return [labels[node] for node in nodes], indices.reshape(-1, 2)


def _add_weights(
    listing: Listing, table: Table, endpoints: Pair, weights: bool | str | int
) -> Listing:
    """Add the weights that the user chose, or that are found among the unused columns."""
    used = {*endpoints, *(column.index for column in listing.columns.values())}
    unused = list_unused_columns(table, used)
    if not isinstance(weights, bool):
        column: Column | None = table.find_column(weights)
    else:
        column = choose_weight_column(unused, max(endpoints)) if weights else None
    if column is None:
        unread = "other columns" if weights else "weights or other columns"
        return replace(listing, unread=unread if unused else "")
    return replace(
        listing,
        weights=read_weights(column),
        weight_source=str(column),
        unread="other columns" if len(unused) > 1 else "",
        used_columns={**listing.used_columns, "weight": column.label},
    )
