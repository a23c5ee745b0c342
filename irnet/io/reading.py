"""Read a graph from a file or from standard input, in any of `READ_FORMATS`, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

lazy import networkx as nx

from irnet.errors import InputError, option
from irnet.io.converting import with_weights_chosen
from irnet.io.formats import decode_text, detect_format, get_suffix, resolve_format
from irnet.io.graph_parsers import PARSED_FORMATS, parse_graph
from irnet.io.network import Listing, Network
from irnet.support.numbers import whole_number
from irnet.support.resources import require_memory
lazy from irnet.io.adjacency import read_adjacency_matrix
lazy from irnet.io.delimited import parse_table
lazy from irnet.io.edge_list import read_edge_list
lazy from irnet.io.matrix import LabelledMatrix, parse_matrix
lazy from irnet.io.table import Table

_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 24
_MEMORY_PER_BYTE = 12


def read_graph(path: str | PathLike[str], directed: bool = False, **options: Any) -> nx.Graph:
    """Read a graph file as a networkx graph, whose names are the file's own text.

    Parameters
    ----------
    path, directed, options
        As for `irnet.io.reading.read_network`.

    Returns
    -------
    networkx.Graph
        A simple graph, with any weights as the attribute ``weight``; a ``DiGraph`` if directed.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "path.txt"
    >>> _ = path.write_text("1 0\\n2 1\\n")
    >>> list(read_graph(path, directed=True).edges)
    [('1', '0'), ('2', '1')]
    """
    return read_network(path, directed, **options).to_networkx()


def read_network(path: str | PathLike[str], directed: bool = False, **options: Any) -> Network:
    """Read a graph file as arrays, which is much faster than building a networkx graph.

    Parameters
    ----------
    path
        The file, or ``"-"`` for standard input.
    directed
        Keep the direction of the edges, unless the file says that they have none.
    options
        Those of `read_listing`: `weights`, `format`, `encoding`, `separator`, `header`,
        `columns`, `comments` and `skip_lines`.

    Returns
    -------
    Network
        The simple graph. One `Notice` reports what was dropped to make it so.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "agents.csv"
    >>> _ = path.write_text("source;target;calls\\n007;M;0,5\\nM;Miss Moneypenny;8\\n")
    >>> network = read_network(path)
    >>> network.names, network.weights
    (['007', 'M', 'Miss Moneypenny'], array([0.5, 8. ]))
    """
    return read_listing(path, **options).simplified(get_source_name(path), directed=directed)


def read_listing(
    path: str | PathLike[str],
    extra_columns: Sequence[str | int] = (),
    *,
    group_column: str | int | None = None,
    weights: bool | str | int = True,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    columns: str | Sequence[str | int] | None = None,
    comments: str | None = None,
    skip_lines: int = 0,
) -> Listing:
    """Read the edges of a graph file in the order of its lines, loops and repeats included.

    Parameters
    ----------
    path
        The file, or ``"-"`` for standard input.
    extra_columns
        In an edge list: other columns to read, by name or by number from 1.
    group_column
        In an edge list: one more such column, within whose groups the ids need to be unique.
    weights
        The column or attribute of the weights; True to find it, or False to read none.
    format
        One of `READ_FORMATS`. By default the file's first lines decide, and then its suffix.
    encoding
        The encoding of the text.
    separator
        In a table: one character, ``"tab"``, ``"space"`` for any run of blanks, or ``"arrow"``.
    header
        In an edge list: whether a header comes first.
    columns
        In an edge list: the two columns of nodes, by name or by number from 1.
    comments
        In a table: the characters that start a comment (``"#%"``), or ``"none"``.
    skip_lines
        In a table: the number of lines to skip at the top.

    Returns
    -------
    Listing

    Raises
    ------
    InputError
        If the file is broken, or ambiguous in a way that these options must settle.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "replies.csv"
    >>> _ = path.write_text("child,parent,hour\\nb,a,9\\nc,a,7\\n")
    >>> listing = read_listing(path, ["hour"])
    >>> listing.columns["hour"].numbers, listing.line_numbers
    (array([9., 7.]), array([2, 3]))
    """
    with _open_input(path, format, encoding) as (data, detected):
        if detected in PARSED_FORMATS:
            listing = parse_graph(data, detected, weights, encoding)
        else:
            table = _parse_table(
                data, path, detected, encoding, skip_lines, separator=separator, comments=comments
            )
            is_declared = detected == "matrix"
            matrix = None if columns else read_adjacency_matrix(table, is_declared=is_declared)
            if matrix is None:
                names = columns.split(",") if isinstance(columns, str) else columns or ()
                return read_edge_list(
                    table, header=header, columns=[str(name).strip() for name in names],
                    weights=weights, extra_columns=extra_columns, group_column=group_column,
                    comments=comments,
                )  # fmt: skip
            listing = with_weights_chosen(matrix, weights)
        if extra_columns or group_column is not None:
            name = [*extra_columns, group_column][0]
            raise InputError(f"this is no edge list, and so has no column {name!r}")
        return listing


def read_matrix(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    columns: str | int | Sequence[str | int] | None = None,
    drop_columns: str | int | Sequence[str | int] | None = None,
    name_column: str | int | None = None,
    transpose: bool | None = False,
    **options: Any,
) -> LabelledMatrix:
    """Read a table of measurements with a name for each row, such as genes by samples.

    Parameters
    ----------
    path
        The file, or ``"-"`` for standard input.
    header
        Whether a row of column names comes first. By default its cells decide.
    columns, drop_columns
        The columns to use, or to leave out: names, numbers from 1, or ranges such as ``"S1:S24"``.
        By default they are the numeric columns that share one scale.
    name_column
        The column that names the rows, or ``"none"`` to number them from 1.
    transpose
        Whether each row of the file is a sample. None rejects a file that may be either way.
    options
        `format`, `encoding`, `separator`, `comments` and `skip_lines`, as for `read_network`.

    Returns
    -------
    LabelledMatrix
        The names of the `rows` and `columns`, and the `values`, with NaN for those missing.

    Raises
    ------
    InputError
        If the file is malformed, or ambiguous in a way that these parameters must settle.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "levels.csv"
    >>> _ = path.write_text("gene,early,late\\nYA,0.5,NA\\nYB,1,2\\n")
    >>> read_matrix(path).values.tolist()
    [[0.5, nan], [1.0, 2.0]]
    """
    if not isinstance(options.pop("weights", False), bool):
        raise InputError(f"{option('weights')} does not apply to a table of measurements")
    with open_table(path, **options) as table:
        return parse_matrix(
            table,
            header=header,
            columns=columns,
            drop_columns=drop_columns,
            name_column=name_column,
            transpose=transpose,
        )


def get_source_name(path: str | PathLike[str]) -> str:
    """Return what a message calls the file."""
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_table(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    **options: Any,
) -> Iterator[Table]:
    """Yield a file parsed as a table, and name the file in any `InputError` of the block.

    Parameters
    ----------
    path, format, encoding
        As for `read_listing`.
    options
        `separator`, `comments` and `skip_lines`, as for `read_listing`.
    """
    with _open_input(path, format, encoding) as (data, detected):
        if detected in PARSED_FORMATS:
            raise InputError(f"this is a graph in {detected}, and not a table")
        yield _parse_table(data, path, detected, encoding, **options)


@contextmanager
def _open_input(
    path: str | PathLike[str], format: str | None, encoding: str
) -> Iterator[tuple[bytes, str]]:
    """Yield a file's bytes and format, and name the file in any `InputError` of the block."""
    format = format and resolve_format(format)
    try:
        data = _read_bytes(path)
        yield data, format or detect_format(data, path, encoding)
    except InputError as error:
        raise type(error)(f"{get_source_name(path)}: {error}") from None


def _parse_table(
    data: bytes,
    path: str | PathLike[str],
    format: str,
    encoding: str,
    skip_lines: int = 0,
    **options: Any,
) -> Table:
    return parse_table(
        decode_text(data, encoding),
        format=get_suffix(path) if format == "matrix" else format,
        skip_lines=whole_number(skip_lines, option("skip_lines")),
        **options,
    )


def _read_bytes(path: str | PathLike[str]) -> bytes:
    try:
        if str(path) == "-":
            data = _read_within_memory(sys.stdin.buffer)
        else:
            with Path(path).expanduser().open("rb") as stream:
                data = _read_within_memory(stream)
        if data.startswith(_GZIP_MAGIC):
            return _read_within_memory(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"broken gzip data: {error}") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    return data


def _read_within_memory(stream: Any) -> bytes:
    """Read to the end, but stop as soon as there is more than could be parsed."""
    blocks = [stream.read(_BLOCK_BYTES)]
    while len(blocks[-1]) == _BLOCK_BYTES:
        size = len(blocks) * _BLOCK_BYTES
        require_memory(size * _MEMORY_PER_BYTE, f"reading its first {size // 10**6:,} MB")
        blocks.append(stream.read(_BLOCK_BYTES))
    return b"".join(blocks)
