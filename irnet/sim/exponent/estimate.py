"""Choose a method for a model, and spend a budget of time or of runs on it."""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from irnet.errors import InputError
from irnet.model import Model
from irnet.sim.exponent.budget import LEAST_RUNS, Budget, Plan
from irnet.sim.exponent.generator import Generator, fit_weights
from irnet.sim.exponent.known import known_exponent
from irnet.sim.exponent.means import Means
from irnet.sim.exponent.method import Method
from irnet.sim.exponent.results import Amplitude, EffectiveExponent, Exponent, ExponentTable
from irnet.sim.exponent.slopes import Slopes
from irnet.sim.random.draws import Stream
from irnet.sim.running.checkpoint import stored_settings
from irnet.sim.running.checksums import checksum
from irnet.sim.running.moments import Totals, moments_of
from irnet.sim.running.runner import Runner, open_runner
from irnet.sim.running.stage_keys import PILOT_KEY, format_exponent_key

TABLE_MODELS = (Model(), *(Model(links=links, rule=rule) for links in (2, 3, 4) for rule in "ab"))


def exponent(
    *,
    seconds: float | str | None = None,
    runs: int | str | None = None,
    model: Model | None = None,
    size: int | str | None = None,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Exponent:
    """Estimate the exponent μ with which the mean nucleus grows, as N^μ.

    Parameters
    ----------
    seconds
        The wall-clock budget, the pilot included; 10 by default.
    runs
        A fixed number of runs instead, at least 100. A seed then gives the same digits anywhere.
    model
        The growth rule; isotropic redirection by default. For it the estimator is variance-reduced.
        Under other rules μ comes from local slopes, and is far less precise. μ belongs to the
        rule, so a start of your own decides only the effective exponents.
    size
        The N to which each run grows: by default 2^24, or from 2^18 up for local slopes.
    rng
        A seed or a generator. By default a seed is drawn, and reported.
    workers, executor, scheduler
        The work runs on `workers` cores (all by default), on an executor, or on a Dask cluster.
    checkpoint
        A file to save progress in and to resume from. With `seconds`, each call adds to it.

    Returns
    -------
    Exponent
        μ with its error, bias and interval, the amplitude, and the effective exponent against N.

    Examples
    --------
    >>> round(exponent(runs=100, rng=1).estimate, 4)
    0.5657
    >>> exponent(model=Model(redirect=0.5)).summary
    '1 exactly'
    """
    model = model or Model()
    if model.symbolic:
        raise InputError("the exponent needs a number for redirect, not the symbol r")
    if known := known_exponent(model):
        Budget.of(seconds, runs, [])
        return Exponent(model, "exact", known[0])
    running = {"rng": rng, "workers": workers, "executor": executor, "scheduler": scheduler}
    (result,) = _estimates([model], [size], seconds, runs, checkpoint=checkpoint, **running)
    return result


def exponent_table(
    *,
    seconds: float | str | None = None,
    runs: int | str | None = None,
    size: int | str | None = None,
    **running: Any,
) -> ExponentTable:
    """Estimate μ for one to four links under both rules, as the paper tabulates it.

    The parameters are those of `exponent`. The seven models share the `seconds` (70 by default),
    or each gets the `runs`, and `size` is for several links only. An entry is what `exponent`
    gives for the same runs and seed.

    Returns
    -------
    ExponentTable

    Examples
    --------
    >>> table = exponent_table(runs=100, size=4096, rng=1)
    >>> [round(each.estimate, 1) for each in table.exponents[:3]]
    [0.6, 0.7, 0.8]
    """
    sizes = [size if model.links > 1 else None for model in TABLE_MODELS]
    results: list[Exponent] = []
    with suppress(KeyboardInterrupt):
        results.extend(_estimates(TABLE_MODELS, sizes, seconds, runs, **running))
    if not results:
        raise KeyboardInterrupt
    return ExponentTable(tuple(results), len(results) < len(sizes) or results[-1].partial)


def _estimates(
    models: Sequence[Model],
    sizes: Sequence[int | str | None],
    seconds: float | str | None,
    runs: int | str | None,
    workers: int | None = None,
    **running: Any,
) -> Iterator[Exponent]:
    """Share one budget and one checkpoint among models, by the least time that each needs."""
    deadline = time.monotonic()
    # A checkpoint goes on at its own size, whatever the default has become.
    stored = iter(stored_settings(running.get("checkpoint")).get("sizes", ()))
    plans = [
        Plan.of(model, size, next(stored, None)) for model, size in zip(models, sizes, strict=True)
    ]
    parts = [part for plan in plans for part in {plan, plan.from_default_start}]
    workers = min(part.workers_that_fit(workers) for part in parts)
    budget = Budget.of(seconds, runs, parts)
    settings = {
        "job": "exponent",
        "models": [plan.model.to_dict() for plan in plans],
        "sizes": [plan.size for plan in plans],
        "runs": budget.runs,
    }
    shares = sum(plan.least_seconds for plan in plans)
    with open_runner(settings, workers=workers, **running) as runner:
        for plan in plans:
            deadline += (budget.seconds or 0) * plan.least_seconds / shares
            yield _estimate_for_rule(runner, plan, budget.runs, deadline)
            if runner.interrupted:
                break


def _estimate_for_rule(runner: Runner, plan: Plan, runs: int | None, deadline: float) -> Exponent:
    """Take μ from the default start: a large start hides it up to sizes that no run reaches."""
    key = format_exponent_key(plan.model)
    if plan.model.has_default_start:
        return _run_stage(runner, key, plan, runs, deadline)
    user_start = _run_stage(runner, key, plan, runs or LEAST_RUNS, deadline)
    key = format_exponent_key(plan.model, default_start=True)
    return combine_starts(
        user_start, _run_stage(runner, key, plan.from_default_start, runs, deadline)
    )


def combine_starts(user_start: Exponent, default_start: Exponent) -> Exponent:
    """Return μ of `default_start`, with the model and the effective exponents of `user_start`."""
    return replace(
        default_start,
        model=user_start.model,
        effective=user_start.effective,
        amplitude=None,
        size=user_start.size,
        cpu_seconds=round(default_start.cpu_seconds + user_start.cpu_seconds, 3),
    )


def _run_stage(runner: Runner, key: str, plan: Plan, runs: int | None, deadline: float) -> Exponent:
    """Do `runs` runs or, if that is None, the minimum and then more until `deadline`."""
    pilot = None
    if plan.uses_generator:
        pilot = runner.run(PILOT_KEY, _run_pilot, 1, label="pilot").totals
    run_chunk = partial(_run_chunk, _create_method(plan, pilot), plan.model.rule.kind == "user")
    label = f"μ for M = {plan.model.links} ({plan.model.rule})"
    tally = runner.run(key, run_chunk, runs or LEAST_RUNS, plan.runs_in_a_chunk, label=label)
    if runs is None:
        tally = runner.run(
            key, run_chunk, None, plan.runs_in_a_chunk, label=label, deadline=deadline
        )
    if tally.totals.get("runs", 0) < LEAST_RUNS:
        raise KeyboardInterrupt  # Only Ctrl-C leaves too few runs to estimate the standard error.
    return build_exponent(plan, tally.totals, pilot, seed=runner.seed, partial=runner.interrupted)


def _create_method(plan: Plan, pilot: Totals | None) -> Method:
    if not plan.uses_generator:
        return Slopes(plan.model, plan.size)
    assert pilot is not None
    return Generator(plan.size, pilot["weights"], float(pilot["guess"]))


def build_exponent(
    plan: Plan, totals: Totals, pilot: Totals | None, *, seed: int, partial: bool
) -> Exponent:
    """Compute the result from the `totals` of finished runs, without sampling or calling the rule.

    `pilot` is the totals of the pilot stage if `plan.uses_generator`, and otherwise None.
    """
    run_count = int(totals["runs"])
    result = _create_method(plan, pilot).conclude(Means.of(totals), run_count)
    cpu_seconds = totals["cpu seconds"] + (pilot["cpu seconds"] if pilot else 0)
    stderr, bounds, amplitude = result.stderr, result.range, result.amplitude
    return Exponent(
        plan.model,
        "generator" if plan.uses_generator else "slopes",
        estimate=_round_to_error(result.estimate, stderr),
        stderr=_round_to_error(stderr, stderr),
        bias=_round_to_error(result.bias, stderr),
        range=bounds and (_round_to_error(bounds[0], stderr), _round_to_error(bounds[1], stderr)),
        amplitude=amplitude
        and Amplitude(*(_round_to_error(value, amplitude.stderr) for value in amplitude)),
        effective=tuple(
            EffectiveExponent(n, _round_to_error(slope, error), _round_to_error(error, error))
            for n, slope, error in result.effective
        ),
        size=plan.size,
        runs=run_count,
        seed=seed,
        cpu_seconds=round(float(cpu_seconds), 3),
        partial=partial,
    )


def _round_to_error(value: float, error: float) -> float:
    """Drop what lies past an error's third digit, since the last bits differ between machines."""
    return round(float(value), 2 - math.floor(math.log10(error))) if error else float(value)


def _run_pilot(_runs: int, stream: Stream) -> Totals:
    started = time.thread_time()
    weights, guess = fit_weights(stream)
    return {"weights": weights, "guess": guess, "cpu seconds": time.thread_time() - started}


def _run_chunk(method: Method, users_rule: bool, runs: int, stream: Stream) -> Totals:
    started = time.thread_time()
    rows = method.sample(runs, stream)
    totals = {**moments_of(rows), "cpu seconds": time.thread_time() - started}
    return {**totals, "checksum": checksum(rows)} if users_rule else totals
