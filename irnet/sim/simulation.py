"""Measure an ensemble by Monte Carlo."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from os import PathLike
from typing import Any, overload

from irnet.errors import InputError, TooLargeError, option
from irnet.families import Family, parse_family
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.user_observables import Form
from irnet.sim.growth import BYTES_PER_EDGE
from irnet.sim.measures.quantities import Function, Quantity, named_quantities
from irnet.sim.results import Simulation, Sweep
from irnet.sim.running import stage_keys
from irnet.sim.running.job import Job
from irnet.sim.running.merging import Merger
from irnet.sim.running.runner import Runner, open_runner
from irnet.sim.samplers import choose_sampler
from irnet.support.numbers import whole_number
from irnet.support.resources import free_memory, require_memory, worker_count

MOST_RUNS = 10**15
MOST_BINS = 100_000
LARGEST_CLASS_SIZE = 100

Size = int | float | str
Measured = str | Observable | Callable[[Any], Any]


@overload
def simulate(
    sizes: Size | Iterable[Size], *, model: Model | None = None, **options: Any
) -> Simulation: ...
@overload
def simulate(sizes: Size | Iterable[Size], *, model: Sequence[Model], **options: Any) -> Sweep: ...
def simulate(  # type: ignore[misc]
    sizes: Size | Iterable[Size],
    *,
    runs: Size = 1000,
    observables: Measured | Iterable[Measured] | Mapping[str, Measured] = (),
    form: Form = "networkx",
    model: Model | Sequence[Model] | None = None,
    families: str | Family | Iterable[str | Family] = (),
    histograms: Measured | Iterable[Measured] = (),
    bins: int | str = 50,
    classes: bool = False,
    keep_values: bool = False,
    sampler: str | None = None,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Simulation | Sweep:
    """Grow independent networks, and measure each one as it passes each size.

    Parameters
    ----------
    sizes, runs
        One number of nodes or several, and how many networks to grow.
    observables
        Names of observables, or your own functions of a network; a mapping names them. A function
        returns a number, or several in a sequence or a mapping. If nothing else is measured, the
        nucleus is.
    form
        What your functions take, as `grow` gives it: a ``"networkx"`` graph, an array of
        ``"edges"``, or the ``"nucleus"`` of a tree, which is by far the fastest at large N.
    model
        The growth rule. By default isotropic redirection, with the links that `families` imply.
        A list of models that differ only in `redirect` is a sweep.
    families
        Families, such as ``"star"``, whose frequency is reported beside the observables.
    histograms, bins
        ``"degrees"``, ``"distances"``, or observables. A ranked degree is scaled by N, and has
        `bins` even bins. Fractional observables and your own functions have at most so many.
    classes
        Count how often each isomorphism class occurs.
    keep_values
        Keep every run's values.
    sampler
        The name of a sampler, in place of the fastest. Their laws are the same.
    rng
        A seed or a NumPy generator. By default a seed is drawn, and the result reports it.
    workers, executor, scheduler
        Threads (every core by default), any executor, or the address of a Dask scheduler. The
        numbers do not depend on these.
    checkpoint
        A file that progress is saved to, and resumed from.

    Returns
    -------
    Simulation, or Sweep for a list of models
        After Ctrl-C, it holds the finished runs and is marked `partial`.

    Examples
    --------
    >>> result = simulate([100, 1e6], runs=200, observables=["nucleus", "max-degree"], rng=1)
    >>> mean, stderr = result.estimate("nucleus", 100)
    >>> abs(mean - 9.6) < 4 * stderr
    True
    >>> sweep = simulate(100, model=[Model(redirect=r) for r in (0, 0.5)], rng=1)
    >>> sweep.means("nucleus").round(-1).tolist()
    [[50.0], [40.0]]
    """
    models = [] if model is None else _checked_models(_listed(model))
    links = models[0].links if models else None
    parsed = [parse_family(family, links=links) for family in _listed(families)]
    models = models or [Model(**(parsed[0].options if parsed else {}))]
    ladder = sorted({models[0].checked_size(size) for size in _listed(sizes)})
    if not ladder:
        raise InputError("give at least one size")
    given = observables if isinstance(observables, Mapping) else _listed(observables)
    quantities, binned = named_quantities(given, _listed(histograms), parsed, form)
    for quantity in quantities.values():
        _check(quantity, ladder[0], models[0])
    if classes and ladder[-1] > LARGEST_CLASS_SIZE:
        raise TooLargeError(
            f"classes are counted up to N = {LARGEST_CLASS_SIZE}; beyond it, ask for a family"
        )
    known = [each for each in quantities.values() if isinstance(each, Observable)]
    forms = [each.form for each in quantities.values() if isinstance(each, Function)]
    jobs = [
        Job(
            choose_sampler(each, ladder, sampler, observables=known, forms=forms),
            _count(runs, "the number of runs", MOST_RUNS),
            quantities,
            binned,
            _count(bins, "the number of bins", MOST_BINS),
            bool(classes),
            bool(keep_values),
        )
        for each in models
    ]
    is_sweep = isinstance(model, Iterable)
    with open_runner(
        _settings(jobs, sampler),
        description=_describe_jobs(jobs, is_sweep=is_sweep),
        rng=rng,
        workers=_workers_that_fit(jobs, workers, local=executor is None and scheduler is None),
        executor=executor,
        scheduler=scheduler,
        checkpoint=checkpoint,
    ) as runner:
        simulations = _run(runner, jobs)
    return Sweep(simulations, tuple(models)) if is_sweep else simulations[0]


def _run(runner: Runner, jobs: Sequence[Job]) -> tuple[Simulation, ...]:
    """Do the jobs in turn, each with streams of its own, until all are done or Ctrl-C."""
    simulations = []
    with suppress(KeyboardInterrupt):
        for number, job in enumerate(jobs, 1):
            key = stage_keys.format_simulation_key(number, len(jobs))
            label = f"simulating {number} of {len(jobs)}" if len(jobs) > 1 else "simulating"
            tally = runner.run(
                key, job.run_chunk, job.runs, job.runs_per_chunk, Merger(job), label=label
            )
            simulations.append(Simulation.of(job, runner.seed, tally.totals))
            if runner.interrupted:
                break
    if not simulations:
        raise KeyboardInterrupt
    return tuple(simulations)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _count(value: object, what: str, most: int) -> int:
    count = whole_number(value, what, least=1)
    if count > most:
        raise TooLargeError(f"{what} must be at most {most:,}")
    return count


def _checked_models(models: list[Any]) -> list[Model]:
    if not (models and all(isinstance(each, Model) for each in models)):
        raise InputError(f"{option('model')} takes a Model, or a list of them for a sweep")
    if len({(each.rule, each.links, each.start) for each in models}) > 1:
        raise InputError(f"the models of a sweep may differ only in {option('redirect')}")
    if len({each.redirect for each in models}) < len(models):
        raise InputError(f"a sweep takes each value of {option('redirect')} once")
    return models


def _check(quantity: Quantity, smallest_size: int, model: Model) -> None:
    """Refuse a quantity that the model, or its smallest network, does not have."""
    if isinstance(quantity, Observable):
        quantity.check_size(smallest_size)
    elif isinstance(quantity, Family):
        parse_family(quantity, links=model.links).shape(min(smallest_size, quantity.smallest))


def _workers_that_fit(jobs: Sequence[Job], workers: int | None, *, local: bool) -> int:
    """Refuse jobs that memory cannot hold, and run fewer networks at once if that helps."""
    count = worker_count(workers)
    results = sum(_result_bytes(job, count) for job in jobs)
    require_memory(results, "the result")
    if not local:
        return count
    per_run = max(map(_run_bytes, jobs))
    require_memory(results + per_run, f"a network of {jobs[0].sampler.sizes[-1]:,} nodes")
    return max(1, min(count, (free_memory() - results) // per_run))


def _result_bytes(job: Job, workers: int) -> int:
    model, sizes, columns = job.sampler.model, job.sampler.sizes, job.values_per_run
    needed = 8 * columns * (job.runs * job.keep_values + columns * (4 * workers + 8))
    if job.classes:
        # There are about three times as many trees with each node, and far more other graphs.
        growth = 3 if model.grows_trees else sizes[-1] ** model.links
        needed += sum(min(job.runs, growth**n) * (400 + n * n // 3) for n in sizes)
    return needed


def _run_bytes(job: Job) -> int:
    in_networkx = any(each.form == "networkx" for each in job.functions)
    per_edge = 48 * job.needs_graphs + BYTES_PER_EDGE["networkx"] * in_networkx
    return job.sampler.memory + per_edge * job.sampler.stored


def _settings(jobs: Sequence[Job], sampler: str | None) -> dict[str, Any]:
    """Return all that decides the result, which a checkpoint must match.

    Users' functions and rules appear only by name. The runner verifies them by their results.
    """
    job, redirects = jobs[0], [float(job.sampler.model.redirect) for job in jobs]
    defined = {
        name: f"{name}({each.form})" if isinstance(each, Function) else str(each)
        for name, each in job.quantities.items()
    }
    return {
        "job": "simulate",
        **job.sampler.model.to_dict(),
        "redirect": redirects if len(jobs) > 1 else redirects[0],
        "sizes": job.sampler.sizes,
        "runs": job.runs,
        "observables": list(defined.values()),
        "histograms": list(job.histograms),
        "binned": [defined.get(name or "") for name in job.histograms.values()],
        "bins": job.bins,
        "classes": job.classes,
        "values": job.keep_values,
        "sampler": sampler,
    }


def _describe_jobs(jobs: Sequence[Job], *, is_sweep: bool) -> dict[str, Any]:
    """Return what the result depends on but `_settings` omits, for `load_checkpoint`."""
    return {
        "names": list(jobs[0].quantities),
        "redirects": [job.sampler.model.to_dict()["redirect"] for job in jobs],
        "samplers": [job.sampler.name for job in jobs],
        "sweep": is_sweep,
        "yields": jobs[0].sampler.model.rule.yields,
    }
