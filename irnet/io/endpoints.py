"""Choose the two columns of a table that contain the endpoints of its edges.

The structure gives the candidates: a key and a column that refers to it, or else two columns that
share names. Column names give the direction, and decide between candidates that remain.
"""

from collections.abc import Collection, Sequence
from itertools import combinations

from irnet.errors import on_command_line, setting
from irnet.io.header import (
    MAX_SEARCHED_COLUMNS,
    NODE_STEM,
    Pair,
    find_declared_endpoints,
    is_parent_name,
)
from irnet.io.parents import Reference, find_references, is_key
from irnet.io.table import SAMPLE_ROW_COUNT, Column, Table, is_number
from irnet.io.weights import is_measurement

_MAX_HINT_COUNT = 4


def choose_endpoints(table: Table, excluded: Collection[int], group: Column | None) -> Pair:
    """Return the indices of the source (or child) and the target (or parent) column.

    Parameters
    ----------
    table
        The rows of edges, with any column names.
    excluded
        The indices of columns to which the user gave another role.
    group
        The column that distinguishes several graphs, if the user named one.

    Raises
    ------
    InputError
        If no pair of columns fits, or more than one does.
    """
    columns = [c for c in table.columns[:MAX_SEARCHED_COLUMNS] if c.index not in excluded]
    if len(table.columns) == 2 or len(columns) < 2:
        return _orient_pair(table, (0, 1), group)
    if len(table.column_names) == table.widths.min() - 1 > 1 and columns[0].is_row_counter:
        hint = _format_choices(table, [(1, 2), (0, 1)], use_names=False)
        raise table.make_error(0, f"has a field too many, which may be a row number; {hint}")
    columns = [column for column in columns if column.sample and not column.is_row_index]
    candidates = [column for column in columns if not is_measurement(column)]

    declared = find_declared_endpoints(table.column_names, NODE_STEM)
    if declared is None and (pair := find_declared_endpoints(table.column_names)):
        declared = pair if {*pair} <= {column.index for column in candidates} else None
    if declared is None and len(columns) > 2:
        _reject_measurements(table, columns, candidates)
    if declared is None and len(candidates) <= 2:
        first, second, *_ = candidates if len(candidates) == 2 else table.columns
        return _orient_pair(table, (first.index, second.index), group)

    references = find_references(candidates, group) if len(candidates) > 2 else []
    if declared:
        pairs = _compare_with_declared(table, declared, references)
    elif references:
        pairs = _narrow_references(table, references, candidates)
    else:
        pairs = _find_pairs_sharing_names(candidates)
    if len(pairs) > 1:
        cause = f"has more than two columns that may hold nodes; {_format_choices(table, pairs)}"
        raise table.make_error(0, cause)
    return pairs[0] if declared else _orient_pair(table, pairs[0], group)


def _orient_pair(table: Table, pair: Pair, group: Column | None) -> Pair:
    """Put the child first if the names or the root markers identify it; else keep file order."""
    first, second = (table.columns[index] for index in sorted(pair))
    forward, backward = (first.index, second.index), (second.index, first.index)
    if declared := find_declared_endpoints([first.name, second.name], stem="(?!)"):
        return forward if declared == (0, 1) else backward
    if is_parent_name(first.name) != is_parent_name(second.name):
        return forward if is_parent_name(second.name) else backward
    return backward if Reference(second, first, group).is_root.any() else forward


def _reject_measurements(
    table: Table, columns: Sequence[Column], candidates: Sequence[Column]
) -> None:
    """Reject a table of genes by samples: one column of labels, and then only numbers."""
    first, *others = columns
    has_row_labels = first.numeric_fraction < 1 and is_key(first)
    is_numeric = len(others) > 2 and all(column.numeric_fraction == 1 for column in others)
    if len(candidates) >= 2:
        if not (has_row_labels and is_numeric):
            return
        if any(reference.is_acyclic for reference in find_references(candidates, None)):
            return
    command = "modules --expression" if on_command_line.get() else "irnet.coexpression"
    hint = f"{command} reads genes by samples, and {setting('columns', 'A,B')} an edge list"
    raise table.make_error(0, f"holds measurements, not two names; {hint}")


def _compare_with_declared(
    table: Table, declared: Pair, references: Sequence[Reference]
) -> list[Pair]:
    """Return the pair that the header declares, and any reading that contradicts it."""
    if any({*reference.pair} == {*declared} for reference in references):
        if any(is_parent_name(table.columns[index].name) for index in declared):
            return [declared]
        # In a short table of messages, the senders may be distinct by chance.
        separate = [r for r in references if {*r.pair}.isdisjoint(declared)]
        trees = [r.pair for r in separate if r.is_root.any() and not r.may_be_coincidence]
        return [*trees, declared]
    is_linked = _share_names(*(table.columns[index] for index in declared))
    rivals = [
        reference.pair
        for reference in references
        if not reference.may_be_coincidence
        or is_parent_name(reference.parent.name)
        or (not is_linked and reference.is_root.any())
    ]
    return [*rivals, declared]


