"""Exact distributions, as results."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from operator import add
from typing import Any

from irnet.enumerate.exact import (
    exact,
    in_pairs,
    public,
    totals,
    weight_cells,
    weight_columns,
    weight_facts,
)
from irnet.errors import InputError
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.results.report import Kind, Report, Table, cell_text
from irnet.results.result import Result


def tabulate(outcomes: Iterable[tuple[Hashable, Any]]) -> dict[Any, Any]:
    """Add up the weights of equal values, and sort the values if they have an order."""
    weights = totals(outcomes)
    with suppress(TypeError):
        weights = dict(sorted(weights.items()))
    return weights


@dataclass(frozen=True, repr=False)
class _Distribution(Result):
    size: int
    model: Model
    observables: tuple[str, ...]
    _weights: Mapping[Any, Any]

    @property
    def distribution(self) -> dict[Any, Any]:
        """The probability of each value that can occur: a `Fraction`, or an expression in r."""
        return {value: public(weight) for value, weight in self._weights.items()}

    def record(self) -> dict[str, Any]:
        texts = {cell_text(value): weight_cells(p)[0] for value, p in self._weights.items()}
        return {
            "model": self.model,
            "n": self.size,
            "observables": self.observables,
            "distribution": texts,
        }

    def _report(self, rows: Sequence[Sequence[Any]], facts: Sequence[tuple[str, object]]) -> Report:
        kinds = map(_kind_of, zip(*rows, strict=True))
        columns = dict(zip(self.observables, kinds, strict=True)) | weight_columns(self.model)
        cells = zip(rows, map(weight_cells, self._weights.values()), strict=True)
        table = Table.of(columns, ([*row, *p] for row, p in cells))
        title = f"The law of {' and '.join(self.observables)} at N = {self.size}, {self.model}"
        return Report(title, facts, [table])

    def _mean(self, values: Iterable[Any]) -> Any:
        terms = zip(self._weights.values(), values, strict=True)
        return in_pairs(add, [weight * value for weight, value in terms])

    def _moment(self, *columns: Sequence[Any]) -> Any:
        """Return the mean of one column of values, or the covariance of two, exactly."""
        first, *second = ([exact(value) for value in column] for column in columns)
        if not second:
            return self._mean(first)
        products = (a * b for a, b in zip(first, *second, strict=True))
        return self._mean(products) - self._mean(first) * self._mean(*second)

    def _public_moment(self, *columns: Sequence[Any]) -> Any:
        if all(map(_is_exact, columns)):
            return public(self._moment(*columns))
        numbers = (isinstance(value, Rational | float) for column in columns for value in column)
        if self.model.symbolic or not all(numbers):
            raise InputError("a moment needs values that are numbers, and exact if r is a symbol")
        return float(public(self._moment(*columns)))


@dataclass(frozen=True, repr=False)
class Law(_Distribution):
    """The exact distribution of one quantity. If that is several numbers, so is each moment."""

    @property
    def mean(self) -> Any:
        """The mean, which is exact unless the values are floats."""
        return self._of_each_number(order=1)

    @property
    def variance(self) -> Any:
        """The variance, which is exact unless the values are floats."""
        return self._of_each_number(order=2)

    def report(self) -> Report:
        facts = [fact for moment in self._moments().items() for fact in weight_facts(*moment)]
        has_columns = len(self.observables) > 1
        return self._report(list(self._weights if has_columns else zip(self._weights)), facts)

    def record(self) -> dict[str, Any]:
        moments = self._moments().items()
        return super().record() | {name: weight_cells(value)[0] for name, value in moments}

    def _moments(self) -> dict[str, Any]:
        if not _is_exact(values := list(self._weights)):
            return {}
        return {"mean": self._moment(values), "variance": self._moment(values, values)}

    def _of_each_number(self, order: int) -> Any:
        values = list(self._weights)
        if all(isinstance(value, tuple) and len(value) == len(values[0]) for value in values):
            columns = zip(*values, strict=True)
            return tuple(self._public_moment(*[column] * order) for column in columns)
        return self._public_moment(*[values] * order)


@dataclass(frozen=True, repr=False)
class JointLaw(_Distribution):
    """The exact distribution of a tuple of observables."""

    def marginal(self, observable: str) -> Law:
        """Return the law of one of the observables."""
        name = self._name(observable)
        weights = tabulate(zip(self._column(name), self._weights.values(), strict=True))
        return Law(self.size, self.model, (name,), weights)

    def covariance(self, first: str, second: str) -> Any:
        """Return the covariance of two of the observables: exact, unless they are floats."""
        return self._public_moment(*(self._column(self._name(each)) for each in (first, second)))

    def report(self) -> Report:
        return self._report(list(self._weights), [])

    def _column(self, name: str) -> list[Any]:
        place = self.observables.index(name)
        return [values[place] for values in self._weights]

    def _name(self, observable: str) -> str:
        name = observable
        if name not in self.observables:
            with suppress(InputError):
                name = str(Observable.parse(observable))
        if name not in self.observables:
            raise InputError(f"this law is of {', '.join(self.observables)}, not of {name}")
        return name


def _is_exact(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Rational) for value in values)


def _kind_of(values: Sequence[Any]) -> Kind:
    if all(type(value) in (int, float) for value in values):
        return Kind.NUMBER
    return Kind.FRACTION if all(type(value) in (int, Fraction) for value in values) else Kind.TEXT
