"""A parsed table: columns of text, their numeric values, and the line number of each row."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from irnet.errors import InputError, unknown_name

Mask = NDArray[np.bool_]

SPACE = " "
"""As a delimiter, any run of spaces and tabs."""
NUMBER_PATTERN = r"^[-+−]?((\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
MISSING_VALUES = frozenset(
    spelling
    for value in ("", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "none", "\\N", "-", ".", "?")
    for spelling in (value, value.lower(), value.upper(), value.title())
)
SAMPLE_ROW_COUNT = 1000

_NUMBER = re.compile(NUMBER_PATTERN, re.ASCII)
_MAX_QUOTED_LENGTH = 60


@dataclass(frozen=True, eq=False)
class SourceText:
    """The text that a table was parsed from, for error messages and for its comments."""

    text: str
    delimiter: str

    @cached_property
    def lines(self) -> pa.Array:
        """Every line, comments included."""
        return pc.split_pattern(pa.array([self.text], pa.large_string()), "\n").flatten()

    def get_line(self, line_number: int) -> str:
        """Return a line by its number from 1."""
        if line_number > SAMPLE_ROW_COUNT:
            return str(self.lines[line_number - 1].as_py())
        start = 0
        for _ in range(line_number - 1):
            start = self.text.index("\n", start) + 1
        end = self.text.find("\n", start)
        return self.text[start : None if end < 0 else end]

    def split_line(self, line: str) -> list[str]:
        """Return the fields of one line that is not a row, such as a comment."""
        line = line.strip()[: csv.field_size_limit()]
        line = line.replace("\t", SPACE) if self.delimiter == SPACE else line
        fields = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        return [field.strip() for field in fields]

    def make_error(self, line_number: int, cause: str) -> InputError:
        """Return an error that quotes a line, followed by `cause`."""
        line = self.get_line(line_number).rstrip()
        excerpt = line if len(line) <= _MAX_QUOTED_LENGTH else line[:_MAX_QUOTED_LENGTH] + "…"
        return InputError(f"line {line_number} ({excerpt!r}) {cause}")


@dataclass(frozen=True, eq=False)
class Table:
    """A rectangular table of text cells, in which short rows are padded with empty cells.

    Parameters
    ----------
    cells
        An Arrow string array for each column, with no nulls.
    widths
        For each row, the number of cells up to the last one that is not empty.
    line_numbers
        For each row, the line on which it starts, from 1.
    source
        The parsed text.
    comment_line_numbers
        The lines that were skipped as comments.
    column_names
        The header, or nothing before `split_header` is called.
    """

    cells: Sequence[pa.Array]
    widths: NDArray[Any]
    line_numbers: NDArray[Any]
    source: SourceText
    comment_line_numbers: NDArray[Any]
    column_names: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.widths)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns, up to the last one that has a name or a value."""
        count = max(int(self.widths.max(initial=0)), len(self.column_names))
        names = [*self.column_names, *[""] * count]
        return [Column(self, index, names[index]) for index in range(count)]

    def get_row(self, index: int) -> list[str]:
        """Return the cells of a row, without the empty ones at its end."""
        return [column[index].as_py() for column in self.cells[: self.widths[index]]]

    def select_rows(self, selection: slice | NDArray[Any]) -> Table:
        """Return the rows that a slice, a boolean mask or an array of indices selects."""
        if isinstance(selection, slice):
            cells = [column[selection] for column in self.cells]
        else:
            indices = pa.array(np.arange(len(self))[selection])
            cells = [column.take(indices) for column in self.cells]
        widths, line_numbers = self.widths[selection], self.line_numbers[selection]
        return replace(self, cells=cells, widths=widths, line_numbers=line_numbers)

    def split_header(self, index: int = 0, *, has_row_names: bool = False) -> Table:
        """Return the rows below row `index`, whose cells become the column names.

        With `has_row_names` the header lacks a field for the first column, as R writes it.
        """
        names = [""] * has_row_names + self.get_row(index)
        body = self.select_rows(slice(index + 1, None))
        padding = [pa.repeat("", len(body))] * (len(names) - len(body.cells))
        return replace(body, cells=[*body.cells, *padding], column_names=names)

    def find_column(self, name: str | int) -> Column:
        """Return the column with this number from 1, or with this name in any letter case."""
        name = str(name).strip()
        if name.isdecimal() and 0 < int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        matches = [column for column in self.columns if column.name.casefold() == name.casefold()]
        matches = [column for column in matches if column.name == name] or matches
        if len(matches) == 1:
            return matches[0]
        choices = [*filter(None, self.column_names[:20]), f"1 to {len(self.columns)}"]
        raise unknown_name("column", name, choices)

    def to_matrix(self, columns: Sequence[Column], hint: str) -> NDArray[np.float64]:
        """Return `columns` as numbers, with NaN for a missing value. Infinities are kept.

        Raises
        ------
        InputError
            For a cell of text, or an ambiguous decimal mark. The message ends with `hint`.
        """
        for column in columns:
            column.reject_cells(column.is_text, f"which is not a number; {hint}")
        with_commas = [column for column in columns if column.has_comma.any()]
        # 1,200 is 1.2 only if another cell, such as 0,5, shows that the comma is a decimal mark.
        grouped = r"^[^,]*$|^-?[1-9]\d{0,2},\d{3}$"
        if with_commas and all(match_cells(column.cells, grouped).all() for column in with_commas):
            cause = f"whose comma may mark decimals or thousands; {hint}"
            with_commas[0].reject_cells(with_commas[0].has_comma, cause)
        for column in columns if with_commas else ():
            cause = f"where other numbers have a decimal comma; {hint}"
            column.reject_cells(match_cells(column.cells, r"\d\.\d"), cause)
        values = np.empty((len(self), len(columns)))
        for index, column in enumerate(columns):
            values[:, index] = column.numbers
        return values

    def make_error(self, index: int, cause: str) -> InputError:
        """Return an error that quotes row `index`, followed by `cause`."""
        return self.source.make_error(int(self.line_numbers[index]), cause)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a `Table`. Its cells stay text, because 007 and 7 are different names."""

    table: Table
    index: int
    name: str = ""

    def __str__(self) -> str:
        return f"column {self.name!r}" if self.name else f"column {self.index + 1}"

    @property
    def label(self) -> str:
        """The name, or the number from 1 if there is none."""
        return self.name or str(self.index + 1)

    @property
    def cells(self) -> pa.Array:
        """The text of each row."""
        return self.table.cells[self.index]

    @cached_property
    def sample(self) -> list[str]:
        """The cells of the first rows that are not missing, or of later ones if all are."""
        cells = self.cells[:SAMPLE_ROW_COUNT].to_pylist()
        present = [cell for cell in cells if cell not in MISSING_VALUES]
        return present or self.cells.filter(~self.is_missing)[:SAMPLE_ROW_COUNT].to_pylist()

    @cached_property
    def numeric_fraction(self) -> float:
        """The fraction of the sample that is numbers; 0 if it is empty."""
        return sum(map(is_number, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def is_unique(self) -> bool:
        """Whether no value of the sample repeats."""
        return len({*self.sample}) == len(self.sample)

    @property
    def is_row_counter(self) -> bool:
        """Whether the sample is integers that increase by one from row to row."""
        is_integer = all(map(str.isdecimal, self.sample))
        return is_integer and bool((np.diff(np.array(self.sample, float)) == 1).all())

    @property
    def is_row_index(self) -> bool:
        """Whether this is the first column and has no name in the header, as pandas' index."""
        return self.index == 0 and not self.name and len(self.table.column_names) > 0

    @cached_property
    def is_missing(self) -> Mask:
        """Which cells are one of `MISSING_VALUES`."""
        return is_in(self.cells, pa.array(MISSING_VALUES, pa.string()))

    @cached_property
    def has_comma(self) -> Mask:
        """Which cells contain a comma."""
        if b"," not in (self.cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
            return np.zeros(len(self.cells), bool)
        return np.asarray(pc.match_substring(self.cells, ","))

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """The value of each cell, with a decimal point or comma; NaN if it is missing or text."""
        cells = pc.if_else(self.is_missing, None, self.cells)
        try:
            cells[:10].cast(pa.float64())  # A cast that fails is slow, so fail early.
            values = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            normalized = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
            is_numeric = match_cells(self.cells, NUMBER_PATTERN)
            values = pc.if_else(is_numeric, pc.utf8_ltrim(normalized, "+"), None).cast(pa.float64())
        return np.asarray(values.to_numpy(zero_copy_only=False))

    @property
    def is_text(self) -> Mask:
        """Which cells are neither numbers nor missing."""
        return np.isnan(self.numbers) & ~self.is_missing

    def encode_values(self) -> tuple[NDArray[np.int32], list[str]]:
        """Return each row's index among the distinct cells, and those cells."""
        encoded = self.cells.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()

    def reject_cells(self, mask: Mask, cause: str) -> None:
        """Raise an `InputError` that quotes the first cell in `mask`, if there is one."""
        if mask.any():
            row = int(mask.argmax())
            excerpt = self.cells[row].as_py()[:_MAX_QUOTED_LENGTH]
            raise self.table.make_error(row, f"has {excerpt!r} in {self}, {cause}")


def is_number(text: str) -> bool:
    """Return whether `text` is a number, with a decimal point or a decimal comma."""
    return _NUMBER.match(text) is not None


def match_cells(cells: pa.Array, pattern: str) -> Mask:
    """Return which of `cells` contain a match of the regular expression `pattern`."""
    return np.asarray(pc.match_substring_regex(cells, pattern))


def is_in(cells: pa.Array, values: pa.Array) -> Mask:
    """Return which of `cells` are among `values`."""
    return np.asarray(pc.is_in(cells, values))
