"""The classes of one size, likeliest first, however they are stored."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Protocol

from flint import fmpq

from irnet.enumerate import general
from irnet.enumerate.exact import as_weight, weight_cells
from irnet.enumerate.names import name_of
from irnet.enumerate.plan import compiled_or_plain, is_on_arrays
from irnet.model import Model, canonical
from irnet.model.shapes import Shape
from irnet.results.report import Batch, cell_text
lazy from irnet.enumerate.graphs.listing import GraphListing
lazy from irnet.enumerate.trees.listing import TreeListing


class Listing(Protocol):
    """What an `Ensemble` needs of its storage."""

    def __len__(self) -> int: ...

    def entries(self, places: range) -> Iterator[tuple[Shape, Any]]:
        """Yield the canonical shape and the weight of the classes at these consecutive places."""

    def weight(self, shape: Shape) -> Any:
        """Return the weight of a shape of this size. The listing must be whole."""

    def batches(self) -> Iterator[Batch]:
        """Yield the rows of the ensemble's table."""


def list_classes(size: int, model: Model, top: int | None, workers: int) -> Listing:
    """Enumerate with whichever enumerator suits the job."""
    if is_on_arrays(size, model):
        return GraphListing(size, model, top, workers)

    def compiled() -> Listing:
        return TreeListing(size, model, top, workers)

    plain = partial(GeneralListing, size, model, top, workers)
    return compiled_or_plain(size, model, top, compiled, plain)


class GeneralListing:
    """A `Listing` of canonical keys. Functions of r are ordered by their value at r = 1/2."""

    def __init__(self, size: int, model: Model, top: int | None, workers: int) -> None:
        self._model, self._workers = model, workers
        entries = sorted(general.class_weights(size, model, workers).items())
        half = fmpq(1, 2)
        entries.sort(key=lambda entry: entry[1](half) if model.symbolic else entry[1], reverse=True)
        self._entries = entries[:top]

    def __len__(self) -> int:
        return len(self._entries)

    def entries(self, places: range) -> Iterator[tuple[Shape, Any]]:
        return ((Shape.from_key(key), w) for key, w in self._entries[places.start : places.stop])

    def weight(self, shape: Shape) -> Any:
        key = shape.key(rooted=self._model.directed)
        return self._weights.get(key, as_weight(0, self._model))

    def batches(self) -> Iterator[Batch]:
        job = partial(_batch, self._model)
        return (batch for _, batch in general.map_classes(job, self._entries, self._workers))

    @cached_property
    def _weights(self) -> dict[str, Any]:
        return dict(self._entries)


def _batch(model: Model, entries: Sequence[tuple[str, Any]]) -> Batch:
    rows = []
    for key, weight in entries:
        shape = Shape.from_key(key)
        if shape.is_tree:
            symmetries = canonical.tree_automorphisms(shape.neighbours, model.directed)
        else:
            symmetries = canonical.graph_automorphisms(shape.size, shape.edges)
        numbers = (shape.degrees, symmetries)
        name = name_of(shape, model)
        rows.append(
            [str(shape.size), shape.graph6, *weight_cells(weight), *map(cell_text, numbers), name]
        )
    return list(zip(*rows, strict=True))
