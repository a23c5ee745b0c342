"""The classes of an ensemble of small graphs, held as codes and described many at a time."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np
from flint import fmpq

from irnet.enumerate.graphs import arrays, one_target
from irnet.enumerate.names import book_name
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.results.report import Batch, cell_text
from irnet.support.parallel import spans

ROWS_PER_BATCH = 4096


class GraphListing:
    """A `irnet.enumerate.listing.Listing` for rule (a)."""

    def __init__(self, size: int, model: Model, top: int | None, workers: int) -> None:
        self._size, self._links = size, model.links
        classes, self._denominator = one_target.class_weights(size, model, workers)
        self._classes = sorted(classes, reverse=True)[:top]

    def __len__(self) -> int:
        return len(self._classes)

    def entries(self, places: range) -> Iterator[tuple[Shape, Any]]:
        """Yield the shape and the weight of the classes at these places."""
        for span in spans(len(places), ROWS_PER_BATCH):
            numerators, codes, _ = self._columns(places[span.start : span.stop])
            all_edges = arrays.edges_of(codes, self._size).tolist()
            for numerator, edges in zip(numerators, all_edges, strict=True):
                shape = Shape(self._size, tuple(map(tuple, edges)))
                yield shape, fmpq(numerator, self._denominator)

    def weight(self, shape: Shape) -> Any:
        """Return the weight of a class. The listing must be whole."""
        return fmpq(self._numerators.get(arrays.code_of(shape.canonical()), 0), self._denominator)

    def batches(self) -> Iterator[Batch]:
        """Yield the table's rows."""

        @cache
        def describe(degrees: bytes) -> tuple[str, str]:
            return cell_text(list(degrees)), book_name(degrees, self._links)

        for span in spans(len(self), ROWS_PER_BATCH):
            numerators, codes, automorphisms = self._columns(span)
            rows, denominator = arrays.rows_of(codes, self._size), self._denominator
            descending = np.sort(np.bitwise_count(rows).T)[:, ::-1]
            degrees, names = zip(*map(describe, map(bytes, descending.tolist())), strict=True)
            yield (
                [str(self._size)] * len(span),
                arrays.graph6_of(rows),
                [str(fmpq(numerator, denominator)) for numerator in numerators],
                [f"{numerator / denominator:.6g}" for numerator in numerators],
                degrees,
                list(map(str, automorphisms)),
                names,
            )

    def _columns(self, places: range) -> list[tuple[Any, ...]]:
        return list(zip(*self._classes[places.start : places.stop], strict=True))

    @cached_property
    def _numerators(self) -> dict[bytes, int]:
        return {code: numerator for numerator, code, _ in self._classes}
