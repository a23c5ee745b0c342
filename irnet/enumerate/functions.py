"""Measure each class with a user's function.

A class has no node numbers, so the function is tried on several numberings, which must agree.
Their differences also show how far its floats are rounded, and floats that close are one outcome.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from math import isclose, isfinite
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from irnet.enumerate.exact import totals
from irnet.enumerate.listing import Listing
from irnet.errors import InputError, option
from irnet.model import Model
from irnet.model.nucleus import Nucleus
from irnet.model.shapes import Shape
from irnet.model.user_observables import Form, check_form, named_numbers, same_names
from irnet.support.progress import track

FEWEST_NUMBERINGS = 200  # over all the classes; each has at least two

# A larger difference between two numberings is no rounding error.
_MOST_RELATIVE_ROUNDING, _NEAR_ZERO = 1e-6, 1e-9
_LEAST_RELATIVE_ROUNDING = 1e-14


def check_form_for(model: Model, form: Form) -> None:
    """Refuse a form in which this model's networks cannot be given."""
    check_form(form)
    if form == "nucleus" and not model.grows_trees:
        raise InputError(f"{option('form')}'nucleus' needs a model that grows trees")


def measure(
    listing: Listing, model: Model, function: Callable[[Any], Any], name: str, form: Form
) -> tuple[tuple[str, ...], list[Any], list[Any]]:
    """Return the names of what a function gives, and its value and the weight of each class."""
    check_form_for(model, form)
    random, numberings = Random(0), max(2, FEWEST_NUMBERINGS // len(listing))
    values, weights, rounding, fields = [], [], _Rounding(), _Fields(name)
    with track("Measuring each class", len(listing)) as advance:
        for shape, weight in listing.entries(range(len(listing))):
            others = (_renumbered(shape, model, form, random) for _ in range(numberings - 1))
            results = [function(_FORMS[form](each, model)) for each in (shape, *others)]
            results = list(map(fields.record, results))
            first, *repeats = (_plain(result, shape) for result in results)
            if not all(rounding.agree(first, repeat) for repeat in repeats):
                raise InputError(
                    f"the function {name} depends on node numbers or on chance: it gives several "
                    f"values for the class {shape.graph6}; simulate can measure it"
                )
            values.append(first)
            weights.append(weight)
            advance(1)
    return *fields.tabulate(rounding.merged(values)), weights


def joint_outcomes(
    listing: Listing, model: Model, wanted: Mapping[str, Any], form: Form
) -> tuple[tuple[str, ...], Iterator[tuple[tuple[Any, ...], Any]]]:
    """Return the names of all the numbers that are wanted, and each class's values and weight."""
    names, columns, weights = list[str](), [], list[Any]()
    for name, each in wanted.items():
        if callable(each):
            parts, values, weights = measure(listing, model, each, name, form)
            if parts == (name,) and isinstance(values[0], tuple):
                parts = same_names(named_numbers(value, name)[0] for value in values)
            columns.append([value if parts != (name,) else (value,) for value in values])
        else:
            shapes, parts = listing.entries(range(len(listing))), (name,)
            columns.append([(each.of(shape, model.links),) for shape, _ in shapes])
        names += parts
    rows = (tuple(chain(*row)) for row in zip(*columns, strict=True))
    return tuple(names), zip(rows, weights, strict=True)


class _Fields:
    """The keys of a function that returns mappings or named tuples, which become its columns."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._key_orders: set[tuple[Any, ...] | None] = set()  # None for a result without keys
        self._are_all_counters = True

    def record(self, result: Any) -> Any:
        """Record the keys of `result`, and return it, as a mapping if it is a named tuple."""
        result = result._asdict() if hasattr(result, "_asdict") else result
        self._are_all_counters &= isinstance(result, Counter)
        self._key_orders.add(tuple(result) if isinstance(result, Mapping) else None)
        if isinstance(result, Mapping) and (result or not isinstance(result, Counter)):
            named_numbers(result, self._name)  # rejects values that are not numbers
        return result

    def tabulate(self, values: list[Any]) -> tuple[tuple[str, ...], list[Any]]:
        """Return the column names, and `values` with each tuple of (key, number) pairs as a row.

        The keys keep the function's order if it has only one. A key that a Counter lacks is 0.
        """
        if self._key_orders == {None}:
            return (self._name,), values
        if None in self._key_orders:
            raise InputError(f"the function {self._name} returns a mapping for only some networks")
        mappings = list(map(totals, values))  # keys that differ by rounding are now equal
        if not self._are_all_counters:
            same_names(self._format_names(mapping) for mapping in mappings)
        keys = sorted(set().union(*mappings), key=_get_sort_key)
        first_order, *other_orders = self._key_orders
        if first_order and not other_orders and set(first_order) >= set(keys):
            keys = list(first_order)
        if not keys:
            raise InputError(f"the function {self._name} always returns an empty Counter")
        rows = [tuple(mapping.get(key, 0) for key in keys) for mapping in mappings]
        return self._format_names(keys), rows

    def _format_names(self, keys: Iterable[Any]) -> tuple[str, ...]:
        return tuple(f"{self._name}[{key}]" for key in keys)


class _Rounding:
    """The rounding errors seen between numberings: relative, and absolute for values near 0."""

    def __init__(self) -> None:
        self._relative, self._absolute = _LEAST_RELATIVE_ROUNDING, 0.0

    def agree(self, a: Any, b: Any) -> bool:
        """Whether two values differ only by rounding."""
        if a == b:
            return True
        if isinstance(a, tuple) and isinstance(b, tuple):
            return len(a) == len(b) and all(map(self.agree, a, b, strict=True))
        if float not in (type(a), type(b)) or not {type(a), type(b)} <= {int, float}:
            return False
        if (larger := max(abs(a), abs(b))) < _NEAR_ZERO and not isclose(a, b):
            self._absolute = max(self._absolute, larger)
            return True
        self._relative = max(self._relative, abs(a - b) / larger)
        return self._relative <= _MOST_RELATIVE_ROUNDING

    def merged(self, values: Sequence[Any]) -> list[Any]:
        """Replace floats within a few rounding errors of each other by the shortest of them."""
        floats = {0.0 if abs(x) <= 4 * self._absolute else x for x in _floats_in(tuple(values))}
        runs = [[x] for x in sorted(floats)[:1]]
        for lower, upper in pairwise(sorted(floats)):
            if not isclose(lower, upper, rel_tol=4 * self._relative):
                runs.append([])
            runs[-1].append(upper)
        shortest = (min(run, key=lambda x: len(repr(x))) for run in runs)
        chosen = {x: best for run, best in zip(runs, shortest, strict=True) for x in run}

        def replaced(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(replaced, value))
            return chosen.get(value, 0.0) if isinstance(value, float) else value

        return list(map(replaced, values))


def _floats_in(value: Any) -> Iterator[float]:
    if isinstance(value, tuple):
        yield from chain.from_iterable(map(_floats_in, value))
    elif isinstance(value, float):
        yield value


def _plain(value: Any, shape: Shape) -> Any:
    """Return a result in Python's own types, with tuples for all that holds several values.

    A mapping becomes its (key, value) pairs, sorted, since insertion order follows node numbers.
    """
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        is_counter = isinstance(value, Counter)
        keys = (key for key in value if not is_counter or value[key])  # 0 equals a missing key
        return tuple((key, _plain(value[key], shape)) for key in sorted(keys, key=_get_sort_key))
    if isinstance(value, list | tuple):
        return tuple(_plain(part, shape) for part in value)
    if value is None or (isinstance(value, float) and not isfinite(value)):
        raise InputError(f"the function gives {value} for the graph {shape.graph6}")
    return frozenset(value) if isinstance(value, set) else value


def _get_sort_key(key: Any) -> tuple[int, Any]:
    """Order the keys of a mapping, whatever their types."""
    if isinstance(key, Real):
        return 0, key
    if isinstance(key, tuple):
        return 1, tuple(map(_get_sort_key, key))
    if isinstance(key, frozenset):
        return 2, sorted(map(_get_sort_key, key))
    return 3, str(key)


def _renumbered(shape: Shape, model: Model, form: Form, random: Random) -> Shape:
    """Number the nodes at random. A function may rely on what holds in every simulated network.

    That is, a directed model's root is node 0, and a tree's node follows one of its neighbours.
    """
    order = list(range(shape.size))
    random.shuffle(order)
    if model.directed:
        order.insert(0, order.pop(order.index(0)))
    if form == "nucleus" or (model.grows_trees and model.has_default_start):
        reached, order = order[:1], []
        while reached:
            order.append(node := reached.pop(random.randrange(len(reached))))
            reached += [other for other in shape.neighbours[node] if other not in order]
    number = {node: index for index, node in enumerate(order)}
    return Shape.of(((number[u], number[v]) for u, v in shape.edges), shape.size)


def _edges(shape: Shape, model: Model) -> np.ndarray:
    """Return each link from its later node to its earlier one, or from child to parent."""
    rank = shape.distances(0) if model.directed else range(shape.size)
    return np.array(sorted((u, v) if rank[u] > rank[v] else (v, u) for u, v in shape.edges))


def _nucleus(shape: Shape, _: Model) -> Nucleus:
    """A node joins the nucleus when its second neighbour arrives."""
    rows = shape.neighbours
    members = [node for node, row in enumerate(rows) if len(row) > 1]
    members.sort(key=lambda node: sorted(rows[node])[1])
    place = {node: index for index, node in enumerate(members)}
    earliest = [min(place.get(other, len(place)) for other in rows[node]) for node in members]
    parents = [parent if index else -1 for index, parent in enumerate(earliest)]
    leaves = [sum(other not in place for other in rows[node]) for node in members]
    return Nucleus(np.array(parents, np.int64), np.array(leaves, np.int64))


_FORMS: dict[str, Callable[[Shape, Model], Any]] = {
    "networkx": lambda shape, model: shape.to_networkx(directed=model.directed),
    "edges": _edges,
    "nucleus": _nucleus,
}
