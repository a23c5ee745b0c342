"""The recipes of the simulated figures, with default sizes and runs that suit the model."""

from collections.abc import Sequence
from math import floor, log10
from typing import Any

import numpy as np

import irnet
from irnet import plot
from irnet.errors import InputError, option
from irnet.families import parse_family
from irnet.model import Model
from irnet.plot.curves import check_curves
from irnet.plot.degree_laws import nucleus_slope
from irnet.plot.estimates import is_ir, simulation_title
from irnet.plot.style import new_panels
from irnet.support.numbers import rational, whole_number
from irnet.support.seeds import seed_from

Words = Sequence[Any]

# The default runs take about as long as adding this many links one by one.
_WORK, _MOST_RUNS = 6e7, 100_000
# The rare small values of k_max/N, and the size at which they are estimated by default.
_RARE_SHARES, _TAIL_SIZE, _TAIL_RUNS = (0.02, 0.028, 0.04, 0.06, 0.1), 250, 20


def max_degree(
    sizes: Words,
    model: Model | None = None,
    runs: Any = None,
    bins: Any = None,
    tail: Any = None,
    rng: Any = None,
    workers: int | None = None,
) -> Any:
    """Simulate the three largest degrees, and estimate the rare small values of the first."""
    model, seed = model or Model(), seed_from(rng)
    # Without macrohubs the laws crowd towards 0 as N grows.
    sizes = sizes or ([100, 1000, 10**4] if is_ir(model) else [30, 100, 300])
    bins = (50 if is_ir(model) else 300) if bins is None else bins
    tails = _tails(tail, model, seed, workers)
    options = {"histograms": plot.RANKS, "bins": bins, "rng": seed, "workers": workers}
    simulation = _simulate(sizes, model, runs, **options)
    with new_panels(7.0, 5.2, simulation_title(simulation), columns=2, rows=2) as panels:
        plot.max_degree_tail(simulation, tails, ax=panels[3])
        return plot.max_degree(simulation, ax=panels[:3])


def _tails(size: Any, model: Model, seed: int, workers: int | None) -> list[Any]:
    """Estimate P(k_max ≤ K) on both sides of each rare share. A size of 0 asks for none."""
    usual = _TAIL_SIZE if _is_ir_tree(model) and model.has_default_start else 0
    size = usual if size is None else whole_number(size, option("tail"))
    bounds = {round(share * size) - step for share in _RARE_SHARES for step in (0, 1)}
    tails = []
    for k in sorted(bound for bound in bounds if bound >= max(2, model.start.degrees[0])):
        # Each estimate has a seed of its own, so that their errors are independent.
        rng = np.random.default_rng([seed, k])
        tails.append(irnet.tail(size, k, model=model, runs=_TAIL_RUNS, rng=rng, workers=workers))
        if tails[-1].partial:
            raise KeyboardInterrupt
    return tails


