"""The classes of a large ensemble of trees, held as arrays and described on demand."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from irnet.enumerate.exact import as_weight, weight_cells
from irnet.enumerate.names import tree_name
from irnet.enumerate.plan import is_ranked
from irnet.enumerate.trees import any_rule, isotropic, limbs, text
from irnet.enumerate.trees.codes import code_of, shapes_of
from irnet.enumerate.trees.statistics import degree_keys
from irnet.enumerate.trees.weights import Weights
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.results.report import Batch, cell_text
from irnet.support.parallel import map_on_threads, spans

ROWS_PER_BATCH = 4096

_BITS_OF_A_FLOAT = 1000  # with a longer denominator, a decimal may be too small for a float


class TreeListing:
    """A `irnet.enumerate.listing.Listing` whose rows are written by compiled code."""

    def __init__(self, size: int, model: Model, top: int | None, workers: int) -> None:
        self._size, self._model, self._workers = size, model, workers
        if is_ranked(size, model, kept=top):
            self._weights = isotropic.likeliest(size, model, workers, top)
        else:
            self._weights = any_rule.whole_level(size, model, workers)
        self._order = self._weights.likeliest(top)
        self._descriptions: dict[tuple[int, int], tuple[str, str]] = {}

    def __len__(self) -> int:
        return len(self._order)

    def entries(self, places: range) -> Iterator[tuple[Shape, Any]]:
        """Yield the shape and the weight of the classes at these places."""
        for span in spans(len(places), ROWS_PER_BATCH):
            part = self._part(places[span.start : span.stop])
            weights = (as_weight(weight, self._model) for weight in part.exact())
            yield from zip(shapes_of(part.codes, self._size), weights, strict=True)

    def weight(self, shape: Shape) -> Any:
        """Return the weight of a class. The listing must be whole."""
        code = code_of(shape, self._model.directed) if shape.is_tree else 0
        codes, rows = self._weights.codes, self._by_code
        row = rows[np.searchsorted(codes, code, sorter=rows) % len(rows)]
        found = self._weights.at(slice(row, row + 1)).exact()[0] if codes[row] == code else 0
        return as_weight(found, self._model)

    def batches(self) -> Iterator[Batch]:
        """Yield the table's rows."""
        return map_on_threads(self._batch, spans(len(self), ROWS_PER_BATCH), self._workers)

    def _part(self, places: range) -> Weights:
        return self._weights.at(self._order[places.start : places.stop])

    def _batch(self, places: range) -> Batch:
        part, size = self._part(places), self._size
        degrees, names = zip(*self._describe(part.codes), strict=True)
        return (
            [str(size)] * len(places),
            text.graph6_codes(part.codes, size),
            *self._weight_columns(part),
            degrees,
            text.automorphisms(part.codes, size, self._model.directed),
            names,
        )

    def _weight_columns(self, part: Weights) -> Sequence[Sequence[str]]:
        if self._denominator is None:
            cells = (weight_cells(as_weight(weight, self._model)) for weight in part.exact())
            return list(zip(*cells, strict=True))
        numerators = part.numerators[:, 0]
        ratios = limbs.approximate_ratios(numerators, part.denominator)
        decimals = ("%.6g " * len(ratios) % tuple(ratios)).split()
        return text.fractions(numerators, self._denominator), decimals

    def _describe(self, codes: np.ndarray) -> list[tuple[str, str]]:
        """Return each tree's degrees and name, which its degrees and its root's degree decide."""
        roots = codes & -codes if self._model.directed else np.zeros_like(codes)
        keys = list(zip(degree_keys(codes, self._size).tolist(), roots.tolist(), strict=True))
        examples = dict(zip(keys, range(len(keys)), strict=True))
        new = list(examples.keys() - self._descriptions.keys())
        shapes = shapes_of(codes[[examples[key] for key in new]], self._size)
        for key, shape in zip(new, shapes, strict=True):
            name = tree_name(shape, self._model.directed)
            self._descriptions[key] = cell_text(shape.degrees), name
        return list(map(self._descriptions.__getitem__, keys))

    @cached_property
    def _by_code(self) -> np.ndarray:
        return np.argsort(self._weights.codes)

    @cached_property
    def _denominator(self) -> text.Denominator | None:
        """The denominator, if compiled code can write the weights."""
        denominator = self._weights.denominator
        is_plain = not self._model.symbolic and denominator.bit_length() < _BITS_OF_A_FLOAT
        return text.factored(denominator) if is_plain and len(self._weights.codes) > 1 else None
