"""Many graphs of one size, of up to 16 nodes, at once.

In `rows`, bit u of ``rows[v, graph]`` says whether v and u are linked. A graph's *code* is the
upper triangle of its adjacency matrix, row by row, packed into bytes.
"""

from collections.abc import Sequence

import numpy as np

from irnet.model import graph6
from irnet.model.canonical import as_igraph
from irnet.model.shapes import Shape

_REFINEMENTS = 3


def rows_of(codes: Sequence[bytes], size: int) -> np.ndarray:
    """Read codes."""
    first, second = np.triu_indices(size, 1)
    bits, linked = _bits(codes).T[: len(first)], np.zeros((size, size, len(codes)), np.uint16)
    linked[first, second] = linked[second, first] = bits
    return np.einsum("vug,u->vg", linked, (1 << np.arange(size)).astype(np.uint16))


def codes_of(rows: np.ndarray, order: np.ndarray) -> list[bytes]:
    """Write codes, with node ``order[graph, i]`` renumbered as i."""
    nodes = np.ascontiguousarray(order.T, np.uint16)
    first, second = np.triu_indices(len(rows), 1)
    bits = np.take_along_axis(rows, nodes, axis=0)[first] >> nodes[second] & 1
    packed = np.packbits(np.ascontiguousarray(bits.T, np.uint8), axis=1)
    return packed.view(f"V{packed.shape[1]}").ravel().tolist()


def code_of(shape: Shape) -> bytes:
    """Return the code of a graph as it is numbered."""
    rows = [[sum(1 << other for other in row)] for row in shape.neighbours]
    return codes_of(np.array(rows, np.uint16), np.arange(shape.size)[None])[0]


def edges_of(codes: Sequence[bytes], size: int) -> np.ndarray:
    """Return the sorted edges of graphs that have equally many."""
    pairs = np.transpose(np.triu_indices(size, 1))
    return pairs[np.nonzero(_bits(codes))[1]].reshape(len(codes), -1, 2)


def graph6_of(rows: np.ndarray) -> list[str]:
    """Write what `graph6.encode` does."""
    blank = np.frombuffer(f"{graph6.encode(len(rows), [])} ".encode(), np.uint8)
    text = np.tile(blank[:, None], rows.shape[1])
    for pair, (v, u) in enumerate(zip(*np.tril_indices(len(rows), -1), strict=True)):
        text[1 + pair // 6] += (rows[v] >> u & 1).astype(np.uint8) << 5 - pair % 6
    return text.T.tobytes().decode().split()


def refined_order(rows: np.ndarray) -> np.ndarray:
    """Sort each graph's nodes by their colours, so that nearly all isomorphic graphs coincide."""
    nodes = np.arange(len(rows), dtype=np.uint32)
    return np.sort(np.ascontiguousarray(_colours(rows).T, np.uint32) << 4 | nodes) & 15


def canonical_codes(codes: Sequence[bytes], size: int) -> tuple[list[bytes], list[int]]:
    """Return the codes in the numbering of `Shape.canonical`, and the counts of automorphisms."""
    rows, orders = rows_of(codes, size), list[int]()
    symmetries = _twin_symmetries(rows).tolist()
    for index, edges in enumerate(edges_of(codes, size)):
        graph = as_igraph(size, edges.data)
        orders += graph.canonical_permutation()
        symmetries[index] = symmetries[index] or graph.count_automorphisms()
    return codes_of(rows, np.frombuffer(bytes(orders), np.uint8).reshape(-1, size)), symmetries


def _twin_symmetries(rows: np.ndarray) -> np.ndarray:
    """Return |Aut| where the colours tell all nodes but twins apart, and 0 elsewhere.

    Twins have the same neighbours, apart from each other. Symmetries that only permute them number
    ∏ (each node's place among its twins).
    """
    bits, colours = (1 << np.arange(len(rows))).astype(np.uint16)[:, None], _colours(rows)
    are_twins = (rows[:, None] ^ rows) & ~(bits[:, None] | bits) == 0
    places = (are_twins & np.tri(len(rows), dtype=bool)[:, :, None]).sum(axis=1, dtype=np.uint8)
    is_decided = (are_twins == (colours[:, None] == colours)).all(axis=(0, 1))
    return places.prod(axis=0, dtype=np.int64) * is_decided


def _colours(rows: np.ndarray) -> np.ndarray:
    """Colour refinement: start from the degree, and hash each colour with the neighbours' sum."""
    linked = rows[:, None] >> np.arange(len(rows), dtype=np.uint16)[:, None] & 1
    colours = np.bitwise_count(rows).astype(np.uint16)
    for _ in range(_REFINEMENTS):
        colours *= np.uint16(40503)
        colours ^= colours >> 7
        colours = 31 * colours + np.einsum("vug,ug->vg", linked, colours)
    return colours


def _bits(codes: Sequence[bytes]) -> np.ndarray:
    return np.unpackbits(np.frombuffer(b"".join(codes), np.uint8).reshape(len(codes), -1), axis=1)