def degrees(
    sizes: Words,
    model: Model | None = None,
    runs: Any = None,
    exact: Any = None,
    rng: Any = None,
    workers: int | None = None,
) -> Any:
    """Simulate the degree counts, and enumerate them at one small size."""
    model = model or Model()
    small = _exact_sizes(model, exact)[-1]
    largest = _largest_size(model)
    sizes = [small, *(sizes or [max(100, largest // 1000), largest])]
    simulation = _simulate(sizes, model, runs, histograms="degrees", rng=rng, workers=workers)
    counts = [f"degree-count:{k}" for k in range(1, small)]
    law = irnet.joint_law(small, counts, model=model, workers=workers)
    if nucleus_slope(simulation) is None:
        return plot.degrees(simulation, law)
    with new_panels(7.0, 3.3, simulation_title(simulation), columns=2) as (left, right):
        plot.collapse(simulation, ax=right)
        return plot.degrees(simulation, law, ax=left)


def nucleus(
    sizes: Words,
    model: Model | None = None,
    runs: Any = None,
    exact: Any = None,
    rng: Any = None,
    workers: int | None = None,
) -> Any:
    """Simulate the nucleus on a ladder of sizes, and enumerate it at the smallest."""
    model = model or Model()
    small = _exact_sizes(model, exact)
    sizes = sizes or _ladder(small[0] + 2, _largest_size(model))
    simulation = _simulate(sizes, model, runs, observables="nucleus", rng=rng, workers=workers)
    laws = [irnet.law(n, "nucleus", model=model, workers=workers) for n in small[::-1]]
    return plot.nucleus(simulation, laws)


def families(
    subjects: Words,
    model: Model | None = None,
    runs: Any = None,
    exact: Any = None,
    rng: Any = None,
    workers: int | None = None,
) -> Any:
    """Derive, simulate and enumerate the probabilities of some families."""
    names = [word for word in subjects if not is_number(word)]
    model = model or (Model(**parse_family(names[0]).options) if names else Model())
    usual = ["star", "one-defect", "defects:2", "defects:3"]
    names = names or (usual if model.links == 1 else ["book", "book-defect-b", "book-defect-c"])
    families = [parse_family(name, links=model.links) for name in names]
    derivations = [irnet.derive(family, model=model) for family in families]
    check_curves(derivations)
    first = max(model.start.size, *(family.smallest for family in families))
    last = 1000 if _is_ir_tree(model) else 100 if is_ir(model) else 32
    sizes = list(filter(is_number, subjects)) or _ladder(first, last, per_decade=4)
    simulation = _simulate(sizes, model, runs, families=families, rng=rng, workers=workers)
    small = _exact_sizes(model, exact, steps=10)
    ensembles = [irnet.ensemble(n, model=model, workers=workers) for n in small[::-1]]
    return plot.families(derivations, simulation, ensembles[::-1])


def is_number(word: Any) -> bool:
    """Whether a subject is a size, and not the name of a file or a family."""
    try:
        rational(word, "")
    except InputError:
        return False
    return True


def _is_ir_tree(model: Model) -> bool:
    return is_ir(model) and model.grows_trees


def _largest_size(model: Model) -> int:
    """Where the links vary, a network may be dense."""
    return 10**6 if _is_ir_tree(model) else 1000 if model.links_vary else 10**5


def _exact_sizes(model: Model, largest: Any, steps: int = 18) -> range:
    """Return the sizes to enumerate: by default, those that take about a second."""
    if not (model.grows_trees and model.has_default_start):
        size = model.start.size
        steps = (
            max(2, 7 - model.links - 2 * model.links_vary) if size < 8 else 2 if size < 30 else 1
        )
    elif model.rule.kind != "isotropic":
        steps = 10
    last = model.start.size + steps if largest is None else model.checked_size(largest)
    return range(model.start.size, last + 1)


def _ladder(first: int, last: int, per_decade: int = 2) -> list[int]:
    """Return `first`, and then sizes that are evenly spaced on a logarithmic axis."""
    rungs = range(per_decade, round(per_decade * log10(last)) + 1)
    sizes = (round(10 ** (rung / per_decade)) for rung in rungs)
    return [first, *(size for size in sizes if size > 1.3 * first)]


def _simulate(sizes: Words, model: Model | None, runs: Any, **options: Any) -> Any:
    model = model or Model()
    if runs is None:
        largest = min(max(map(model.checked_size, sizes)), 10**30)
        # An IR tree costs only as much as its nucleus.
        links = largest / 10 if model.links_vary else model.links
        cost = 4 * largest**0.57 if _is_ir_tree(model) else largest * links
        affordable = min(max(_WORK / cost, 10), _MOST_RUNS)
        runs = int(round(affordable, -floor(log10(affordable))))
    simulation = irnet.simulate(sizes, model=model, runs=runs, **options)
    if simulation.partial:
        raise KeyboardInterrupt
    return simulation
