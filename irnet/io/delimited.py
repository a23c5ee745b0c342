"""Parse delimited text into a `Table`, with Arrow's CSV parser.

The parser sees the text unchanged. Comments, padding and blank lines are recognized among the
parsed rows, so that nothing inside a quoted field is ever mistaken for one of them.
"""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from irnet.errors import InputError, TooLargeError, option, setting
from irnet.io.table import SPACE, Mask, SourceText, Table, is_number, match_cells

MAX_COLUMN_COUNT = 100_000
MAX_ROW_BYTES = 1 << 24

_ARROW = "\x1f"
"""The one character that stands for the delimiter ``->``, since the parser takes no longer one."""
_DELIMITER_OF_NAME = {"space": SPACE, "tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}
_DELIMITER_OF_NAME |= {"arrow": _ARROW, "->": _ARROW}
_DELIMITERS_OF_FORMAT = {"csv": ",;", "tsv": "\t"}
_DELIMITERS = "\t;,|" + SPACE  # Each is likelier than those before it to be part of a name.
_SAMPLE_LINE_COUNT, _SAMPLE_LENGTH = 200, 1 << 20
_MAX_CELLS_PER_BYTE, _MIN_CELL_LIMIT = 8, 10**7
_SENTINEL = "\0"
"""A last row, which is parsed as one only if every quote before it is closed."""
_UNCLOSED_QUOTE = "opens a quote that never closes"


def parse_table(
    text: str,
    *,
    format: str | None = None,
    separator: str | None = None,
    comments: str | None = None,
    skip_lines: int = 0,
) -> Table:
    """Parse delimited text. Any header is still the first row of the result.

    Parameters
    ----------
    text
        Decoded text, with LF line endings.
    format
        ``"csv"`` for commas or semicolons, or ``"tsv"`` for tabs. Otherwise, or if those do not
        split the rows, the delimiter is the one that parses the first rows best.
    separator
        One character, ``"tab"``, ``"space"`` for any run of blanks, or ``"arrow"`` for ``->``.
        It overrides `format`.
    comments
        The characters that start a comment line, or ``"none"``. By default ``#`` and ``%``, and
        ``!`` in a file that starts with it, as those of GEO do.
    skip_lines
        The number of lines to skip at the top.

    Returns
    -------
    Table
        At least one row, without comments, blank rows, or blanks around a cell.

    Raises
    ------
    InputError
        If there are no rows, a quote is not closed, or the delimiter is ambiguous.

    Examples
    --------
    >>> table = parse_table("# levels\\ngene;early\\n007;0,5\\n", format="csv").split_header()
    >>> table.get_row(0), table.find_column("early").numbers, table.line_numbers
    (['007', '0,5'], array([0.5]), array([3]))
    """
    if comments is None:
        comments = "#%!" if text.startswith("!") else "#%"
    prefixes = () if comments == "none" else tuple(mark for mark in comments if mark in text)
    start, first_line_number, preamble = _skip_preamble(text, prefixes, skip_lines)
    sample = text[start : start + _SAMPLE_LENGTH]
    declared = _DELIMITERS_OF_FORMAT.get(format or "", "")
    if separator is None:
        delimiter = _choose_delimiter(sample, prefixes, declared)
    else:
        delimiter = _resolve_separator(separator)
    source = SourceText(text, delimiter)

    body = _unify_delimiter(text[start:], delimiter)
    width = max(map(len, _parse_sample(sample, delimiter, prefixes)), default=1)
    cells, line_numbers, skipped = _parse_rows(body, source, first_line_number, width, prefixes)
    if delimiter == SPACE:
        cells = _remove_gaps(cells, ends_at_comment="#" in prefixes and "#" in body)
    cells = [column.fill_null("") for column in cells]
    if delimiter != SPACE and (
        not body.isascii() or any(b in body for b in {*" \t"} - {delimiter})
    ):
        cells = [_trim_cells(column, has_padded_quotes=' "' in body) for column in cells]
    cells = _remove_terminator(cells, body, delimiter)

    is_comment = _find_comment_rows(cells, line_numbers, source, prefixes)
    comment_line_numbers = np.sort(np.r_[preamble, skipped, line_numbers[is_comment]].astype(int))
    table = Table(cells, _compute_widths(cells), line_numbers, source, comment_line_numbers)
    is_data = (table.widths > 0) & ~is_comment
    if not is_data.any():
        raise InputError("there are no edges or values, only empty cells")
    count = int(is_data.sum())
    table = table.select_rows(slice(count) if is_data[:count].all() else is_data)
    if separator is None and delimiter == "\t" != declared and _has_space_delimited_rows(table):
        return parse_table(text, separator="space", comments=comments, skip_lines=skip_lines)
    return table


def _skip_preamble(
    text: str, prefixes: tuple[str, ...], skip_lines: int
) -> tuple[int, int, list[int]]:
    """Return the offset and the line number of the first row, and the comment lines above it."""
    start, line_number = 0, 1
    comment_line_numbers: list[int] = []
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        if line_number > skip_lines and (line := text[start:end].strip()):
            if not line.startswith(prefixes):
                return start, line_number, comment_line_numbers
            comment_line_numbers.append(line_number)
        start, line_number = end, line_number + 1
    if comment_line_numbers:
        hint = setting("comments", "none")
        raise InputError(f"there are only comments; if names start with # or %, give {hint}")
    raise InputError(f"there is nothing after line {skip_lines}")


def _resolve_separator(name: str) -> str:
    delimiter = _DELIMITER_OF_NAME.get(name.lower(), name)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(
            f"{option('separator')} must be one ASCII character, 'tab', 'space' or 'arrow'; "
            f"got {name!r}"
        )
    return delimiter


def _unify_delimiter(text: str, delimiter: str) -> str:
    if delimiter == SPACE:
        return text.replace("\t", SPACE)
    return text.replace("->", _ARROW) if delimiter == _ARROW else text


def _parse_sample(sample: str, delimiter: str, prefixes: tuple[str, ...]) -> list[list[str]]:
    """Parse the first rows. One that is not valid CSV with this delimiter counts as one field."""
    lines = list(islice(io.StringIO(_unify_delimiter(sample, delimiter)), _SAMPLE_LINE_COUNT))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    while reader.line_num < len(lines):
        is_comment = lines[reader.line_num].lstrip().startswith(prefixes)
        try:
            row = [field.strip() for field in next(reader)]
        except csv.Error:
            row = ['"']
        while row and not row[-1]:
            row.pop()
        if delimiter == SPACE and "#" in prefixes and "#" in row:
            row = row[: row.index("#")]
        if row and not is_comment:
            splits_quotes = any(field.endswith('"') and field.count('"') % 2 for field in row)
            rows.append(['"'] if splits_quotes else row)
    return rows


def _choose_delimiter(sample: str, prefixes: tuple[str, ...], declared: str) -> str:
    """Return the delimiter that splits the rows and leaves no other one in their first fields."""
    for candidates in (declared, _DELIMITERS):
        parses = {mark: _parse_sample(sample, mark, prefixes) for mark in candidates}
        # The first half may be a title.
        tails = {mark: rows[len(rows) // 2 :] for mark, rows in parses.items()}
        splitting = [mark for mark in candidates if _is_majority([len(r) > 1 for r in tails[mark]])]
        if splitting:
            break
    else:
        # The table is damaged, and a delimiter that splits some row gives the best message.
        return next((m for m in candidates if any(len(row) > 1 for row in parses[m])), SPACE)
    if "\t" in splitting and SPACE in splitting:
        return _choose_blank(parses["\t"])
    clean = [m for m in splitting if _is_majority([_is_clean(row, m) for row in tails[m]])]
    best = clean or splitting
    if {*best[:2]} != {",", ";"}:
        return best[0]
    commas, semicolons = (sum(len(row) == 1 for row in parses[mark]) for mark in ",;")
    if commas == semicolons:
        raise InputError(
            "both commas and semicolons split every row; "
            f"give {setting('separator', 'comma')} or {setting('separator', 'semicolon')}"
        )
    return "," if commas < semicolons else ";"


def _is_majority(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) >= len(flags) > 0


def _is_clean(row: Sequence[str], delimiter: str) -> bool:
    """Return whether the fields that may be names contain no other delimiter."""
    if delimiter == SPACE and len(row) > 2:
        has_attributes = row[2].startswith("{") or (row[0] + row[1]).isdecimal()
        fields = row[:2] if has_attributes else [*row[:2], *(f for f in row if not is_number(f))]
    else:
        fields = [field for field in row[:2] if delimiter == SPACE or not is_number(field)]
    others = {*_DELIMITERS} - {delimiter}
    return len(row) > 1 and all(others.isdisjoint(field.rstrip(";")) for field in fields)


def _choose_blank(rows: Sequence[Sequence[str]]) -> str:
    """Return a tab, unless these tab-separated rows show that a space separates fields too."""
    split_rows = [row for row in rows if len(row) > 1]
    # KONECT puts a space between the two node numbers, and tabs between the other fields.
    pairs = [row[0].split() for row in split_rows]
    if all(len(pair) == 2 and "".join(pair).isdecimal() for pair in pairs):
        return SPACE
    has_spaced_fields = any(SPACE in field for row in split_rows for field in row)
    has_unsplit_rows = any(len(row) == 1 for row in islice(rows, 1, None))
    has_gaps = all(len(row) - row.count("") == 2 for row in split_rows) and any(
        "" in row for row in split_rows
    )
    is_aligned = has_gaps and len({*map(len, split_rows)}) > 1
    return SPACE if (has_unsplit_rows or is_aligned) and not has_spaced_fields else "\t"


def _has_space_delimited_rows(table: Table) -> bool:
    """Return whether spaces split rows that tabs did not, and would leave the others unchanged.

    Such a row may come after the sample from which the delimiter was chosen.
    """
    is_split = table.widths > 1
    if not match_cells(table.cells[0][1:].filter(~is_split[1:]), SPACE).any():
        return False
    return not any(
        match_cells(column.filter(is_split & (table.widths > index)), "^$| ").any()
        for index, column in enumerate(table.cells)
    )


def _parse_rows(
    body: str, source: SourceText, first_line_number: int, width: int, prefixes: tuple[str, ...]
) -> tuple[list[pa.Array], NDArray[Any], NDArray[Any]]:
    """Return the columns, the line number of each row, and those of comments that were too wide.

    The parser needs the number of columns, so `width` grows until every row fits.
    """
    data = f"{body}\n{_SENTINEL}\n".encode()
    line_count = data.count(b"\n")
    skipped: list[int] = []
    too_wide: list[int] = []

    def handle_wide_row(row: Any) -> str:
        if row.text.lstrip().startswith(prefixes) and "\n" not in row.text:
            skipped.append(row.number - 1)
            return "skip"
        too_wide.append(row.actual_columns)
        return "error"

    while True:
        _check_size(width, line_count, len(data))
        skipped.clear()
        try:
            parsed = _read_csv(data, source.delimiter, width, handle_wide_row)
            break
        except pa.ArrowInvalid:
            if not too_wide:
                limit = f"{MAX_ROW_BYTES >> 20} MiB"
                raise TooLargeError(f"a row is longer than {limit}, or {_UNCLOSED_QUOTE}") from None
            width = max(too_wide.pop(), min(width * 3 // 2, MAX_COLUMN_COUNT))

    cells = [column.combine_chunks() for column in parsed.columns]
    # A record takes one line, and one more for each line break inside its quotes.
    spans = np.ones(len(parsed) + len(skipped), np.int64)
    is_row = np.ones(len(spans), bool)
    is_row[skipped] = False
    if len(spans) < line_count:
        for column in cells:
            spans[is_row] += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    line_numbers = first_line_number + np.cumsum(spans) - spans
    if cells[0][-1].as_py() != _SENTINEL:
        raise source.make_error(line_numbers[-1], _UNCLOSED_QUOTE)
    return [column[:-1] for column in cells], line_numbers[is_row][:-1], line_numbers[~is_row]


def _read_csv(data: bytes, delimiter: str, width: int, handle_wide_row: Any) -> pa.Table:
    """Return `width` columns of text, with null for a field that is absent, or empty and bare."""
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        # Only the serial reader numbers the rows that it passes to the handler.
        arrow_csv.ReadOptions(
            column_names=list(map(str, range(width))), use_threads=False, block_size=MAX_ROW_BYTES
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            pad_short_rows=True,
            invalid_row_handler=handle_wide_row,
        ),
        arrow_csv.ConvertOptions(
            default_column_type=pa.large_string() if len(data) >> 30 else pa.string(),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            check_utf8=False,
        ),
    )


def _check_size(width: int, line_count: int, byte_count: int) -> None:
    """Reject a table whose padding would take far more memory than its text."""
    if width > MAX_COLUMN_COUNT:
        raise TooLargeError(f"a row has {width:,} fields; the limit is {MAX_COLUMN_COUNT:,}")
    if width * line_count > max(_MAX_CELLS_PER_BYTE * byte_count, _MIN_CELL_LIMIT):
        raise TooLargeError(
            f"a row has about {width:,} fields, and most of the {line_count:,} lines have far "
            "fewer; a table has one edge or one gene in each row"
        )


def _remove_gaps(cells: list[pa.Array], *, ends_at_comment: bool) -> list[pa.Array]:
    """Shift each row left over the null fields that a run of blanks leaves; stop at a lone #."""
    is_field = np.column_stack([np.asarray(column.is_valid()) for column in cells])
    if ends_at_comment:
        is_mark = np.column_stack([pc.equal(column, "#").fill_null(False) for column in cells])
        is_field &= ~np.logical_or.accumulate(is_mark, axis=1)
    elif not (is_field[:, 1:] > is_field[:, :-1]).any():
        return cells
    rows, columns = np.nonzero(is_field)
    counts = is_field.sum(axis=1)
    fields, starts = pa.concat_arrays(cells), np.cumsum(counts) - counts
    offsets = np.append(columns * len(counts) + rows, 0)
    return [
        fields.take(pa.array(offsets.take(starts + index, mode="clip"), mask=counts <= index))
        for index in range(max(counts.max(), 1))
    ]


def _trim_cells(column: pa.Array, *, has_padded_quotes: bool) -> pa.Array:
    """Remove the blanks around each cell, and the quotes that a blank hid from the parser."""
    if has_padded_quotes:
        column = pc.replace_substring_regex(column, r'^ +"([^"]*)"\s*$', r"\1")
    return pc.utf8_trim_whitespace(column)


def _remove_terminator(cells: list[pa.Array], body: str, delimiter: str) -> list[pa.Array]:
    """Remove a mark, such as a semicolon, that ends every line but the title and the header."""
    mark = body[-100:].rstrip()[-1:]
    if mark not in {*";,|"} - {delimiter}:
        return cells
    widths = _compute_widths(cells)
    is_last = [widths == index + 1 for index in range(len(cells))]
    is_terminated = np.zeros(len(widths), bool)
    for column, mask in zip(cells, is_last, strict=True):
        is_terminated |= mask & np.asarray(pc.ends_with(column, mark))
    flags = is_terminated[widths > 0]
    if not flags[len(flags) // 2 :].all():
        return cells
    return [
        pc.if_else(mask, pc.utf8_rtrim(column, mark + SPACE), column)
        for column, mask in zip(cells, is_last, strict=True)
    ]


def _find_comment_rows(
    cells: list[pa.Array], line_numbers: NDArray[Any], source: SourceText, prefixes: tuple[str, ...]
) -> Mask:
    """Return which rows start with an unquoted comment prefix."""
    is_comment = np.zeros(len(line_numbers), bool)
    for prefix in prefixes:
        rows = np.flatnonzero(pc.starts_with(cells[0], prefix))
        if len(rows):
            lines = pc.ascii_ltrim_whitespace(source.lines.take(line_numbers[rows] - 1))
            is_comment[rows] = pc.starts_with(lines, prefix)
    for column in cells if is_comment.any() else ():
        if (is_open := match_cells(column.filter(is_comment), "\n")).any():
            cause = (
                "starts like a comment, and opens a quote that spans lines; "
                f"remove the quote, or give {setting('comments', 'none')}"
            )
            raise source.make_error(line_numbers[is_comment][is_open.argmax()], cause)
    return is_comment


def _compute_widths(cells: Sequence[pa.Array]) -> NDArray[np.int32]:
    widths = np.zeros(len(cells[0]), np.int32)
    for index, column in enumerate(cells):
        widths[pc.binary_length(column).to_numpy() > 0] = index + 1
    return widths
