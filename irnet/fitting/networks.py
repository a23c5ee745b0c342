"""Turn a file or graphs into the histories that a fit needs: one for each tree or network."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from irnet.errors import InputError, notify, option, setting
from irnet.io.converting import listing_of
from irnet.io.network import Listing
from irnet.io.reading import get_source_name, read_listing
from irnet.likelihood import Observed, history_of
from irnet.likelihood.history import History, Integers
from irnet.model import Model
lazy from irnet.io.times import parse_times

ROWS, NAMES = "rows", "names"

_MAX_REPORTED_ERRORS = 3


@dataclass(frozen=True)
class InputOptions:
    """The arguments of `irnet.fit` that describe its input."""

    root: Hashable | None
    order: str | int | None
    by: str | int | None
    date_order: str | None
    skip_invalid: bool
    reading: Mapping[str, Any]

    @property
    def time_column(self) -> str | int | None:
        """The column or attribute that `order` names, if it names one."""
        return None if self.order in (ROWS, NAMES) else self.order


@dataclass(frozen=True)
class Dataset:
    """The history of each network by its key, which is None if the input is one network."""

    histories: dict[Hashable, History]
    skipped: list[Hashable]
    used_columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Part:
    """The edges of one network, their times, and what a message calls them and their source."""

    key: Hashable
    listing: Listing
    times: Any
    source: str
    label: str


def load_dataset(source: Any, model: Model, options: InputOptions) -> Dataset:
    """Return a history for each network in `source`, under `model`.

    Raises
    ------
    InputError
        If the model cannot grow a network in the given order, unless those are to be skipped.
    """
    if options.date_order is not None and options.time_column is None:
        raise InputError(f"{option('date_order')} needs a column of dates in {option('order')}")
    used_columns: Mapping[str, str] = {}
    if isinstance(source, str | PathLike):
        parts, used_columns = _read_file(source, options)
    else:
        parts = _convert_graphs(source, options)
    if not parts:
        raise InputError("there is no graph to fit")

    histories, errors = {}, {}
    for part in parts:
        try:
            histories[part.key] = history_of(_observe(part, model, options), model)
        except InputError as error:
            if len(parts) == 1:
                raise
            errors[part.key] = str(error)
    if errors:
        _report_errors(list(errors.values()), len(parts), options.skip_invalid)
    return Dataset(histories, list(errors), used_columns)


def _report_errors(messages: Sequence[str], part_count: int, skip_invalid: bool) -> None:
    summary = f"{len(messages):,} of {part_count:,} networks"
    details = ". ".join(list(dict.fromkeys(messages))[:_MAX_REPORTED_ERRORS])
    if len(messages) > _MAX_REPORTED_ERRORS:
        details += f". {len(messages) - _MAX_REPORTED_ERRORS:,} more are not listed"
    if len(messages) == part_count:
        raise InputError(f"none of the {part_count:,} networks can be fitted. {details}")
    if not skip_invalid:
        hint = f"Give {setting('skip_invalid', True)} to fit the others"
        raise InputError(f"{summary} cannot be fitted. {details}. {hint}")
    notify(f"skipped {summary}. {details}")


def _read_file(
    path: str | PathLike[str], options: InputOptions
) -> tuple[list[_Part], Mapping[str, str]]:
    time_column, source = options.time_column, get_source_name(path)
    extra_columns = [] if time_column is None else [time_column]
    reading = {**options.reading, "weights": False}
    listing = read_listing(path, extra_columns, group_column=options.by, **reading)
    used_columns, times = dict(listing.used_columns), None
    if time_column is not None:
        used_columns["order"] = listing.columns[time_column].label
        try:
            times = parse_times(listing.columns[time_column], options.date_order)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
    whole = _Part(None, listing, times, source, source)
    if options.by is None:
        return _split_components(whole), used_columns
    used_columns["by"] = listing.columns[options.by].label
    codes, keys = listing.columns[options.by].encode_values()
    return list(_split_edges(whole, codes, keys)), used_columns


def _convert_graphs(source: Any, options: InputOptions) -> list[_Part]:
    if options.by is not None:
        raise InputError(f"{option('by')} names a column of a file; give many graphs as a list")
    if options.reading or options.date_order:
        keyword = next(iter(options.reading), "date_order")
        raise InputError(f"{option(keyword)} is no option of a fit to a graph")
    if not isinstance(source, list | tuple | Mapping) or _is_edge_list(source):
        return _split_components(_convert_graph(None, source, options, "the graph"))
    graphs = source.items() if isinstance(source, Mapping) else enumerate(source)
    return [_convert_graph(key, graph, options, f"graph {key!r}") for key, graph in graphs]


def _is_edge_list(graph: Any) -> bool:
    """Return whether this is a list of pairs of names. A list of graphs would nest deeper."""
    return isinstance(graph, list | tuple) and all(
        isinstance(edge, list | tuple) and len(edge) == 2 and all(map(np.isscalar, edge))
        for edge in graph
    )


def _convert_graph(key: Hashable, graph: Any, options: InputOptions, label: str) -> _Part:
    if _is_edge_list(graph):
        indices: dict[Hashable, int] = {}
        ends = [indices.setdefault(name, len(indices)) for edge in graph for name in edge]
        listing = Listing(list(indices), np.array(ends, np.int64).reshape(-1, 2))
    else:
        listing = listing_of(graph, weights=False)
    times, is_networkx = None, hasattr(graph, "is_multigraph")
    if options.time_column is not None:
        if not is_networkx:
            raise InputError(f"{option('order')} is 'rows', 'names' or an attribute in networkx")
        values = [time for *_, time in graph.edges(data=options.time_column)]
        if None in values:
            raise InputError(f"an edge of {label} has no attribute {options.time_column!r}")
        times = np.array(values)
    elif options.order == ROWS and is_networkx:
        raise InputError("networkx keeps no order of edges; give 'names', or an edge attribute")
    return _Part(key, listing, times, label, label)


def _split_components(whole: _Part) -> list[_Part]:
    """Split a forest into its trees, each keyed by the name of a node with no parent."""
    names, edges = whole.listing.names, whole.listing.edges
    links = edges[edges[:, 0] != edges[:, 1]]
    if len(links) == 0:
        return [whole]
    matrix = coo_array((np.ones(len(links), bool), links.T), shape=(len(names), len(names)))
    count, components = connected_components(matrix, directed=False)
    if count == 1:
        return [whole]

    is_source, is_target = (np.bincount(ends, minlength=len(names)) > 0 for ends in links.T)
    linked_count = len(np.unique(components[is_source]))
    if whole.listing.used_columns and linked_count > 1 and not (is_source & is_target).any():
        source, target = (whole.listing.used_columns[role] for role in ("source", "target"))
        raise InputError(
            f"{whole.label}: no node is in both column {source!r} and column {target!r}, so they "
            f"may hold different kinds of id; give {option('columns')}, or give {option('by')} the "
            "column of parents if every tree is a star"
        )
    if isolated_count := count - linked_count:
        notify(f"{whole.label}: left out nodes that have no edge ({isolated_count:,})")
    # The root is the one node that is no source, or else the edges run away from it.
    sink_counts = np.bincount(components[~is_source], minlength=count)
    is_root = np.where(sink_counts[components] == 1, ~is_source, ~is_target)
    by_component = np.lexsort([~is_root, components])
    roots = by_component[np.searchsorted(components[by_component], np.arange(count))]
    keys = [names[root] for root in roots.tolist()]
    parts = _split_edges(whole, components[edges[:, 0]], keys)
    trees = [part for part in parts if len(part.listing.names) > 1]
    return trees if len(trees) > 1 else [replace(trees[0], key=None, label=whole.label)]


def _split_edges(whole: _Part, codes: Any, keys: Sequence[Hashable]) -> Iterator[_Part]:
    """Yield the part for each of `keys`, given the index of each edge's key."""
    listing = whole.listing
    boundaries = np.bincount(codes, minlength=len(keys)).cumsum()[:-1]
    for key, rows in zip(keys, np.split(np.argsort(codes, kind="stable"), boundaries), strict=True):
        nodes, ends = np.unique(listing.edges[rows], return_inverse=True)
        part = Listing(
            [listing.names[node] for node in nodes.tolist()],
            ends.reshape(-1, 2),
            listing.directed,
            line_numbers=None if listing.line_numbers is None else listing.line_numbers[rows],
        )
        times = None if whole.times is None else whole.times[rows]
        yield _Part(key, part, times, whole.source, f"{key!r} in {whole.source}")


