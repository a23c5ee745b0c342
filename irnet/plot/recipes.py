"""Each figure from its name alone: compute the results, with defaults that take seconds, and draw.

A recipe's keywords are the options that apply to it.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import irnet
from irnet import plot
from irnet.errors import InputError, option, unknown_name
from irnet.model import Model
from irnet.plot import curve_recipes
from irnet.plot.classes import MOST_CLASSES, check_classes, check_size
from irnet.plot.curve_recipes import Words, is_number
from irnet.plot.networks import MOST_NODES, check_drawable
from irnet.plot.style import model_title
from irnet.support.numbers import whole_number
lazy from irnet.io.reading import read_network
lazy from irnet.modules import block_model, nested_probabilities

Finder = Callable[[str], Any]
"""Reads a file and returns its modules, in place of `reading` and the options of the search."""


def figure(name: str, *subjects: Any, **options: Any) -> Any:
    """Compute and draw one of `RECIPES`, as ``irnet figure`` does, and return its axes.

    Parameters
    ----------
    name
        The figure.
    subjects
        Sizes; for ``network`` and ``hierarchy`` a size or a graph file; for ``families`` their
        names, and sizes to simulate; for ``fit`` a graph file.
    options
        `model`, `rng`, `runs`, `workers`, and the figure's own.

    Returns
    -------
    Axes
        The main one; for ``max-degree``, those of the three largest degrees.

    Examples
    --------
    >>> figure("realizations", 5, model=irnet.Model(redirect=0)).get_title()
    'Isotropic redirection, $r = 0$'
    """
    for keyword in options.keys() - options_of(name):
        named = option(keyword).replace("--k", "-k")
        raise InputError(f"{named} does not apply to the figure {name}")
    return RECIPES[name](subjects, **options)


def options_of(name: str) -> set[str]:
    """Return the keywords that a figure takes."""
    if name not in RECIPES:
        raise unknown_name("figure", name, RECIPES)
    return set(list(inspect.signature(RECIPES[name]).parameters)[1:])


def _realizations(
    sizes: Words,
    model: Model | None = None,
    all_sizes: bool = False,
    top: Any = None,
    workers: int | None = None,
) -> Any:
    model = model or Model()
    steps = 4 if model.grows_trees and model.has_default_start and not model.directed else 3
    wanted = sorted(set(map(model.checked_size, sizes))) or [model.start.size + steps]
    check_size(wanted[-1], model)
    every = range(model.start.size, wanted[-1] + 1)
    if top is None or whole_number(top, "top", least=1) > MOST_CLASSES:
        # Classes never grow fewer, so a small size can refuse what a large one would take long to.
        for n in every:
            check_classes(len(irnet.ensemble(n, model=model, workers=1)))
    if all_sizes or not sizes:
        wanted = list(every)
    found = [irnet.ensemble(n, model=model, top=top, workers=workers) for n in wanted[::-1]]
    return plot.realizations(found[::-1])


def _network(
    subjects: Words,
    model: Model | None = None,
    rng: Any = None,
    k: Any = None,
    method: str | None = None,
    min_share: Any = None,
    names: bool | None = None,
    reading: dict[str, Any] | None = None,
    find: Finder | None = None,
) -> Any:
    grown = model or Model()
    usual = 300 if grown.links_vary else 10**4 if grown.links == 1 else 1000
    is_size = len(subjects) == 1 and is_number(subjects[0])
    if is_size and grown.grows_trees and grown.checked_size(subjects[0]) > MOST_NODES:
        if any(value is not None for value in (k, method, min_share, names)):
            raise InputError(f"names and modules are drawn for at most {MOST_NODES:,} nodes")
        nucleus = irnet.grow(subjects[0], model=grown, output="nucleus", rng=rng)
        return _credited(plot.large_tree(nucleus), model_title(grown))
    search = {"k": k, "method": method, "min_share": min_share}
    found, origin = _modules(subjects or [usual], model, rng, reading, find, search)
    return _credited(plot.network(found, names=names), origin)


def _hierarchy(
    subjects: Words,
    model: Model | None = None,
    rng: Any = None,
    k: Any = None,
    method: str | None = None,
    min_share: Any = None,
    reading: dict[str, Any] | None = None,
    find: Finder | None = None,
) -> Any:
    search = {"k": k, "method": method, "min_share": min_share}
    if subjects or model:
        found, origin = _modules(subjects or [1000], model, rng, reading, find, search)
    else:
        found, origin = irnet.find_modules(_planted(rng), **search), "A planted block model"
    return _credited(plot.hierarchy(found), origin)


def _fit(
    subjects: Words,
    model: Model | None = None,
    redirect: Any = None,
    root: Any = None,
    order: Any = None,
    by: Any = None,
    effort: float = 1,
    rng: Any = None,
    workers: int | None = None,
    reading: dict[str, Any] | None = None,
) -> Any:
    if len(subjects) != 1:
        raise InputError("the figure fit needs one graph file, which holds the tree")
    if (reading := {"weights": False, **(reading or {})})["weights"]:
        raise InputError(f"{option('weights')} does not apply to the figure fit")
    options = {"model": model, "redirect": redirect, "root": root, "order": order, "by": by}
    options |= {"effort": effort, "rng": rng, "workers": workers}
    return plot.fit(irnet.fit(subjects[0], **options, **reading))


RECIPES: dict[str, Callable[..., Any]] = {
    "realizations": _realizations,
    "network": _network,
    "max-degree": curve_recipes.max_degree,
    "degrees": curve_recipes.degrees,
    "nucleus": curve_recipes.nucleus,
    "families": curve_recipes.families,
    "hierarchy": _hierarchy,
    "fit": _fit,
}


def _modules(
    subjects: Words,
    model: Model | None,
    rng: Any,
    reading: dict[str, Any] | None,
    find: Finder | None,
    search: dict[str, Any],
) -> tuple[Any, str]:
    """Return the modules of the network that is grown or read, and the name of any model."""
    if len(subjects) > 1:
        raise InputError(f"give one size or one graph file, not {len(subjects)}")
    (subject,) = subjects
    if is_number(subject):
        model = model or Model()
        size = model.checked_size(subject)
        check_drawable(size, size * model.links)
        grown = irnet.grow(size, model=model, output="network", rng=rng)
        check_drawable(size, len(grown.edges))
        return irnet.find_modules(replace(grown, directed=False), **search), model_title(model)
    if model is not None:
        raise InputError("the model options apply to a network that is grown, not to a file")
    if find is not None:
        found = find(subject)
        check_drawable(found.network.size, len(found.network.edges))
        return found, ""
    network = read_network(subject, **reading or {})
    check_drawable(network.size, len(network.edges))
    return irnet.find_modules(network, **search), ""


def _credited(ax: Any, origin: str) -> Any:
    if origin:
        ax.title.set_text(f"{origin}: {ax.get_title()}")
    return ax


def _planted(rng: Any) -> Any:
    """Return a block model of three groups, each of three modules."""
    probabilities = nested_probabilities([[0, 1, 2], [3, 4, 5], [6, 7, 8]], [0.45, 0.1, 0.01])
    return block_model([40] * 9, probabilities, rng=rng).network
