"""Fit one model, or rank several."""

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import numpy as np

from irnet.errors import InputError, TooLargeError, notify, option
from irnet.fitting.checks import check_against_simulation
from irnet.fitting.networks import InputOptions, load_dataset
from irnet.fitting.results import Fit, FittedModel
from irnet.likelihood import Data, Likelihood, held_at, maximize
from irnet.model import Model
from irnet.support.numbers import rational
from irnet.support.resources import worker_count
from irnet.support.seeds import seed_from

MAX_EFFORT = 100


def fit(
    graph: Any,
    *,
    model: Model | None = None,
    redirect: Fraction | float | str | None = None,
    root: Hashable | None = None,
    order: str | int | None = None,
    by: str | int | None = None,
    date_order: str | None = None,
    skip_invalid: bool = False,
    compare: bool = False,
    effort: float = 1,
    rng: Any = None,
    workers: int | None = None,
    **reading: Any,
) -> Fit:
    """Find the likeliest r for a tree, and the chance that each node came first.

    Parameters
    ----------
    graph
        A graph file, a graph of networkx or igraph, or an array or list of edges. The trees of a
        forest, or a list or a dictionary of graphs, are fitted with one r.
    model
        The growth rule; isotropic redirection by default. Its r is fitted if it is left at 1, or
        is the symbol ``"r"``.
    redirect
        Hold r at this value, which may be 1, in place of fitting it.
    root
        The node that came first. A directed graph gives its own.
    order
        The order of arrival, if it is known: ``"rows"`` for the order of the edges, ``"names"``
        for that of the nodes' names, or the column or attribute that holds each edge's time.
    by
        The column of a file that tells its trees apart. By default each component is a tree.
    date_order
        ``"dmy"``, ``"mdy"`` or ``"ymd"``, for dates such as 01/02/2024 that fit several.
    skip_invalid
        Among several networks, skip those that are not trees or whose order is impossible.
    compare
        Rank the model among the standard ones, and check the best against simulation.
    effort
        Multiplies the sampling. Monte Carlo errors fall as its square root.
    rng
        A seed or a NumPy generator. By default a seed is drawn, and the result reports it.
    workers
        Threads; every core by default. The numbers do not depend on them.
    **reading
        The options of `read_graph`, for a file.

    Returns
    -------
    Fit
        With `compare`, its r and its first nodes are those of the best model.

    Raises
    ------
    InputError
        If no order of arrival that the data allow builds the graph.
    TooLargeError
        If a tree is past the limit, or if the sampler does not converge.

    Examples
    --------
    >>> import irnet
    >>> tree = irnet.grow(200, model=irnet.Model(redirect=0.7), rng=1)
    >>> low, high = fit(tree, rng=1).interval
    >>> 0.4 < low < 0.7 < high < 0.9
    True
    """
    model, seed, workers = model or Model(), seed_from(rng), worker_count(workers)
    if not 1 <= (multiple := rational(effort, option("effort"))) <= MAX_EFFORT:
        raise InputError(f"{option('effort')} must lie between 1 and {MAX_EFFORT}, not {effort}")
    if redirect is not None:
        model = model.with_redirect(redirect)
    is_free = model.symbolic or (redirect is None and model.redirect == 1)
    options = InputOptions(root, order, by, date_order, skip_invalid, reading)
    dataset = load_dataset(graph, model, options)
    data, keys = Data(list(dataset.histories.values())), list(dataset.histories)
    generator = np.random.default_rng(seed)

    def fit_model(model: Model, is_free: bool) -> FittedModel:
        likelihood = Likelihood(data, model, generator, workers, float(multiple))
        if not is_free:
            return FittedModel(model, held_at(likelihood, float(model.redirect)), 0, 0.0)
        # The Bayesian information criterion, where each newcomer is one observation.
        newcomers = data.size - len(keys) * model.start.size
        return FittedModel(model, maximize(likelihood), 1, math.log(max(newcomers, 1)) / 2)

    requested = (model, is_free and model.rule.uses_redirect)
    if not compare:
        best = fit_model(*requested)
        if best.log_likelihood == -math.inf:
            at = " at any r" * best.parameters
            raise InputError(f"the likelihood is 0: {best.name} cannot grow this graph{at}")
        return Fit(data, keys, [best], None, seed, dataset.used_columns, dataset.skipped)
    ranked = []
    for rival, free in _list_rivals(*requested):
        try:
            ranked.append(fit_model(rival, free))
        except TooLargeError as error:
            notify(f"{FittedModel.name_of(rival, free)} is left out of the ranking: {error}")
    ranked.sort(key=lambda fitted: -fitted.score)
    if not ranked or ranked[0].score == -math.inf:
        raise InputError("none of the models can grow this graph")
    checks = check_against_simulation(data, ranked[0].model, generator, workers)
    return Fit(data, keys, ranked, checks, seed, dataset.used_columns, dataset.skipped)


def _list_rivals(model: Model, is_free: bool) -> list[tuple[Model, bool]]:
    """List the standard models with these links and this start, and whether their r is fitted."""
    if model.links_vary:
        raise InputError(f"{option('compare')} needs a rule with a fixed number of links")
    shared: dict[str, Any] = {"links": model.links, "start": model.start}
    rivals = [
        (Model(rule="b", **shared), True),
        (Model(rule="preferential", **shared), False),
        (Model(rule="b", redirect=0, **shared), False),
    ]
    if model.links > 1:
        rivals.append((Model(rule="a", **shared), False))
    elif model.has_default_start or model.directed:  # Otherwise the start has no root.
        rivals.append((Model(directed=True, **shared), True))
    requested = (model.with_redirect(1) if is_free else model, is_free)
    return rivals if requested in rivals else [*rivals, requested]