def _narrow_references(
    table: Table, references: list[Reference], candidates: Sequence[Column]
) -> list[Pair]:
    """Return the readings that remain of several, or of one that may be a coincidence."""
    first, second = candidates[:2]
    leading = (first.index, second.index)
    has_header = len(table.column_names) > 0
    is_star = is_key(first) and len({*second.sample}) == 1
    if not has_header and (is_star or _share_names(first, second)):
        # With no header the first two columns are the convention, unless a rival is no accident.
        rivals = [r for r in references if not r.may_be_coincidence or r.is_root.any()]
        if all({*reference.pair} == {*leading} for reference in rivals):
            return [leading]
    references = [r for r in references if r.is_acyclic] or references
    if named := [r for r in references if is_parent_name(r.parent.name)]:
        return [reference.pair for reference in named]
    pairs = [reference.pair for reference in references]
    if any(not r.may_be_coincidence or (has_header and r.is_root.any()) for r in references):
        return pairs
    if all(not reference.is_acyclic for reference in references):
        others = _find_pairs_sharing_names(candidates)
        return others if _share_names(first, second) else _merge_pairs(others, pairs)
    return _merge_pairs(pairs, _find_pairs_sharing_names(candidates))


def _merge_pairs(pairs: list[Pair], others: list[Pair]) -> list[Pair]:
    return pairs + [pair for pair in others if pair not in pairs and pair[::-1] not in pairs]


def _share_names(first: Column, second: Column) -> bool:
    """Return whether half of the distinct values of one column's sample are in the other's."""
    names, others = {*first.sample}, {*second.sample}
    return 2 * len(names & others) >= min(len(names), len(others))


def _find_pairs_sharing_names(candidates: Sequence[Column]) -> list[Pair]:
    """Return the pairs that may be the endpoints in a table with no key, the likeliest first."""
    parents = [column for column in candidates if is_parent_name(column.name)]
    ids = [column for column in candidates if column.name.lower() == "id"]
    if len(parents) == len(ids) == 1:  # In a star with no row for its root, no parent is a key.
        return [(ids[0].index, parents[0].index)]
    filled = [c for c in candidates if "" not in c.cells[:SAMPLE_ROW_COUNT].to_pylist()]
    if len(filled) <= 2:
        first, second, *_ = filled if len(filled) == 2 else candidates
        return [(first.index, second.index)]

    names = {column.index: {*column.sample} for column in filled}
    shared = {(i, j): names[i] & names[j] for i, j in combinations(names, 2)}
    (i, j, k), (first, second, third) = list(names)[:3], filled[:3]
    if textual := [pair for pair in shared if not all(map(is_number, shared[pair]))]:
        return [pair for pair in textual if (i, j) not in textual or {i, j} & {*pair}]
    # Integers also match by chance, so they only cast doubt on the first two columns. The first
    # may be a time, a group or an id of the edge, and the second a relation: "Ann likes tea".
    is_linked = _share_names(first, second)
    is_better = len(shared[j, k]) > max(2, len(names[j] | names[k]) / 2)
    is_time = not is_linked and is_better and not (second.is_unique or third.is_unique)
    is_id = bool(first.name) and first.is_row_counter and (bool(shared[j, k]) or not is_linked)
    is_relation = _is_words(second) and len(names[j]) < len(names[k])
    pairs = [(j, k)] if is_time or is_id else []
    if is_relation and _is_words(first) == _is_words(third):
        pairs.append((i, k))
    if len(parents) == 1 and parents[0].index not in (i, j):
        others = [column for column in filled if column is not parents[0]]
        pairs = _merge_pairs([(c.index, parents[0].index) for c in others[::-1]], pairs)
    return [*pairs, (i, j)]


def _is_words(column: Column) -> bool:
    return all(cell[0].isalpha() for cell in column.sample)


def _format_choices(table: Table, pairs: Sequence[Pair], *, use_names: bool = True) -> str:
    def format_column(index: int) -> str:
        name = table.columns[index].name
        is_usable = use_names and name.isidentifier() and table.column_names.count(name) == 1
        return name if is_usable else str(index + 1)

    values = [",".join(map(format_column, pair)) for pair in pairs[:_MAX_HINT_COUNT]]
    return "give " + " or ".join(setting("columns", value) for value in values)
