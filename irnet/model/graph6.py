"""McKay's graph6: the size, and then the upper triangle of the adjacency matrix, six bits a letter.

The pair u < v is bit v(v − 1)/2 + u, counted from the highest bit of the first letter.
"""

import re
from collections.abc import Iterable, Sequence
from math import isqrt

from irnet.errors import InputError

OFFSET = 63
"""Added to each group of six bits, which makes it a letter from ``?`` to ``~``."""

_LETTERS = bytes((OFFSET + value) % 256 for value in range(256))
_BITS_SET = {chr(OFFSET + value): [b for b in range(6) if value & 32 >> b] for value in range(64)}


def opening(size: int) -> str:
    """Return the letters with which the code of any graph of this size starts.

    >>> opening(4), opening(63)
    ('C', '~??~')
    """
    marks, letters = (0, 1) if size < 63 else (1, 3) if size < 63 << 12 else (2, 6)
    digits = (size >> 6 * place & 63 for place in reversed(range(letters)))
    return "~" * marks + bytes(digits).translate(_LETTERS).decode()


def size_of(code: str) -> int:
    """Return the number of nodes that a code opens with."""
    marks = len(code[:2]) - len(code[:2].lstrip("~"))
    digits = reversed(code[marks : (1, 4, 8)[marks]])
    return sum((ord(letter) - OFFSET) << 6 * place for place, letter in enumerate(digits))


def encode(size: int, edges: Iterable[Sequence[int]]) -> str:
    """Return the code of the graph with these edges, each given as u < v.

    >>> encode(4, [(0, 1), (0, 3), (1, 2)])
    'Ck'
    """
    groups = bytearray(_triangle_letters(size))
    for u, v in edges:
        place, bit = divmod(v * (v - 1) // 2 + u, 6)
        groups[place] |= 32 >> bit
    return opening(size) + groups.translate(_LETTERS).decode()


def decode(code: str) -> tuple[int, list[tuple[int, int]]]:
    """Return the size and the edges, each as u < v.

    >>> decode("Ck")
    (4, [(0, 1), (1, 2), (0, 3)])
    """
    if not re.fullmatch("[?-~]+", code):
        raise InputError("a graph6 code has only the characters from ? to ~")
    size = size_of(code)
    start = len(opening(size))
    if not code.startswith(opening(size)):
        raise InputError("a graph6 code that opens with ~ has more characters")
    if len(code) != (length := start + _triangle_letters(size)):
        raise InputError(f"graph6 for {size} nodes has {length} characters, not {len(code)}")
    edges = []
    for letter in re.finditer("[^?]", code[start:]):
        for bit in _BITS_SET[letter[0]]:
            pair = 6 * letter.start() + bit
            v = (1 + isqrt(1 + 8 * pair)) // 2
            if v < size:
                edges.append((pair - v * (v - 1) // 2, v))
    return size, edges


def _triangle_letters(size: int) -> int:
    return (size * (size - 1) // 2 + 5) // 6
