"""Plan an estimate of P(k_max ≤ K), and average independent populations for it."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from math import ceil, expm1, hypot, inf, log
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from irnet.errors import InputError, TooLargeError, option
from irnet.model import Model
from irnet.model.backends.compiler import notify_fallback
from irnet.sim.random.draws import Stream
from irnet.sim.running import stage_keys
from irnet.sim.running.moments import Floats, Totals, covariance_of_means, moments_of
from irnet.sim.running.runner import Runner, open_runner
from irnet.sim.tails.copies import bytes_per_copy, get_fallback_reason
from irnet.sim.tails.population import find_steering, grow_population
from irnet.sim.tails.result import Tail
from irnet.sim.tails.steering import Steering
from irnet.support.numbers import whole_number
from irnet.support.resources import free_memory, require_memory, worker_count

LARGEST_SIZE, LARGEST_DEGREE = 10**5, 2 * 10**4
LEAST_RUNS, MOST_RUNS = 20, 10**9

# By default there are runs enough for this error in ln P, and to know that error within a tenth,
# unless they take longer than this.
_ERROR_WANTED, _RUNS_WANTED, _DEFAULT_SECONDS = 0.03, 60, 25

# An error bar holds only while no few runs outweigh the rest. So a trial measures the variance of
# the logarithm of one run, and the copies grow until it is small.
_TRIAL_RUNS, _FEWEST_COPIES, _MOST_GROWTH = 16, 200, 8
_LEAST_NODES = 30_000  # in all the copies together: small networks are cheap
_VARIANCE_WANTED, _MOST_VARIANCE = 0.25, 0.75
_LARGEST_HONEST_ERROR = 0.25  # It is about 1 where one run outweighs all the others.
_MOST_SECONDS_FOR_A_RUN = 100

# Nominal costs, so that a seed gives the same plan on every machine.
_STEP_SECONDS, _DRAW_SECONDS, _PYTHON_SLOWDOWN = 2e-7, 1.5e-8, 100


class Trial(NamedTuple):
    """The mean and the variance of ln P over trial runs, each a population of `copies`."""

    copies: int
    guess: float
    variance: float

    @classmethod
    def from_totals(cls, copies: int, totals: Totals) -> Trial:
        """Summarize the totals of a trial's stage."""
        return cls(copies, totals["mean"].item(), totals["comoment"].item() / (_TRIAL_RUNS - 1))

    @property
    def next_copies(self) -> int:
        """The copies in each run of the next stage. They are part of that stage's key."""
        return ceil(self.copies * self._growth)

    def select_run_count(self, seconds_per_copy: float) -> int:
        """Return the default number of runs to average."""
        enough = max(_RUNS_WANTED, expm1(self.variance / self._growth) / _ERROR_WANTED**2)
        affordable = _DEFAULT_SECONDS / (self.next_copies * seconds_per_copy)
        return ceil(max(LEAST_RUNS, min(enough, affordable)))

    @property
    def _growth(self) -> float:
        return min(max(1, self.variance / _VARIANCE_WANTED), _MOST_GROWTH)


