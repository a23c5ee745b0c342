"""Parse GraphML and GEXF as streams of expat events, without building a tree."""

import codecs
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from xml.parsers import expat

from irnet.errors import InputError
from irnet.io.formats import decode_text, format_encoding_hint, resolve_encoding
from irnet.io.graph_parsers.assembly import (
    SparseColumn,
    add_edge_weights,
    add_node_attributes,
    check_graph_count,
    create_listing,
    resolve_endpoints,
)
from irnet.io.graph_parsers.tokens import pack_strings
from irnet.io.network import Listing

XmlAttributes = dict[str, str]

_ELEMENTS = ("node", "edge")
_CONVERTERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["byte", "short", "int", "integer", "long", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
}
_ENCODING_ERRORS = (
    expat.errors.XML_ERROR_INCORRECT_ENCODING,
    expat.errors.XML_ERROR_UNKNOWN_ENCODING,
)
_GEXF_TIME_ATTRIBUTES = frozenset(["start", "end", "timestamp", "timestamps", "intervals"])


def parse_graphml(data: bytes, weights: bool | str | int, encoding: str) -> Listing:
    """Parse GraphML. The nodes and edges of nested graphs join those of the outer graph.

    Parameters
    ----------
    data, weights, encoding
        As for `parse_graph`.

    Returns
    -------
    Listing
        A node is named by its ``name``, its ``label``, yEd's label, or else its id.
    """
    handler = _GraphmlHandler(data, encoding)
    return handler.build_listing(weights, ["name", "label", "Label"])


def parse_gexf(data: bytes, weights: bool | str | int, encoding: str) -> Listing:
    """Parse GEXF. A dynamic graph gives every edge that exists at any time.

    Parameters
    ----------
    data, weights, encoding
        As for `parse_graph`.

    Returns
    -------
    Listing
        A node is named by its label, or else its id.
    """
    handler = _GexfHandler(data, encoding)
    listing = handler.build_listing(weights, ["label"])
    if handler.has_times:
        return replace(listing, unread=", ".join(filter(None, [listing.unread, "times"])))
    return listing


@dataclass
class _Declaration:
    """A GraphML ``<key>`` or a GEXF ``<attribute>``."""

    name: str
    type: str = "string"
    default: str = ""

    def convert(self, text: str) -> Any:
        """Return `text` as the declared type; as text if it is not valid; None if it is empty."""
        try:
            return _CONVERTERS.get(self.type, str)(text) if text else None
        except ValueError:
            return text


