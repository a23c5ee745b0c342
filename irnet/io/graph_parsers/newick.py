"""Parse Newick trees without recursion, so that depth is no limit."""

import re

import numpy as np

from irnet.errors import InputError, notify
from irnet.io.converting import with_weights_chosen
from irnet.io.formats import NEWICK_COMMENT, NEWICK_QUOTED_LABEL, deduplicate_names
from irnet.io.network import Listing

_SKIP = rf"\s*+(?:{NEWICK_COMMENT}\s*+)*+"
_WORD = r"[^\s()\[\],:;]++"
# A label and a branch length, both optional, and the next delimiter. The delimiter is empty at the
# end of the text, and at a character that is not valid there.
_SEGMENT = re.compile(
    rf"{_SKIP}(?:({NEWICK_QUOTED_LABEL})|((?!['\"]){_WORD}(?:[ ]++{_WORD})*+))?"
    rf"{_SKIP}(?::{_SKIP}({_WORD})?{_SKIP})?([(),;]?)"
)


def parse_newick(text: str, weights: bool | str | int) -> Listing:
    """Parse one or more Newick trees as a directed forest, with edges from child to parent.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`. A branch length is a distance, so it is not a weight.

    Returns
    -------
    Listing
        The nodes in preorder, with the attribute ``branch_length`` if any has one. The k-th node
        is named ``node_k`` if it has no label, and a repeated label gets a suffix: ``A``, ``A_2``.
    """
    parents: list[int] = []
    labels: list[str] = []
    lengths: list[float | None] = []
    stack = [-1]  # The nodes whose ")" is still to come, above the parent of a root.
    closed_node = None  # The node whose ")" was the last delimiter.
    for segment in _SEGMENT.finditer(text):
        quoted, unquoted, length, delimiter = segment.groups()
        has_content = bool(quoted or unquoted or length)
        if not delimiter and segment.end() < len(text):
            raise _create_error(text, segment.end(), f"unexpected {text[segment.end()]!r}")
        if delimiter == "(" and (has_content or closed_node is not None):
            raise _create_error(text, segment.end() - 1, "expected ',' or ';' before '('")
        if delimiter in (";", "") and len(stack) > 1:
            raise _create_error(text, segment.end() - 1, f"{len(stack) - 1} '(' not closed")
        if delimiter in (",", ")") and len(stack) == 1:
            raise _create_error(text, segment.end() - 1, f"{delimiter!r} outside parentheses")

        node = closed_node
        if node is None:
            if delimiter in (";", "") and not has_content:
                continue
            node = len(parents)
            parents.append(stack[-1])
            labels.append("")
            lengths.append(None)
        labels[node] = quoted[1:-1].replace(quoted[0] * 2, quoted[0]) if quoted else unquoted or ""
        try:
            lengths[node] = float(length) if length else None
        except ValueError:
            cause = f"branch length {length[:60]!r} is not a number"
            raise _create_error(text, segment.start(3), cause) from None
        if delimiter == "(":
            stack.append(node)
        closed_node = stack.pop() if delimiter == ")" else None
    if not parents:
        raise InputError("the file contains no tree")

    edges = np.column_stack([np.arange(len(parents)), parents]).astype(np.int32)
    attributes = {"branch_length": lengths} if lengths.count(None) < len(lengths) else {}
    listing = Listing(_assign_names(labels), edges[edges[:, 1] >= 0], True, attributes=attributes)
    return with_weights_chosen(listing, weights)


def _assign_names(labels: list[str]) -> list[str]:
    nonempty = list(filter(None, labels))
    if len(set(nonempty)) < len(nonempty):
        notify("labels repeat, so each later occurrence is named with a suffix: _2, _3, ...")
    candidates = [label or f"node_{number}" for number, label in enumerate(labels, start=1)]
    return deduplicate_names(candidates, labels)


def _create_error(text: str, offset: int, cause: str) -> InputError:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return InputError(f"invalid Newick: line {line}, column {column}: {cause}")