def tail(
    size: int | float | str,
    max_degree: int | float | str,
    *,
    model: Model | None = None,
    runs: int | float | str | None = None,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Tail:
    """Estimate the probability that no degree exceeds K, far below what plain sampling sees.

    Parameters
    ----------
    size, max_degree
        The number of nodes N, and K.
    model
        Any growth rule of one link; isotropic redirection by default.
    runs
        The independent estimates to average, at least 20. By default there are enough for an error
        of 0.03 in ln P, unless they take one core over half a minute.
    rng, workers, executor, scheduler, checkpoint
        As for `simulate`.

    Returns
    -------
    Tail
        The natural logarithm of the probability, with its error.

    Examples
    --------
    Only the path has no degree above 2, and its probability is 2/(N - 1)!.

    >>> from math import factorial, log
    >>> found = tail(30, max_degree=2, rng=1)
    >>> abs(found.log_probability - log(2 / factorial(29))) < 4 * found.stderr
    True
    """
    model = Model() if model is None else model
    n, k = model.checked_size(size), whole_number(max_degree, "the largest degree")
    count = None if runs is None else whole_number(runs, "the number of runs", least=LEAST_RUNS)
    is_sure = is_certain(model, n, k)
    _check(model, n, k, count, is_sure=is_sure)
    settings = {"job": "tail", **model.to_dict(), "size": n, "max degree": k, "runs": count}
    memory = 0 if is_sure else 4 * _FEWEST_COPIES * bytes_per_copy(model, n)
    with open_runner(
        settings,
        rng=rng,
        workers=max(1, min(worker_count(workers), free_memory() // (memory + 1))),
        executor=executor,
        scheduler=scheduler,
        checkpoint=checkpoint,
    ) as runner:
        if is_sure:
            return Tail.create_certain(model, n, k, runner.seed)
        return _estimate(runner, model, n, k, count)


def is_certain(model: Model, size: int, max_degree: int) -> bool:
    """Whether no network of `size` nodes can have a degree above `max_degree`."""
    return max_degree >= model.start.degrees[0] + size - model.start.size


def _check(model: Model, size: int, max_degree: int, runs: int | None, *, is_sure: bool) -> None:
    if model.links > 1 or model.links_vary:
        raise InputError("tail needs a rule under which each newcomer makes one link")
    if model.symbolic:
        raise InputError(f"tail needs a number for {option('redirect')}, not the symbol r")
    if (runs or 0) > MOST_RUNS:
        raise TooLargeError(f"the number of runs must be at most {MOST_RUNS:,}")
    if is_sure:
        return
    degrees = model.start.degrees
    if degrees[0] > max_degree or degrees[-1] == max_degree:
        raise InputError(
            f"every network of {size:,} nodes has a degree above {max_degree}, so the probability "
            "is 0"
        )
    if size > LARGEST_SIZE or max_degree > LARGEST_DEGREE:
        raise TooLargeError(
            f"tail takes at most {LARGEST_SIZE:,} nodes, and a largest degree of {LARGEST_DEGREE:,}"
        )
    _require_memory(model, size, _FEWEST_COPIES)


def _require_memory(model: Model, size: int, copies: int) -> None:
    needed = copies * bytes_per_copy(model, size)
    require_memory(needed, f"holding {copies:,} copies of a network of {size:,} nodes")


def _estimate(runner: Runner, model: Model, size: int, max_degree: int, runs: int | None) -> Tail:
    """Fit the steering, and try ever more copies until the runs have similar weights.

    The pilot and the trials do not enter the estimate, which they would bias.
    """
    steering, guess, seconds_for_a_copy = _pilot(runner, model, size, max_degree)
    copies = (
        _FEWEST_COPIES if get_fallback_reason(model) else max(_FEWEST_COPIES, _LEAST_NODES // size)
    )

    def run(key: str, verb: str, work: Callable[..., Totals], count: int) -> Totals:
        if (seconds := copies * seconds_for_a_copy) > _MOST_SECONDS_FOR_A_RUN:
            raise TooLargeError(
                f"this event is too rare for an honest error bar: a run needs {copies:,} copies "
                f"or more, and about {seconds:.0f} s"
            )
        _require_memory(model, size, copies)
        work = partial(work, model, steering, copies, guess)
        tally = runner.run(key, work, count, label=f"{verb} {copies} copies")
        if tally.runs < min(count, LEAST_RUNS):
            raise KeyboardInterrupt  # Only Ctrl-C leaves so few, and they give no honest error.
        return tally.totals

    while True:
        totals = run(stage_keys.format_tail_trial_key(copies), "trying", _run_trial, _TRIAL_RUNS)
        trial = Trial.from_totals(copies, totals)
        guess, copies = trial.guess, trial.next_copies
        if trial.variance > _MOST_VARIANCE:
            continue
        run_count = runs or trial.select_run_count(seconds_for_a_copy)
        key = stage_keys.format_tail_estimate_key(copies)
        totals = run(key, "averaging", _run_chunk, run_count)
        if has_reliable_error(totals):
            return build_tail(
                model, size, max_degree, trial, totals, seed=runner.seed, partial=runner.interrupted
            )
        copies *= _MOST_GROWTH


def has_reliable_error(totals: Totals) -> bool:
    """Whether the averaged runs are numerous and similar enough for a valid standard error."""
    return totals.get("runs", 0) >= LEAST_RUNS and _compute_error(totals) <= _LARGEST_HONEST_ERROR


def build_tail(
    model: Model,
    size: int,
    max_degree: int,
    trial: Trial,
    totals: Totals,
    *,
    seed: int,
    partial: bool,
) -> Tail:
    """Return the result from the `totals` of the averaged runs, and the `trial` before them."""
    runs, copies = int(totals["runs"]), trial.next_copies
    estimate = min(trial.guess + log(totals["mean"].item()), 0.0)
    # Even where all runs agree, a share of networks too small to be among the copies may differ.
    stderr = hypot(_compute_error(totals), 1 / (runs * copies))
    margin = float(stdtrit(runs - 1, 0.975)) * stderr
    interval = (estimate - margin, min(estimate + margin, 0.0))
    return Tail(model, size, max_degree, estimate, stderr, interval, runs, copies, seed, partial)


def _compute_error(totals: Totals) -> float:
    """Return the relative standard error of the mean of P, which is the error of ln P."""
    return float(covariance_of_means(totals).item() ** 0.5 / totals["mean"].item())


def _pilot(
    runner: Runner, model: Model, size: int, max_degree: int
) -> tuple[Steering, float, float]:
    """Return the steering, a first guess at ln P, and the nominal seconds that a copy takes."""
    if fallback_reason := get_fallback_reason(model):
        notify_fallback(model.rule, fallback_reason)
    work = partial(_run_pilot, model, size, max_degree)
    pilot = runner.run(stage_keys.PILOT_KEY, work, 1, label="pilot").totals
    if pilot["guess"] == -inf:
        raise InputError(
            f"no network could be grown to {size:,} nodes without a degree above {max_degree}: "
            "under this rule the probability is 0, or some step is too rare to draw"
        )
    seconds = estimate_seconds_per_copy(size, pilot, in_python=bool(fallback_reason))
    steering = Steering(
        sizes=pilot["sizes"],
        preference=pilot["preference"],
        log_survival=pilot["log_survival"],
        event_shares=pilot["event_shares"],
    )
    return steering, float(pilot["guess"]), seconds


def estimate_seconds_per_copy(size: int, pilot: Totals, *, in_python: bool) -> float:
    """Return the nominal time to grow one copy to `size`, from the totals of the `pilot`."""
    seconds = size * _STEP_SECONDS + int(pilot["draws"]) * _DRAW_SECONDS
    return seconds * (_PYTHON_SLOWDOWN if in_python else 1)


def _run_pilot(model: Model, size: int, max_degree: int, _runs: int, stream: Stream) -> Totals:
    steering, last = find_steering(model, size, max_degree, stream)
    totals: dict[str, Any] = {
        "sizes": steering.sizes,
        "preference": steering.preference,
        "log_survival": steering.log_survival,
        "event_shares": steering.event_shares,
        "guess": last.log_probability,
        "draws": last.draws_per_copy,
    }
    if model.rule.kind == "user":
        totals["checksum"] = np.array([last.log_probability])
    return totals


def _run_trial(
    model: Model, steering: Steering, copies: int, guess: float, runs: int, stream: Stream
) -> Totals:
    """Sum up ln P itself. A run in which no copy got through counts as far below the guess."""
    logs = _logarithms(model, steering, copies, runs, stream)
    return moments_of(np.where(logs == -inf, guess - 10, logs))


def _run_chunk(
    model: Model, steering: Steering, copies: int, guess: float, runs: int, stream: Stream
) -> Totals:
    """Sum up P in units of the guess. It is P, and not its logarithm, that has no bias."""
    return moments_of(np.exp(_logarithms(model, steering, copies, runs, stream) - guess))


def _logarithms(model: Model, steering: Steering, copies: int, runs: int, stream: Stream) -> Floats:
    grown = (grow_population(model, steering, copies, stream) for _ in range(runs))
    return np.array([[each.log_probability] for each in grown])
