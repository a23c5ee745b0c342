"""Split text into tokens with array operations, without a Python object for each token."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]

# Character classes. _QUOTED has the bits of all the others, so `|=` overrides them.
_SPACE, _WORD, _PUNCTUATION, _QUOTED = 0, 1, 2, 3
_BLOCK_BYTES = 1 << 18


class Tokens:
    """The tokens of UTF-8 text: runs of non-whitespace, and single punctuation characters.

    Parameters
    ----------
    data
        The text.
    punctuation
        The characters that are tokens by themselves.
    quote
        If given, the text from one such character to the next is a token, quotes included.

    Examples
    --------
    >>> tokens = Tokens(b'node[label "a [b]"]', b"[]", b'"')
    >>> tokens.get_strings(np.arange(len(tokens))).to_pylist()
    ['node', '[', 'label', '"a [b]"', ']']
    """

    def __init__(self, data: bytes, punctuation: bytes, quote: bytes | None = None) -> None:
        self.data = data
        self.characters = np.frombuffer(data, np.uint8)
        self.spans = _find_spans(data, punctuation, quote)
        self.starts, self.ends = self.spans.T
        self.first_characters = self.characters[self.starts]

    def __len__(self) -> int:
        return len(self.spans)

    def get_strings(self, indices: Indices) -> pa.Array:
        """Return the tokens at `indices`."""
        return slice_strings(self.data, self.spans, indices)

    def get_line_number(self, index: int) -> int:
        """Return the line number of a token, counted from 1."""
        return self.data.count(b"\n", 0, self.starts[index]) + 1


def slice_strings(data: bytes, spans: Indices, indices: Indices) -> pa.Array:
    """Return ``data[start:end]`` for the rows `indices` of `spans`, which must not overlap."""
    # The flattened spans are the offsets of a string array whose odd elements are the gaps.
    string_type = pa.string() if spans.dtype == np.int32 else pa.large_string()
    buffers = [None, pa.py_buffer(spans.ravel()), pa.py_buffer(data)]
    strings = pa.Array.from_buffers(string_type, max(spans.size - 1, 0), buffers)
    # `pyarrow.array` would import pandas, which takes longer than parsing a small file.
    doubled = np.multiply(indices, 2, dtype=np.int64)
    selection = pa.Array.from_buffers(pa.int64(), len(doubled), [None, pa.py_buffer(doubled)])
    return pc.take(strings, selection)


def pack_strings(texts: list[str]) -> pa.Array:
    """Return `texts`, which must contain no NUL, as an Arrow array."""
    data = "\0".join([*texts, ""]).encode()
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
    spans = np.column_stack([np.append(0, ends + 1)[:-1], ends])
    return slice_strings(data, spans, np.arange(len(texts)))


def view_as_numpy(numbers: pa.Array) -> NDArray[Any]:
    """Return a read-only view of an array without nulls. `to_numpy` would import pandas."""
    return np.from_dlpack(numbers)


def _find_spans(data: bytes, punctuation: bytes, quote: bytes | None) -> Indices:
    """Return the start and end offset of every token, scanning in blocks that fit in cache."""
    class_table = bytes(
        _PUNCTUATION if code in punctuation else _SPACE if code <= ord(" ") else _WORD
        for code in range(256)
    )
    offset_type = np.int32 if len(data) < 2**31 else np.int64
    starts, ends = [], []
    last_class, is_quoted = _SPACE, False
    for offset in range(0, len(data) + 1, _BLOCK_BYTES):
        # The last block is padded with a space, which ends the last token.
        block = data[offset : offset + _BLOCK_BYTES]
        padding = [_SPACE] if len(block) < _BLOCK_BYTES else []
        translated = bytearray([last_class]) + block.translate(class_table) + bytes(padding)
        classes = np.frombuffer(translated, np.uint8)
        if quote and (is_quoted or quote in block):
            is_quote = np.frombuffer(block, np.uint8) == ord(quote)
            is_inside = np.logical_xor.accumulate(is_quote) ^ is_quoted
            classes[1 : len(block) + 1] |= (is_inside | is_quote).view(np.uint8) * _QUOTED
            is_quoted = bool(is_inside[-1]) if block else False
        previous, current = classes[:-1], classes[1:]
        is_boundary = (previous != current) | (current == _PUNCTUATION)
        starts.append(
            np.flatnonzero(is_boundary & (current != _SPACE)).astype(offset_type) + offset
        )
        ends.append(np.flatnonzero(is_boundary & (previous != _SPACE)).astype(offset_type) + offset)
        last_class = int(classes[-1])
    spans = np.empty((sum(map(len, starts)), 2), offset_type)
    np.concatenate(starts, out=spans[:, 0])
    np.concatenate(ends, out=spans[:, 1])
    return spans
