"""Rebuild the result of `simulate` from a checkpoint.

Since irnet 0.3.0 the checkpoint's description has all that the settings omit. For an earlier file,
each `_infer_*` function derives one of its entries from the settings and the totals.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn, cast

import numpy as np

from irnet.errors import InputError
from irnet.families import parse_family
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.user_observables import Form
from irnet.sim.loading.stored_model import StoredModel, restore_model
from irnet.sim.measures.quantities import Function, Quantity
from irnet.sim.results import Simulation, Sweep
from irnet.sim.running.checkpoint import Checkpoint
from irnet.sim.running.job import Job
from irnet.sim.running.moments import Totals
from irnet.sim.running.stage_keys import format_simulation_key
from irnet.sim.samplers.choice import SAMPLERS, choose_sampler
from irnet.sim.samplers.node_by_node import NodeByNode

_FUNCTION_DEFINITION = re.compile(r"(?P<name>.*)\((?P<form>networkx|edges|nucleus)\)", re.DOTALL)


def restore_simulation(checkpoint: Checkpoint) -> Simulation | Sweep | None:
    """Return the result of the finished runs, or None if there are none."""
    stored_redirects = checkpoint.settings["redirect"]
    model_count = len(stored_redirects) if isinstance(stored_redirects, list) else 1
    keys = (format_simulation_key(number + 1, model_count) for number in range(model_count))
    tallies = (checkpoint.stages[key] for key in keys if key in checkpoint.stages)
    finished = [tally.totals for tally in tallies if tally.chunks]
    if not finished:
        return None
    yields = checkpoint.description.get("yields")
    jobs = _restore_jobs(
        checkpoint, _infer_yields(checkpoint, finished) if yields is None else yields
    )
    simulations = tuple(
        Simulation.of(job, checkpoint.seed, totals)
        for job, totals in zip(jobs, finished, strict=False)
    )
    if model_count == 1 and not checkpoint.description.get("sweep"):
        return simulations[0]
    return Sweep(simulations, tuple(job.sampler.model for job in jobs))


def _restore_jobs(checkpoint: Checkpoint, yields: bool) -> list[Job]:
    """Return the job of each model. It describes the totals, and is never run."""
    settings, description = checkpoint.settings, checkpoint.description
    models = [
        restore_model({**settings, "redirect": redirect}, yields=yields)
        for redirect in description.get("redirects") or _infer_redirects(settings)
    ]
    definitions = settings["observables"]
    names = description.get("names") or _infer_names(definitions)
    quantities = dict(zip(names, _restore_quantities(checkpoint), strict=True))
    histograms = {
        name: None if definition is None else names[definitions.index(definition)]
        for name, definition in zip(settings["histograms"], settings["binned"], strict=True)
    }
    samplers = description.get("samplers") or [
        _infer_sampler(settings, model, list(quantities.values())) for model in models
    ]
    return [
        Job(
            SAMPLERS[sampler](model, tuple(settings["sizes"])),
            runs=settings["runs"],
            quantities=quantities,
            histograms=histograms,
            bins=settings["bins"],
            classes=settings["classes"],
            keep_values=settings["values"],
        )
        for model, sampler in zip(models, samplers, strict=True)
    ]


def _restore_quantities(checkpoint: Checkpoint) -> list[Quantity]:
    """Return the quantity of each definition in the settings' ``observables``."""
    settings = checkpoint.settings
    definitions, links = settings["observables"], settings["links"]
    if not (function_count := checkpoint.description.get("unverifiable functions")):
        return [_parse_definition(definition, links) for definition in definitions]
    # Format 1 lists a function by its bare name, which may be that of a built-in observable. Then
    # only a histogram identifies a built-in, and the others get no bounds on their intervals.
    built_in: dict[str, Quantity] = {}
    for definition in definitions:
        with suppress(InputError):
            built_in[definition] = _parse_definition(definition, links)
    if len(built_in) + function_count > len(definitions):
        built_in = {name: built_in[name] for name in settings["binned"] if name is not None}
    return [built_in.get(name, Function(_reject_call, "networkx")) for name in definitions]


def _parse_definition(definition: str, links: int) -> Quantity:
    if match := _FUNCTION_DEFINITION.fullmatch(definition):
        return Function(_reject_call, cast(Form, match["form"]))
    with suppress(InputError):
        return Observable.parse(definition)
    return parse_family(definition, links=links)


def _reject_call(_network: object) -> NoReturn:
    raise NotImplementedError("a checkpoint stores only the name of a function")


def _infer_redirects(settings: Mapping[str, Any]) -> list[float | None]:
    """Return each model's r as a float. A lone 1 is also stored for a rule with no r: None."""
    stored = settings["redirect"]
    return stored if isinstance(stored, list) else [None if stored == 1 else stored]


def _infer_names(definitions: Sequence[str]) -> list[str]:
    """Name a function as its user did, and a built-in by its definition, numbered if repeated."""
    matches = [_FUNCTION_DEFINITION.fullmatch(definition) for definition in definitions]
    function_names = {match["name"] for match in matches if match}
    names: list[str] = []
    for definition, match in zip(definitions, matches, strict=True):
        name, number = match["name"] if match else definition, 1
        while not match and (name in names or name in function_names):
            number += 1
            name = f"{definition} ({number})"
        names.append(name)
    return names


def _infer_sampler(
    settings: Mapping[str, Any], model: Model, quantities: Sequence[Quantity]
) -> str:
    """Return the name of the sampler that `simulate` selects for these settings."""
    if isinstance(model, StoredModel):
        return NodeByNode.name
    return choose_sampler(
        model,
        settings["sizes"],
        settings["sampler"],
        observables=[quantity for quantity in quantities if isinstance(quantity, Observable)],
        forms=[quantity.form for quantity in quantities if isinstance(quantity, Function)],
    ).name


def _infer_yields(checkpoint: Checkpoint, finished: Sequence[Totals]) -> bool:
    """Return whether a user's rule yields its hosts, which widens bounds and histogram bins.

    Wider bounds hold for any rule, so it is True unless the model or the histograms exclude it.
    """
    if checkpoint.settings["directed"] or checkpoint.settings["links"] > 1:
        return False
    return all(
        map(_has_consistent_bins, _restore_jobs(checkpoint, yields=True), finished, strict=False)
    )


def _has_consistent_bins(job: Job, totals: Totals) -> bool:
    """Whether the job's fixed bins put each value's extremes in its outermost occupied bins."""
    columns, sizes = job.columns(totals), job.sampler.sizes
    order = [column for names in columns.values() for column in names]
    extremes = np.reshape([totals["lowest"], totals["highest"]], (2, len(sizes), -1))
    for name, quantity, column in job.binned_columns(columns):
        for index, size in enumerate(sizes):
            if (edges := job.edges[quantity, size]) is None:
                continue
            counts = totals[f"histogram {name} {size}"][0]
            expected = edges.searchsorted(extremes[:, index, order.index(column)], "right") - 1
            if len(counts) != len(edges) - 1 or any(np.flatnonzero(counts)[[0, -1]] != expected):
                return False
    return True
