"""Recognize a table of parents: a key column, and a column whose values refer to that key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from irnet.io.header import is_parent_name
from irnet.io.table import SAMPLE_ROW_COUNT, Column, Mask, is_in, match_cells

_MIN_DISTINCT_FRACTION = 0.9
"""A key may have a few duplicates, so that a damaged table is still recognized."""
_MIN_SPARSE_GAP = 1000
# pandas writes the integers of a column with missing values as 12.0. Reddit writes a parent's id
# after the prefix of its type.
_ID_DECORATIONS = ((r"^(-?\d+)\.0+$", r"\1"), (r"^t[13]_(\w+)$", r"\1"))


@dataclass(frozen=True, eq=False)
class Reference:
    """A reading of a table in which each row links its `key` to its `parent`.

    With a `group` column, the ids need to be unique only within each group.
    """

    key: Column
    parent: Column
    group: Column | None = None

    @property
    def pair(self) -> tuple[int, int]:
        """The indices of the key and of the parent column."""
        return self.key.index, self.parent.index

    @cached_property
    def ids(self) -> tuple[pa.Array, pa.Array]:
        """The cells of both columns, spelled alike."""
        return normalize_ids(self.key, self.parent)

    @cached_property
    def parent_rows(self) -> NDArray[Any]:
        """The row of each row's parent. A row whose parent has none is its own."""
        keys, parents = (_qualify_ids(cells, self.group) for cells in self.ids)
        rows = pc.index_in(parents, keys).fill_null(-1).to_numpy()
        return np.where(rows < 0, np.arange(len(rows)), rows)

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether every row leads to a root, found by pointer doubling."""
        ancestors = self.parent_rows
        for _ in range(len(ancestors).bit_length()):
            ancestors = ancestors[ancestors]
        return bool((self.parent_rows[ancestors] == ancestors).all())

    @property
    def may_be_coincidence(self) -> bool:
        """Whether the ids are integers as small as counts, which match other columns by chance."""
        if self.key.numeric_fraction < 1:
            return False
        return bool(np.nanmin(self.key.numbers) <= max(2 * len(self.key.table), 20))

    @cached_property
    def is_root(self) -> Mask:
        """Which rows have a missing parent, or a negative one among ids that are not."""
        is_marker = self.parent.is_missing | np.asarray(pc.starts_with(self.parent.cells, "-"))
        if not is_marker.any():
            return is_marker
        keys, parents = self.ids
        # #N/A is a lookup that failed in a spreadsheet, and is rejected later.
        is_marker = self.parent.is_missing & ~np.asarray(pc.starts_with(parents, "#"))
        if not match_cells(keys, r"^-\d").any():
            is_marker = is_marker | match_cells(parents, r"^-\d+$")
        # NA is a name if it is a key too.
        is_marker = is_marker & ~is_in(parents, keys.filter(is_in(keys, parents.filter(is_marker))))
        if is_parent_name(self.parent.name):
            return is_marker
        has_children = is_in(parents, keys.filter(is_marker)).any()
        return is_marker & bool(has_children and is_key(self.key, self.group))


def find_references(columns: Sequence[Column], group: Column | None) -> list[Reference]:
    """Return the readings of `columns` as a table of parents that give different graphs.

    Parameters
    ----------
    columns
        The columns that may contain ids.
    group
        The column within whose groups the ids are unique, if the user named one.
    """
    references: list[Reference] = []
    for key in filter(lambda column: is_key(column, group), columns):
        for parent in columns:
            reference = Reference(key, parent, group)
            if parent is not key and _refers_to_key(reference):
                references.append(reference)
    # In a path, each of the two columns is a key to which the other refers.
    references.sort(key=lambda reference: not reference.is_root.any())
    distinct: list[Reference] = []
    for reference in references:
        if not any(_have_same_edges(reference, other) for other in distinct):
            distinct.append(reference)
    independent = [
        reference
        for reference in distinct
        if not any(
            _is_derived_from(reference, other) for other in distinct if other is not reference
        )
    ]
    return independent or distinct


def is_key(column: Column, group: Column | None = None) -> bool:
    """Return whether the first cells of `column` are filled and nearly all distinct."""
    cells = column.cells[:SAMPLE_ROW_COUNT]
    distinct_count = len(_qualify_ids(cells, group).unique())
    filled_count = int(np.count_nonzero(~column.is_missing[:SAMPLE_ROW_COUNT]))
    return min(distinct_count, filled_count) >= _MIN_DISTINCT_FRACTION * len(cells)


def normalize_ids(first: Column, second: Column) -> tuple[pa.Array, pa.Array]:
    """Return the cells of two columns, without a decoration that every id of only one has."""
    columns, cells = (first, second), [first.cells, second.cells]
    for pattern, replacement in _ID_DECORATIONS:
        is_decorated = [_is_decorated(column, pattern) for column in columns]
        if sum(is_decorated) == 1:
            index = is_decorated.index(True)
            cells[index] = pc.replace_substring_regex(cells[index], pattern, replacement)
    return cells[0], cells[1]


def _is_decorated(column: Column, pattern: str) -> bool:
    ids = [cell for cell in column.sample if not cell.startswith("-")]  # -1 may mark a root.
    return bool(ids) and all(re.match(pattern, cell) for cell in ids)


def _qualify_ids(cells: pa.Array, group: Column | None) -> pa.Array:
    if group is None:
        return cells
    separator = pa.scalar("\0", cells.type)
    return pc.binary_join_element_wise(group.cells[: len(cells)], cells, separator)


def _refers_to_key(reference: Reference) -> bool:
    """Return whether the first parents are found among the keys more often than by chance."""
    keys, parents = reference.ids
    rows = np.flatnonzero(~reference.parent.is_missing)[:SAMPLE_ROW_COUNT]
    is_loop = np.asarray(pc.equal(parents.take(rows), keys.take(rows)))
    if 2 * is_loop.sum() > len(rows):  # A near copy of the key, such as an edit time.
        return False
    values = parents.take(rows[~is_loop]).unique()
    shared_count = len(keys.filter(is_in(keys, values)).unique())
    if shared_count == 0 or reference.key.numeric_fraction < 1:
        return shared_count > 0
    span = np.nanmax(reference.key.numbers) - np.nanmin(reference.key.numbers)
    return 2 * shared_count >= len(values) or bool(span > _MIN_SPARSE_GAP * len(keys))


def _have_same_edges(first: Reference, second: Reference) -> bool:
    return any(
        all(a.equals(b) for a, b in zip(first.ids, ids, strict=True))
        for ids in (second.ids, second.ids[::-1])
    )


def _is_derived_from(reading: Reference, tree: Reference) -> bool:
    """Return whether the parent column of `reading` only gives the root or the depth in `tree`."""
    rows, column = tree.parent_rows, reading.parent
    is_inner = rows[rows] != rows  # A root row may leave its thread's id empty.
    if not is_inner.any():
        return False
    is_inherited = np.asarray(pc.equal(column.cells, column.cells.take(rows)))
    names_root = rows[reading.parent_rows] == reading.parent_rows
    if (is_inherited & names_root)[is_inner].all():
        return True
    is_depth = column.numbers == column.numbers[rows] + 1
    return column is not tree.parent and bool(is_depth[is_inner].all())
