"""Exact distributions of observables, found without building the classes as objects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from irnet.enumerate import general
from irnet.enumerate.distributions import JointLaw, Law, tabulate
from irnet.enumerate.exact import totals
from irnet.enumerate.listing import Listing, list_classes
from irnet.enumerate.plan import compiled_or_plain
from irnet.errors import InputError, option
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.shapes import Shape
from irnet.support.resources import worker_count
lazy from irnet.enumerate.functions import check_form_for, joint_outcomes, measure
lazy from irnet.enumerate.trees.laws import tree_law
lazy from irnet.model.user_observables import Form

Measure = str | Callable[[Any], Any]


def law(
    size: int | str,
    observable: Measure,
    *,
    model: Model | None = None,
    form: Form = "networkx",
    workers: int | None = None,
) -> Law:
    """Return the exact distribution of an observable over the networks of `size` nodes.

    Parameters
    ----------
    size
        The number of nodes N.
    observable
        A name, such as ``nucleus``, ``max-degree`` or ``mean-distance``; or your own function,
        which may return a number, text, or several. It must not depend on node numbers.
    model
        The growth rule; isotropic redirection by default.
    form
        What a function is given: a ``"networkx"`` graph, an array of ``"edges"``, or a tree's
        ``"nucleus"``.
    workers
        The cores to use; all of them by default. The result does not depend on it.

    Returns
    -------
    Law
        Its `distribution`, `mean` and `variance`.

    Examples
    --------
    >>> law(5, "nucleus").mean
    Fraction(19, 12)
    >>> law(5, lambda tree: len(tree.parents), form="nucleus").mean
    Fraction(19, 12)
    """
    if not callable(observable):
        joint = joint_law(size, [observable], model=model, form=form, workers=workers)
        return joint.marginal(joint.observables[0])
    model = model or Model()
    n = model.checked_size(size)
    return function_law(_all_classes(n, model, form, workers), n, model, observable, None, form)


def joint_law(
    size: int | str,
    observables: Sequence[Measure] | Mapping[str, Measure],
    *,
    model: Model | None = None,
    form: Form = "networkx",
    workers: int | None = None,
) -> JointLaw:
    """Return the exact joint distribution of several observables, in one pass.

    Parameters
    ----------
    observables
        Names and functions, or a mapping from your own names to them. If a function ``f`` returns
        several numbers, they are ``f[0]``, ``f[1]``, or ``f[key]`` for a mapping.
    size, model, form, workers
        As for `law`.

    Returns
    -------
    JointLaw
        Its `distribution`, and any `marginal` or `covariance`.

    Examples
    --------
    >>> joint_law(4, ["nucleus", "diameter"]).distribution
    {(1, 2): Fraction(2, 3), (2, 3): Fraction(1, 3)}
    """
    model = model or Model()
    n = model.checked_size(size)
    wanted = _read_observables(observables, n, model)
    if any(map(callable, wanted.values())):
        names, outcomes = joint_outcomes(_all_classes(n, model, form, workers), model, wanted, form)
        return JointLaw(n, model, names, tabulate(outcomes))
    if form != "networkx":
        raise InputError(f"{option('form')} applies only to a function")
    job = (n, model, list(wanted.values()), worker_count(workers))
    weights = compiled_or_plain(n, model, 0, partial(_tree_law, *job), partial(_general_law, *job))
    return JointLaw(n, model, tuple(wanted), tabulate(weights.items()))


def function_law(
    listing: Listing,
    size: int,
    model: Model,
    function: Callable[[Any], Any],
    name: str | None,
    form: Form,
) -> Law:
    """Return the law of a user's function, from all the classes of one size."""
    names, values, weights = measure(listing, model, function, name or _name_of(function), form)
    return Law(size, model, names, tabulate(zip(values, weights, strict=True)))


def _all_classes(size: int, model: Model, form: Form, workers: int | None) -> Listing:
    check_form_for(model, form)
    return list_classes(size, model, None, worker_count(workers))


def _name_of(function: Any) -> str:
    return str(getattr(function, "__name__", "value")).strip("<>")


def _read_observables(observables: Any, size: int, model: Model) -> dict[str, Any]:
    """Return each `Observable` or function by the name that the law gives it."""
    is_named = isinstance(observables, Mapping)
    is_single = isinstance(observables, str) or callable(observables)
    given = [observables] if is_single else observables.values() if is_named else observables
    measures = [each if callable(each) else Observable.parse(each) for each in given]
    own_names = (_name_of(each) if callable(each) else each for each in measures)
    wanted = dict(zip(map(str, observables if is_named else own_names), measures, strict=True))
    if not wanted or len(wanted) < len(measures):
        raise InputError("a joint law needs one or more observables, each named once")
    for each in measures:
        if isinstance(each, Observable):
            each.check_size(size)
            each.check_exact(rooted=model.directed)
    return wanted


def _tree_law(*job: Any) -> dict[tuple[Any, ...], Any]:
    return tree_law(*job)


def _general_law(
    size: int, model: Model, observables: Sequence[Observable], workers: int
) -> dict[tuple[Any, ...], Any]:
    if all(each.needs == "degrees" for each in observables):
        return totals(
            (tuple(each.of_degrees(degrees, model.links) for each in observables), weight)
            for degrees, weight in general.degree_weights(size, model, workers).items()
        )
    classes = list(general.class_weights(size, model, workers).items())
    parts = general.map_classes(partial(_measured, observables, model.links), classes, workers)
    return totals(entry for _, part in parts for entry in part.items())


def _measured(
    observables: Sequence[Observable], links: int, classes: Iterable[tuple[str, Any]]
) -> dict[tuple[Any, ...], Any]:
    shapes = ((Shape.from_key(key), weight) for key, weight in classes)
    return totals((tuple(each.of(shape, links) for each in observables), p) for shape, p in shapes)
