"""Parse GML: pairs of a key and a value, where a value may be a bracketed list of pairs."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import InputError
from irnet.io.graph_parsers.assembly import (
    SparseColumn,
    add_edge_weights,
    add_node_attributes,
    check_graph_count,
    parse_number,
    resolve_endpoints,
    unescape_entities,
)
from irnet.io.graph_parsers.tokens import Indices, Tokens, pack_strings, view_as_numpy
from irnet.io.network import Listing

# Group 1 is the text up to the next comment: a "#" at the start of a token, outside quotes.
_UNTIL_COMMENT = re.compile(r'((?:[^"#]++|"[^"]*+"?|(?<=[^\s\[\]"])#)*+)(?:#.*)?')
_KEY = re.compile(r"\w+", re.ASCII)
_OPEN, _CLOSE, _QUOTE = b'[]"'

Fields = dict[str, tuple[Indices, Indices]]
"""For each key of the nodes or of the edges: the index of each owner, and of its value token."""


def parse_gml(text: str, weights: bool | str | int) -> Listing:
    """Parse GML. A node is named by its ``label``, its ``name``, or else its ``id``.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`.

    Returns
    -------
    Listing
    """
    if "#" in text:
        text = "".join(_UNTIL_COMMENT.findall(text))
    document = _Document(text.encode())
    graphs = document.find_pairs("graph", depth=0, is_list=True)
    check_graph_count(len(graphs))
    document.restrict_to(graphs[0])
    node_count, node_fields = document.collect_fields("node")
    edge_count, edge_fields = document.collect_fields("edge")

    ids = document.pop_required(node_fields, "node", "id", node_count)
    sources = document.pop_required(edge_fields, "edge", "source", edge_count)
    targets = document.pop_required(edge_fields, "edge", "target", edge_count)
    strings = document.get_strings(np.append(ids, np.column_stack([sources, targets])))
    names, edges = strings[:node_count].to_pylist(), resolve_endpoints(strings, node_count)
    flags = document.value_tokens[document.find_pairs("directed", depth=1, is_list=False)]
    is_directed = 1 in map(parse_number, document.get_strings(flags).to_pylist())

    listing = Listing(names, edges, is_directed)
    listing = add_node_attributes(listing, document.to_columns(node_fields), ["label", "name"])
    return add_edge_weights(listing, document.to_columns(edge_fields), weights)


class _Document:
    """The pairs of a file as arrays: `key_codes` into `keys`, `value_tokens` and `depths`."""

    def __init__(self, data: bytes) -> None:
        self.tokens = tokens = Tokens(data, b"[]", b'"')
        self.has_entities = b"&" in data
        first = tokens.first_characters
        if data.count(b'"') % 2:
            raise self.create_error(len(tokens) - 1, "has a string with no closing quote")
        is_close = first == _CLOSE
        depths = np.cumsum((first == _OPEN).view(np.int8) - is_close.view(np.int8), dtype=np.int32)
        if depths.min(initial=0) < 0:
            raise self.create_error(int((depths < 0).argmax()), "has a stray ']'")
        # Without the closing brackets, keys and values alternate.
        key_tokens = np.flatnonzero(~is_close)[::2].copy()
        encoded = pc.dictionary_encode(tokens.get_strings(key_tokens))
        self.keys: list[str] = encoded.dictionary.to_pylist()
        self.key_codes = view_as_numpy(encoded.indices)
        self.value_tokens = key_tokens + 1
        is_key = np.array([bool(_KEY.fullmatch(key)) for key in self.keys], bool)[self.key_codes]
        is_valid = is_key & ~np.append(is_close, True)[self.value_tokens]
        if not is_valid.all():
            pair = int(is_valid.argmin())
            key = self.keys[self.key_codes[pair]][:60]
            cause = f"has no value for {key!r}" if is_key[pair] else f"has a stray {key!r}"
            raise self.create_error(key_tokens[pair], cause)
        if len(depths) and depths[-1]:
            raise self.create_error(len(tokens) - 1, "ends inside a list, with no ']'")
        self.depths = depths[key_tokens]
        self.is_list = first[self.value_tokens] == _OPEN

    def create_error(self, token: int, cause: str) -> InputError:
        return InputError(f"invalid GML: line {self.tokens.get_line_number(token)} {cause}")

    def find_pairs(self, key: str, depth: int, is_list: bool) -> Indices:
        """Return the indices of the pairs at `depth` whose key is `key`, in any case."""
        is_match = np.array([name.lower() == key for name in self.keys], bool)
        pairs = np.flatnonzero((self.depths == depth) & (self.is_list == is_list))
        return pairs[is_match[self.key_codes[pairs]]]

    def restrict_to(self, pair: int) -> None:
        """Discard the pairs outside the top-level list `pair`."""
        is_outside = np.append(self.depths[pair + 1 :] == 0, True)
        inside = slice(pair + 1, pair + 1 + is_outside.argmax())
        self.key_codes, self.value_tokens = self.key_codes[inside], self.value_tokens[inside]
        self.depths, self.is_list = self.depths[inside], self.is_list[inside]

    def collect_fields(self, element: str) -> tuple[int, Fields]:
        """Count the lists ``node`` or ``edge``, and group their scalar pairs by key."""
        elements = self.find_pairs(element, depth=1, is_list=True)
        is_element = np.zeros(len(self.depths), bool)
        is_element[elements] = True
        children = np.flatnonzero(self.depths == 1)
        lengths = np.diff(children, append=len(self.depths))
        is_inside = np.repeat(is_element[children], lengths)
        pairs = np.flatnonzero(is_inside & (self.depths == 2) & ~self.is_list)
        owners = np.cumsum(is_element, dtype=np.int32) - 1
        # NumPy sorts integers of up to 16 bits by radix.
        codes = self.key_codes[pairs].astype(np.min_scalar_type(len(self.keys)))
        counts = np.bincount(codes, minlength=len(self.keys))
        groups = np.split(pairs[np.argsort(codes, kind="stable")], counts.cumsum()[:-1])
        return len(elements), {
            key: (owners[group], self.value_tokens[group])
            for key, group in zip(self.keys, groups, strict=True)
            if len(group)
        }

    def pop_required(self, fields: Fields, element: str, key: str, count: int) -> Indices:
        """Remove a field that each of `count` elements has once, and return its value tokens."""
        owners, tokens = fields.pop(key, (np.empty(0, int), np.empty(0, int)))
        value_counts = np.bincount(owners, minlength=count)
        if len(invalid := np.flatnonzero(value_counts != 1)):
            quantity = "more than one" if value_counts[invalid[0]] else "no"
            raise InputError(f"invalid GML: {element} {invalid[0] + 1} has {quantity} {key}")
        return tokens

    def get_strings(self, tokens: Indices) -> pa.Array:
        """Return value tokens without their quotes, and with their entities decoded."""
        strings = pc.ascii_trim(self.tokens.get_strings(tokens), '"')
        if self.has_entities and pc.any(pc.match_substring(strings, "&")).as_py():
            return pack_strings(list(map(unescape_entities, strings.to_pylist())))
        return strings

    def to_columns(self, fields: Fields) -> dict[str, SparseColumn]:
        """Convert unquoted values to numbers, except labels: ``007`` is a name."""
        columns = {}
        for key, (owners, tokens) in fields.items():
            values = self.get_strings(tokens).to_pylist()
            columns[key] = SparseColumn(owners.tolist(), values)
            if key != "label":
                unquoted = np.flatnonzero(self.tokens.first_characters[tokens] != _QUOTE)
                for index in unquoted.tolist():
                    values[index] = parse_number(values[index])
        return columns
