"""What each run gives numbers for: observables, families and users' functions."""

from collections.abc import Callable, Iterable, Mapping
from math import inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.errors import InputError, option
from irnet.families import Family
from irnet.io.network import Network
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.user_observables import Form, check_form, named_numbers, same_names
from irnet.sim.samplers.snapshots import Snapshots

NUCLEUS = Observable("nucleus")

DEGREES, DISTANCES = "degrees", "distances"
"""The histograms within a network. Every other counts runs by a value, and is named after it."""


class Function(NamedTuple):
    """A user's observable, and the form in which it takes a network."""

    call: Callable[[Any], Any]
    form: Form

    def measure(
        self, name: str, snapshots: Snapshots, model: Model
    ) -> tuple[tuple[str, ...], NDArray[np.float64]]:
        """Return the names of the function's numbers, and a row of them for each run."""
        runs = range(len(snapshots.spans))
        found = [
            named_numbers(self.call(self._network(snapshots, run, model)), name) for run in runs
        ]
        names = same_names(names for names, _ in found)
        return names, np.array([numbers for _, numbers in found], float)

    def _network(self, snapshots: Snapshots, run: int, model: Model) -> Any:
        if self.form == "nucleus":
            return snapshots.nucleus_of(run)
        edges = snapshots.edges_of(run)
        if self.form == "edges":
            return edges
        return Network(range(snapshots.size), edges, model.directed).to_networkx()


Quantity = Observable | Family | Function


class Range(NamedTuple):
    """The values that a quantity can take, and what one rare event adds to it: 0 if unknown."""

    low: Any
    high: Any
    step: Any


def named_quantities(
    observables: Mapping[str, Any] | Iterable[Any],
    histograms: Iterable[Any],
    families: Iterable[Family],
    form: Form,
) -> tuple[dict[str, Quantity], dict[str, str | None]]:
    """Name all that is measured. Also return, for each histogram, the name of its quantity.

    A histogram within a network has none.
    """
    check_form(form)
    quantities: dict[str, Quantity] = {}

    def add(name: str, quantity: Quantity) -> str:
        if quantities.setdefault(name, quantity) != quantity:
            raise InputError(f"two observables are named {name}; name functions in a dictionary")
        return name

    def parsed(given: Any) -> tuple[str, Quantity]:
        if callable(given):
            return getattr(given, "__name__", "function"), Function(given, form)
        return str(observable := Observable.parse(given)), observable

    if isinstance(observables, Mapping):
        for name, given in observables.items():
            add(str(name), parsed(given)[1])
    else:
        for given in observables:
            add(*parsed(given))
    binned: dict[str, str | None] = {}
    for given in histograms:
        if (name := str(given).strip().lower()) in (DEGREES, DISTANCES):
            binned[name] = None
            continue
        is_name = isinstance(given, str) and given in quantities
        name, quantity = (given, quantities[given]) if is_name else parsed(given)
        measured = next((key for key, each in quantities.items() if each == quantity), None)
        binned[name] = measured or add(name, quantity)
    for family in families:
        add(str(family), family)
    if form != "networkx" and not any(isinstance(each, Function) for each in quantities.values()):
        raise InputError(f"{option('form')} applies only to your own functions, and none is given")
    return quantities or {str(NUCLEUS): NUCLEUS}, binned


def range_of(quantity: Quantity, model: Model, size: int) -> Range:
    """Return what is sure of a quantity's values before any run."""
    if isinstance(quantity, Observable):
        low, high = quantity.bounds(model, size)
        return Range(float(low), float(high), _step(quantity, model, size))
    return Range(0, 1, 1) if isinstance(quantity, Family) else Range(-inf, inf, 0)


def _step(observable: Observable, model: Model, size: int) -> float:
    """Return 1 for a count. Two observables have tails so heavy that a few runs give no hint."""
    if observable.kind == "hub-birth":
        return max(1, log(size))
    if observable.kind != "degree-of":
        return observable.whole
    # Degrees grow as N^β, so one early link to node J brings it (N/J)^β in the end.
    beta = float(model.redirect)  # This is 1, the most, for a rule that has no r.
    if model.rule.kind == "preferential":
        beta = 1 / (2 + float(model.rule.parameters[0]) / model.links)
    return float((size / ((observable.index or 0) + 1)) ** beta)


def cannot_vary(model: Model, size: int, quantity: Quantity | None = None) -> bool:
    """Whether a quantity, or else the isomorphism class, is surely the same in every network."""
    if size == model.start.size:
        return True
    if isinstance(quantity, Function) or not model.has_default_start or model.links_vary:
        return False
    if model.rule.kind in ("directed", "ancestor") and model.redirect == 1:
        return True  # Every node joins the root.
    # All the ways of joining a complete graph are alike, but for the numbers of the hosts.
    ordered = model.directed
    if isinstance(quantity, Observable):
        ordered = quantity.needs in ("root", "order")
    return size == model.start.size + 1 and not ordered