class _Handler:
    """Collects the nodes and edges of one document. Subclasses handle the other elements."""

    format_name: str

    def __init__(self, data: bytes, encoding: str) -> None:
        self.graph_count = self.arc_count = 0
        self.ids: list[str] = []
        self.endpoints: list[str] = []
        # These three are keyed by "node" or "edge", and then by the id of the attribute.
        # `builtins` are labels and weights that the format itself defines; `texts` override them.
        self.declarations: dict[str, dict[str, _Declaration]] = defaultdict(dict)
        self.texts = {
            element: defaultdict[str, SparseColumn](SparseColumn) for element in _ELEMENTS
        }
        self.builtins = {
            element: defaultdict[str, SparseColumn](SparseColumn) for element in _ELEMENTS
        }
        self.declaration = _Declaration("")
        self.text_parts: list[str] = []
        self.parse(data, encoding)

    def start_element(self, tag: str, attributes: XmlAttributes) -> None:
        raise NotImplementedError

    def end_element(self, tag: str) -> None:
        raise NotImplementedError

    def parse(self, data: bytes, encoding: str) -> None:
        if resolve_encoding(encoding) == "utf-8":
            self.parser = expat.ParserCreate()
            content = data.removeprefix(codecs.BOM_UTF8).lstrip()
        else:
            self.parser = expat.ParserCreate("utf-8")
            content = decode_text(data, encoding).lstrip().encode()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start_element
        self.parser.EndElementHandler = self.end_element
        try:
            self.parser.Parse(content, True)
        except InputError:
            raise
        except KeyError as error:
            line = self.parser.CurrentLineNumber
            raise InputError(f"invalid {self.format_name}: line {line} has no {error}") from None
        except (expat.ExpatError, LookupError, ValueError) as error:
            # Python raises the last two for a declared encoding that expat cannot use.
            message = f"invalid {self.format_name}: {error}"
            if not isinstance(error, expat.ExpatError) or _is_encoding_error(error, content):
                message += f"; {format_encoding_hint()}"
            raise InputError(message) from None
        finally:
            del self.parser  # It refers back to `self`, and the cycle would hold the lists.

    def start_text(self) -> None:
        """Collect character data until `end_text`. Elsewhere expat skips it, which is faster."""
        self.text_parts.clear()
        self.parser.CharacterDataHandler = self.text_parts.append

    def end_text(self) -> str:
        self.parser.CharacterDataHandler = None
        return "".join(self.text_parts)

    def build_columns(self, element: str) -> dict[str, SparseColumn]:
        """Convert the texts of `element` to typed columns. Several ids may share one name."""
        columns: dict[str, SparseColumn] = defaultdict(SparseColumn)
        declarations = self.declarations["all"] | self.declarations[element]
        for id, texts in self.texts[element].items():
            declaration = declarations.get(id, _Declaration(id))
            columns[declaration.name].indices += texts.indices
            columns[declaration.name].values += map(declaration.convert, texts.values)
        for declaration in declarations.values():
            if declaration.default:
                columns[declaration.name].default = declaration.convert(declaration.default)
        for id, builtin in self.builtins[element].items():
            name = declarations[id].name if id in declarations else id
            if name in columns:
                columns[name].fill_missing(builtin)
            else:
                columns[name] = builtin
        return dict(columns)

    def build_listing(self, weights: bool | str | int, label_keys: list[str]) -> Listing:
        check_graph_count(self.graph_count)
        edges = resolve_endpoints(pack_strings(self.ids + self.endpoints), len(self.ids))
        self.endpoints.clear()
        listing = create_listing(self.ids, edges, self.arc_count)
        listing = add_node_attributes(listing, self.build_columns("node"), label_keys)
        return add_edge_weights(listing, self.build_columns("edge"), weights)


class _GraphmlHandler(_Handler):
    format_name = "GraphML"

    def __init__(self, data: bytes, encoding: str) -> None:
        # For each open element: its local name, and its index if it is a node or an edge.
        self.stack: list[tuple[str, int]] = [("", 0)]
        self.edge_defaults: list[str | None] = [None]
        self.data_key = ""
        self.data_depth = 0  # The length of `stack` inside the open <data>, or 0.
        super().__init__(data, encoding)

    def start_element(self, tag: str, attributes: XmlAttributes) -> None:
        if ":" in tag:
            tag = _strip_prefix(tag)
        index = 0
        if self.data_depth:
            # A <data> with child elements has no value, apart from yEd's label.
            self.data_key = ""
            self.end_text()
            if tag == "NodeLabel":
                self.start_text()
            else:
                tag = "extension"
        elif tag == "edge":
            index = len(self.endpoints) // 2
            self.endpoints += attributes["source"], attributes["target"]
            if attributes.get("directed", self.edge_defaults[-1]) in ("true", "1", "directed"):
                self.arc_count += 1
        elif tag == "node":
            index = len(self.ids)
            self.ids.append(attributes["id"])
        elif tag == "data":
            self.data_key, self.data_depth = attributes.get("key", ""), len(self.stack) + 1
            self.start_text()
        elif tag == "graph":
            self.graph_count += self.stack[-1][0] not in _ELEMENTS
            self.edge_defaults.append(attributes.get("edgedefault", self.edge_defaults[-1]))
        elif tag == "key":
            id = attributes.get("id", "")
            name, type = attributes.get("attr.name", id), attributes.get("attr.type", "string")
            self.declaration = _Declaration(name, type)
            self.declarations[attributes.get("for", "all")][id] = self.declaration
        elif tag == "default":
            self.start_text()
        elif tag == "hyperedge":
            raise InputError("the graph has hyperedges; an edge must join two nodes")
        elif tag == "locator":
            raise InputError("a <locator> refers to a graph in another file; include that graph")
        self.stack.append((tag, index))

    def end_element(self, tag: str) -> None:
        tag, _ = self.stack.pop()
        if tag in _ELEMENTS:
            return
        if tag == "data":
            (owner, index), text = self.stack[-1], self.end_text()
            if text and self.data_key and owner in _ELEMENTS:
                self.texts[owner][self.data_key].append(index, text)
            self.data_depth = 0
        elif tag == "NodeLabel" and self.data_depth:
            (owner, index), label = self.stack[self.data_depth - 2], self.end_text().strip()
            # A yEd group has one label for its open state and one for its closed state.
            if label and owner == "node" and self.builtins[owner]["label"].indices[-1:] != [index]:
                self.builtins[owner]["label"].append(index, label)
        elif tag == "graph":
            self.edge_defaults.pop()
        elif tag == "default":
            self.declaration.default = self.end_text()


