"""Parse a Pajek network, alone or in a project file. All its relations go into one graph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import InputError, setting
from irnet.io.converting import require_nodes, weight_title, with_weights_chosen
from irnet.io.graph_parsers.assembly import (
    apply_labels,
    check_graph_count,
    create_listing,
    unescape_entities,
)
from irnet.io.graph_parsers.tokens import Indices, Tokens, slice_strings, view_as_numpy
from irnet.io.network import Edges, Listing, Weights

# The other objects of a project file. Each extends to the next object, and has its own *Vertices.
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
# A drawing parameter or a comment may follow the endpoints directly. Anything else is a weight.
_NOT_A_WEIGHT = r"^(?i:[wcpsal]|ap|lp|lr|lphi|lc|la|fos|font|[hak][12]|[%#].*)$"
# The number of nodes, and in a two-mode network the number in the first mode.
_SIZES = re.compile(r"(\d{1,18})(?: (\d{1,18}))?(?!\S)")
_NEWLINE, _QUOTE, _BACKSLASH, _COLON = b'\n"\\:'


class _Section(NamedTuple):
    """A line such as ``*Edges``, and the lines below it. A line is the index of its first token."""

    keyword: str
    arguments: str
    header: int
    lines: Indices
    token_counts: Indices


class _EdgeBlock(NamedTuple):
    edges: Edges
    is_directed: bool
    weights: Weights | None = None


def parse_pajek(text: str, weights: bool | str | int) -> Listing:
    """Parse Pajek. A node is named by its label, or else by its number.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`. The third field of an edge is its attribute ``weight``.

    Returns
    -------
    Listing
    """
    tokens = Tokens(text.encode() + b"\n", b"\n")
    vertices, *sections = _select_network(tokens)
    sizes = _SIZES.match(vertices.arguments)
    if vertices.keyword != "*vertices" or sizes is None:
        raise _create_error(tokens, vertices.header, "must be *Vertices and the number of nodes")
    require_nodes(node_count := int(sizes[1]))
    parser = _EdgeParser(tokens, node_count, int(sizes[2] or 0), is_weighted=weights is not False)
    blocks = [parser.parse_section(section) for section in sections]
    edges = np.concatenate([np.empty((0, 2), np.int32), *(block.edges for block in blocks)])
    arc_count = sum(len(block.edges) for block in blocks if block.is_directed)

    labels = _parse_labels(tokens, vertices, node_count)
    # A list of the numbers as text is needed only if the labels do not replace it.
    listing = create_listing(range(1, node_count + 1), edges, arc_count)
    if any(labels):
        listing = apply_labels(replace(listing, attributes={"label": labels}), "label")
    else:
        listing = replace(listing, names=list(map(str, listing.names)))

    keys = ["weight"] if any(block.weights is not None for block in blocks) else []
    if weight_title(keys, weights) is None:
        return listing
    values = [np.ones(len(b.edges)) if b.weights is None else b.weights for b in blocks]
    listing = replace(listing, weights=np.concatenate(values), weight_source="attribute 'weight'")
    return with_weights_chosen(listing, weights is not False)


def _create_error(tokens: Tokens, token: int, cause: str) -> InputError:
    offset = int(tokens.starts[token])
    start, end = tokens.data.rfind(b"\n", 0, offset) + 1, tokens.data.index(b"\n", offset)
    line = tokens.data[start:end].decode()[:60]
    return InputError(f"invalid Pajek: line {tokens.get_line_number(token)} ({line!r}) {cause}")


def _split_sections(tokens: Tokens) -> Iterator[_Section]:
    """Yield the sections, without blank lines and comments."""
    line_ends = np.flatnonzero(tokens.first_characters == _NEWLINE).astype(tokens.spans.dtype)
    token_counts = np.diff(line_ends, prepend=line_ends.dtype.type(-1)) - 1
    lines = line_ends - token_counts
    first = tokens.first_characters.take(lines)
    has_content = (first != _NEWLINE) & (first != ord("%")) & (first != ord("#"))
    lines, token_counts = lines[has_content], token_counts[has_content]
    headers = np.flatnonzero(first[has_content] == ord("*")).tolist()
    if len(lines) and headers[:1] != [0]:
        raise _create_error(tokens, lines[0], "comes before *Vertices")
    for header, end in zip(headers, [*headers[1:], len(lines)], strict=False):
        start = int(lines[header])
        line = tokens.data[tokens.starts[start] : tokens.starts[start + token_counts[header]]]
        keyword, _, arguments = re.sub(r"\s+", " ", line.decode().lower()).partition(" ")
        body = slice(header + 1, end)
        yield _Section(keyword.partition(":")[0], arguments, start, lines[body], token_counts[body])


def _select_network(tokens: Tokens) -> list[_Section]:
    """Return the sections of the one network, wherever it is among the objects of a project."""
    networks: list[list[_Section]] = [[]]
    is_network = True
    for section in _split_sections(tokens):
        if section.keyword == "*network":
            if len(section.lines):
                raise _create_error(tokens, section.lines[0], "comes before *Vertices")
            networks.append([])
            is_network = True
        elif section.keyword in _OTHER_OBJECTS:
            is_network = False
        elif is_network:
            networks[-1].append(section)
        elif section.keyword != "*vertices":
            raise _create_error(tokens, section.header, "belongs to no *Network")
    networks = [sections for sections in networks if sections]
    check_graph_count(len(networks))
    return networks[0]


def _parse_numbers(
    tokens: Tokens, indices: Indices, number_type: pa.DataType, cause: str
) -> np.ndarray:
    """Convert the tokens `indices` to numbers, or raise an error with `cause` at the first bad."""
    strings = tokens.get_strings(indices)
    try:
        return view_as_numpy(pc.cast(strings, number_type))
    except pa.ArrowInvalid:
        pass
    # Arrow does not report the index, so bisect for it.
    while len(strings) > 1:
        middle = len(strings) // 2
        try:
            pc.cast(strings[:middle], number_type)
            strings, indices = strings[middle:], indices[middle:]
        except pa.ArrowInvalid:
            strings = strings[:middle]
    raise _create_error(tokens, indices[0], cause)


def _parse_nodes(
    tokens: Tokens, indices: Indices, node_count: int, *, allow_sign: bool = False
) -> Indices:
    """Convert the tokens `indices`, which number the nodes from 1, to node indices."""
    cause = f"needs node numbers from 1 to {node_count}"
    numbers = _parse_numbers(tokens, indices, pa.int32(), cause)
    nodes = (np.abs(numbers) if allow_sign else numbers) - 1
    is_invalid = (nodes < 0) | (nodes >= node_count)
    if is_invalid.any():
        raise _create_error(tokens, indices[is_invalid.argmax()], cause)
    return nodes


def _parse_labels(tokens: Tokens, vertices: _Section, node_count: int) -> list[str | None]:
    """Return the label of each node, or None. Coordinates and shapes are ignored."""
    nodes = _parse_nodes(tokens, vertices.lines, node_count)
    if (line_counts := np.bincount(nodes)).max(initial=0) > 1:
        repeated_line = vertices.lines[nodes == line_counts.argmax()][1]
        raise _create_error(tokens, repeated_line, "repeats the number of a node")
    has_label = vertices.token_counts > 1
    nodes, label_tokens = nodes[has_label], vertices.lines[has_label] + 1
    spans = tokens.spans.take(label_tokens, axis=0)
    quoted = np.flatnonzero(tokens.first_characters[label_tokens] == _QUOTE)
    if len(quoted):
        line_ends = tokens.starts[(vertices.lines + vertices.token_counts)[has_label][quoted]]
        closing = _find_closing_quotes(tokens, spans[quoted, 0], line_ends)
        if (is_unclosed := closing >= line_ends).any():
            token = label_tokens[quoted[is_unclosed.argmax()]]
            raise _create_error(tokens, token, "has a label with no closing quote")
        spans[quoted, 0] += 1
        spans[quoted, 1] = closing
    texts = slice_strings(tokens.data, spans, np.arange(len(spans))).to_pylist()
    if b"&" in tokens.data or b"\\" in tokens.data:
        texts = [unescape_entities(text.replace('\\"', '"'), by_name=False) for text in texts]
    if len(nodes) == node_count and (np.diff(nodes) > 0).all():
        return texts
    labels = np.full(node_count, None)
    labels[nodes] = texts
    return labels.tolist()


def _find_closing_quotes(tokens: Tokens, openings: Indices, line_ends: Indices) -> Indices:
    """Return the offset of the quote after each opening one, or an offset past its line's end."""
    is_quote = tokens.characters[: line_ends[-1] + 1] == _QUOTE
    is_quote[-1] = True  # A sentinel, for a last label with no closing quote.
    quotes = np.flatnonzero(is_quote)
    closing = np.searchsorted(quotes, openings, side="right")
    # A backslash escapes a quote, unless that is the last of its line, as in "C:\".
    for label in np.flatnonzero(tokens.characters[quotes[closing] - 1] == _BACKSLASH):
        index = closing[label]
        while (
            tokens.data[quotes[index] - 1] == _BACKSLASH
            and index + 1 < len(quotes)
            and quotes[index + 1] < line_ends[label]
        ):
            index += 1
        closing[label] = index
    return quotes[closing]


@dataclass(frozen=True)
class _EdgeParser:
    """Parses the sections that follow ``*Vertices``. `first_mode_count` is 0 with one mode."""

    tokens: Tokens
    node_count: int
    first_mode_count: int
    is_weighted: bool

    def parse_section(self, section: _Section) -> _EdgeBlock:
        if section.keyword in ("*arcs", "*edges"):
            return self.parse_pairs(section)
        if section.keyword in ("*arcslist", "*edgeslist"):
            return self.parse_adjacency_lists(section)
        if section.keyword == "*matrix":
            return self.parse_matrix(section)
        raise _create_error(self.tokens, section.header, "is not a section of edges")

    def parse_pairs(self, section: _Section) -> _EdgeBlock:
        """Parse lines of ``[relation:] source target [weight] [parameters]``."""
        tokens = self.tokens
        has_relation = tokens.characters[tokens.ends[section.lines] - 1] == _COLON
        sources, token_counts = section.lines + has_relation, section.token_counts - has_relation
        if (token_counts < 2).any():
            raise _create_error(tokens, section.lines[token_counts.argmin()], "has no target")
        endpoints = np.column_stack([sources, sources + 1]).ravel()
        edges = _parse_nodes(tokens, endpoints, self.node_count).reshape(-1, 2)
        block = _EdgeBlock(edges, section.keyword == "*arcs")

        has_weight = token_counts > 2
        first = tokens.first_characters[sources + 2]
        words = np.flatnonzero(has_weight & ((first < ord("0")) | (first > ord("9"))))
        is_parameter = pc.match_substring_regex(
            tokens.get_strings(sources[words] + 2), _NOT_A_WEIGHT
        )
        has_weight[words] = view_as_numpy(pc.cast(is_parameter, pa.uint8())) == 0
        if not has_weight.any():
            return block
        weights = np.ones(len(edges))
        cause = (
            f"has a weight that is not a number; correct it, or give {setting('weights', False)}"
        )
        try:
            weight_tokens = sources[has_weight] + 2
            weights[has_weight] = _parse_numbers(tokens, weight_tokens, pa.float64(), cause)
        except InputError:
            if self.is_weighted:
                raise
        return block._replace(weights=weights)

    def parse_adjacency_lists(self, section: _Section) -> _EdgeBlock:
        """Parse lines of ``source target...``. The sign of a number is ignored."""
        sources = np.repeat(section.lines, section.token_counts - 1)
        targets = _expand_ranges(section.lines + 1, section.token_counts - 1)
        endpoints = np.column_stack([sources, targets]).ravel()
        nodes = _parse_nodes(self.tokens, endpoints, self.node_count, allow_sign=True)
        return _EdgeBlock(nodes.reshape(-1, 2), section.keyword == "*arcslist")

    def parse_matrix(self, section: _Section) -> _EdgeBlock:
        """Parse an adjacency matrix. With two modes, the rows are the first mode's nodes."""
        row_count = self.first_mode_count or self.node_count
        column_count = self.node_count - self.first_mode_count
        indices = _expand_ranges(section.lines, section.token_counts)
        if column_count < 0 or len(indices) not in (0, row_count * column_count):
            cause = f"needs {row_count} × {column_count} entries; got {len(indices)}"
            raise _create_error(self.tokens, section.header, cause)
        entries = _parse_numbers(self.tokens, indices, pa.float64(), "has a non-numeric entry")
        nonzero = np.flatnonzero(entries)
        rows, columns = np.divmod(nonzero, column_count)
        edges = np.column_stack([rows, columns + self.first_mode_count]).astype(np.int32)
        return _EdgeBlock(edges, self.first_mode_count == 0, entries[nonzero])


def _expand_ranges(starts: Indices, lengths: Indices) -> Indices:
    """Concatenate ``range(start, start + length)`` for each start and length."""
    return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