def _observe(part: _Part, model: Model, options: InputOptions) -> Observed:
    """Return the simple graph of `part`, with its root and its times where they are known."""
    listing, label, names = part.listing, part.label, part.listing.names
    times = np.arange(len(listing.edges)) if options.order == ROWS else part.times
    rows = _select_simple_rows(listing.edges, times, label)
    edges, line_numbers = listing.edges[rows].astype(np.int64), listing.line_numbers

    def locate_edge(edge: int) -> str:
        if line_numbers is None:
            return f"{label}, edge {rows[edge] + 1}"
        return f"{part.source}, line {line_numbers[rows[edge]]}"

    observed = Observed(names, edges, label=label, locate_edge=locate_edge)
    if options.root is not None:
        observed = replace(observed, root=_find_node(options.root, names, label))
    elif listing.directed or (model.directed and listing.directed is None):
        observed = replace(observed, root=_find_root(edges, len(names), label))
    if options.order == NAMES:
        return replace(observed, node_times=_compute_ranks(_make_sort_keys(names)))
    return observed if times is None else replace(observed, edge_times=_compute_ranks(times[rows]))


def _select_simple_rows(edges: Any, times: Any, label: str) -> Integers:
    """Return the rows that are neither loops nor repeats of an earlier edge."""
    rows = np.arange(len(edges)) if times is None else np.argsort(times, kind="stable")
    low, high = np.minimum(*edges.T)[rows].astype(np.int64), np.maximum(*edges.T)[rows]
    _, firsts = np.unique(low << 32 | high, return_index=True)
    selected = np.sort(rows[firsts[low[firsts] != high[firsts]]])
    if len(selected) < len(edges):
        notify(f"{label}: dropped loops and repeated edges, to make a simple graph")
    return selected


def _find_node(name: Hashable, names: Sequence[Hashable], label: str) -> int:
    for spelling in (name, str(name)):
        if spelling in names:
            return names.index(spelling)
    raise InputError(f"the root {name!r} is not a node of {label}")


def _find_root(edges: Integers, size: int, label: str) -> int | None:
    """Return the root of a tree whose edges all run towards it, or else all away from it."""
    if len(edges) != size - 1:
        return None
    for children in edges.T:
        parentless = np.flatnonzero(np.bincount(children, minlength=size) == 0)
        if len(parentless) == 1:
            return int(parentless[0])
    notify(f"{label}: the edges' directions give no root, so they are ignored ({option('root')})")
    return None


def _make_sort_keys(names: Sequence[Any]) -> Any:
    """Return keys that sort numbers by value, and n2 before n10."""
    for dtype in (np.int64, float):
        try:
            return np.array(list(map(str, names)), dtype)
        except ValueError, OverflowError:
            continue
    max_length = max(len(str(name)) for name in names)
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(max_length), str(name)) for name in names]


def _compute_ranks(times: Any) -> Integers:
    return np.unique(times, return_inverse=True)[1]