class _GexfHandler(_Handler):
    format_name = "GEXF"

    def __init__(self, data: bytes, encoding: str) -> None:
        self.stack: list[tuple[str, int]] = []  # The open nodes and edges, with their indices.
        self.default_edge_type: str | None = None
        self.attribute_class = ""
        self.is_dynamic = self.has_times = False
        super().__init__(data, encoding)

    def start_element(self, tag: str, attributes: XmlAttributes) -> None:
        tag = _strip_prefix(tag)
        if tag == "edge":
            self.open_element(tag, len(self.endpoints) // 2, attributes)
            self.endpoints += attributes["source"], attributes["target"]
            self.arc_count += attributes.get("type", self.default_edge_type) == "directed"
        elif tag == "node":
            self.open_element(tag, len(self.ids), attributes)
            self.ids.append(attributes["id"])
        elif tag == "attvalue" and self.stack and (text := attributes.get("value")):
            owner, index = self.stack[-1]
            self.texts[owner][attributes.get("for", attributes.get("id", ""))].append(index, text)
        elif tag == "graph":
            self.graph_count += 1
            self.default_edge_type = attributes.get("defaultedgetype")
            self.is_dynamic = attributes.get("mode") == "dynamic"
        elif tag == "attributes":
            self.attribute_class = attributes.get("class", "")
        elif tag == "attribute":
            id = attributes.get("id", "")
            self.declaration = _Declaration(attributes.get("title", id), attributes.get("type", ""))
            self.declarations[self.attribute_class][id] = self.declaration
        elif tag == "default":
            self.start_text()
        if self.is_dynamic and not _GEXF_TIME_ATTRIBUTES.isdisjoint(attributes):
            self.has_times = True

    def open_element(self, tag: str, index: int, attributes: XmlAttributes) -> None:
        self.stack.append((tag, index))
        for name in ("label", "weight"):
            if text := attributes.get(name):
                self.builtins[tag][name].append(index, text)

    def end_element(self, tag: str) -> None:
        tag = _strip_prefix(tag)
        if tag in _ELEMENTS:
            self.stack.pop()
        elif tag == "default":
            self.declaration.default = self.end_text()


def _strip_prefix(tag: str) -> str:
    return tag.rpartition(":")[2]


def _is_encoding_error(error: expat.ExpatError, content: bytes) -> bool:
    if expat.ErrorString(error.code) in _ENCODING_ERRORS:
        return True
    is_invalid_token = expat.ErrorString(error.code) == expat.errors.XML_ERROR_INVALID_TOKEN
    return is_invalid_token and content.decode(errors="ignore").encode() != content
