"""Assemble a `Listing` from the ids, endpoints and attributes that a parser collected."""

import html
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html.entities import html5
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import InputError, notify, setting
from irnet.io.converting import weight_title, with_weight_attribute
from irnet.io.graph_parsers.tokens import view_as_numpy
from irnet.io.network import Edges, Listing
from irnet.support.resources import require_memory

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w+));")
_POINTER_BYTES = 8


@dataclass
class SparseColumn:
    """The values of one attribute, each with the index of its node or edge."""

    indices: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    default: Any = None

    def append(self, index: int, value: Any) -> None:
        """Record a value of the node or edge `index`."""
        self.indices.append(index)
        self.values.append(value)

    def fill_missing(self, fallback: SparseColumn) -> None:
        """Take the value of `fallback` at each index that has none."""
        present = set(self.indices)
        for index, value in zip(fallback.indices, fallback.values, strict=True):
            if index not in present:
                self.append(index, value)

    def find_conflict(self) -> int | None:
        """Return an index that has several different values, or None."""
        if (np.diff(self.indices) > 0).all():
            return None
        first_values: dict[int, str] = {}
        for index, value in zip(self.indices, map(repr, self.values), strict=True):
            if first_values.setdefault(index, value) != value:
                return index
        return None

    def to_list(self, length: int) -> list[Any]:
        """Return a value for each index below `length`."""
        dense = [self.default] * length
        for index, value in zip(self.indices, self.values, strict=True):
            dense[index] = value
        return dense


Columns = Mapping[str, SparseColumn]


def resolve_endpoints(strings: pa.Array, node_count: int) -> Edges:
    """Return the edges, from the ids of the nodes followed by each edge's source and target id."""
    # Codes are assigned in order of appearance, so unique ids are encoded as their own indices.
    codes = view_as_numpy(pc.dictionary_encode(strings).indices)
    if (is_repeated := codes[:node_count] != np.arange(node_count)).any():
        raise InputError(f"several nodes have the id {strings[is_repeated.argmax()].as_py()!r}")
    endpoints = codes[node_count:]
    if (is_unknown := endpoints >= node_count).any():
        index = int(is_unknown.argmax())
        id = strings[node_count + index].as_py()
        raise InputError(f"edge {index // 2 + 1} ends at {id!r}, which is the id of no node")
    return endpoints.reshape(-1, 2).copy()


def create_listing(names: Sequence[Hashable], edges: Edges, arc_count: int) -> Listing:
    """Return a listing that is directed if all its edges are among the `arc_count` arcs."""
    if 0 < arc_count < len(edges):
        return Listing(names, edges, directed=False, unread="the direction of some edges")
    return Listing(names, edges, directed=arc_count > 0)


def add_node_attributes(listing: Listing, columns: Columns, label_keys: Sequence[str]) -> Listing:
    """Attach `columns`. The first of `label_keys` that is set replaces the ids as the names."""
    node_count = len(listing.names)
    job = f"a table of {len(columns):,} attributes of {node_count:,} nodes"
    require_memory(len(columns) * node_count * _POINTER_BYTES, job)
    attributes = {}
    for key, column in columns.items():
        if (index := column.find_conflict()) is None:
            attributes[key] = column.to_list(node_count)
        else:
            notify(f"dropped attribute {key!r}: node {listing.names[index]!r} has several values")
    listing = replace(listing, attributes=attributes)
    for key in label_keys:
        if any(label not in (None, "") for label in attributes.get(key, ())):
            return apply_labels(listing, key)
    return listing


def apply_labels(listing: Listing, key: str) -> Listing:
    """Use the attribute `key` as the names, unless it repeats. A node without it keeps its id."""
    labels = listing.attributes[key]
    if set(map(type, labels)) != {str} or not all(labels):
        labels = list(map(_format_label, labels, listing.names, strict=True))
    if _has_duplicates(labels):
        notify("labels repeat, so the file's ids are the names of the nodes")
        return replace(listing, names=list(map(str, listing.names)))
    attributes = {name: values for name, values in listing.attributes.items() if name != key}
    return replace(listing, names=labels, attributes=attributes)


def add_edge_weights(listing: Listing, columns: Columns, weights: bool | str | int) -> Listing:
    """Attach the one of `columns` that `weights` selects. An edge without a value counts 1."""
    # Newman's files, and those converted from them, call a weight "value".
    if (key := weight_title(columns, weights, "value")) is None:
        return listing
    if weights is not False and (index := columns[key].find_conflict()) is not None:
        raise InputError(
            f"edge {index + 1} has several values of {key!r}, as a weight that changes in time "
            f"does; keep one value, or give {setting('weights', False)}"
        )
    return with_weight_attribute(listing, key, columns[key].to_list(len(listing.edges)), weights)


def check_graph_count(graph_count: int) -> None:
    """Reject a file that does not contain exactly one graph."""
    if graph_count == 0:
        raise InputError("the file contains no graph")
    if graph_count > 1:
        raise InputError(f"the file contains several graphs ({graph_count}); keep one to a file")


def parse_number(text: str) -> int | float | str:
    """Return the int or float that `text` represents, or else `text`."""
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        return text


def unescape_entities(text: str, *, by_name: bool = True) -> str:
    """Decode complete character entities. `html.unescape` alone also decodes ``&copy=1``."""
    named = html5 if by_name else {}

    def decode_entity(match: re.Match[str]) -> str:
        return named.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0])

    return _ENTITY.sub(decode_entity, text) if "&" in text else text


def _has_duplicates(names: list[str]) -> bool:
    # Distinct hashes prove distinct names, and sorting them is twice as fast as building a set.
    hashes = np.sort(np.fromiter(map(hash, names), np.int64, len(names)))
    return bool((hashes[1:] == hashes[:-1]).any()) and len(set(names)) < len(names)


def _format_label(label: object, id: object) -> str:
    if label is None or label == "":
        return str(id)
    return repr(label).removesuffix(".0") if isinstance(label, float) else str(label)
