"""Prove bounds on μ: choose the cutoffs, build a certificate for each side, and verify it."""

import math
from concurrent.futures import CancelledError, ThreadPoolExecutor
from fractions import Fraction
from threading import Event, Lock

from threadpoolctl import threadpool_limits

from irnet.bounds import verifier
from irnet.bounds.builder.building import LOWER, UPPER, build, rows_solved
from irnet.bounds.builder.plans import PLANS, Plan
from irnet.bounds.results import PLACES, ExponentBounds
from irnet.errors import ExactnessError, InputError, TooLargeError, option
from irnet.support.numbers import rational
from irnet.support.progress import track
from irnet.support.resources import bytes_text, free_memory, worker_count

DEFAULT_WIDTH = 1e-4


def exponent_bounds(
    width: float | Fraction | str = DEFAULT_WIDTH, *, workers: int | None = None
) -> ExponentBounds:
    """Prove an interval for the exponent μ with which the mean nucleus of IR grows.

    The bounds are computed and verified afresh in each call.

    Parameters
    ----------
    width
        The most that the interval may span. A narrower one takes more time and memory, and one
        that cannot fit is refused at once.
    workers
        The number of threads. The default is every core. The result does not depend on it.

    Returns
    -------
    ExponentBounds
        Exact rationals `lower` and `upper`, between which the liminf and the limsup of
        ln E[nucleus] / ln N lie.

    Examples
    --------
    >>> bounds = exponent_bounds(1e-3)
    >>> 0.565 < bounds.lower < bounds.upper < 0.567
    True
    """
    wanted = rational(width, option("width"))
    if wanted <= 0:
        raise InputError(f"{option('width')} must be above zero, not {width}")
    threads, free = worker_count(workers), free_memory()
    plan = _cheapest_plan(wanted, free)
    bounds = prove(plan, threads, sides_at_once=min(2, threads, free // plan.memory))
    if bounds.width > wanted:
        raise ExactnessError(f"the interval came out {float(bounds.width):.3g} wide, past {width}")
    return bounds


def _cheapest_plan(width: Fraction, free: int) -> Plan:
    narrow_enough = [plan for plan in PLANS if rational(plan.width, "a width") <= width]
    if narrow_enough and narrow_enough[0].memory <= free:
        return narrow_enough[0]
    cause = "is narrower than any that irnet can prove"
    if narrow_enough:
        needed = bytes_text(narrow_enough[0].memory)
        cause = f"needs about {needed} of memory, and {bytes_text(free)} is free"
    fitting = [plan.width for plan in PLANS if plan.memory <= free]
    best = f"; the narrowest that fits is {min(fitting):g}" if fitting else ""
    raise TooLargeError(f"that {option('width')} {cause}{best}")


def prove(plan: Plan, workers: int, sides_at_once: int) -> ExponentBounds:
    """Return what the verifier makes of the two certificates with these cutoffs."""
    cutoffs, threads = plan.cutoffs, workers // sides_at_once
    stopped, reporting = Event(), Lock()

    def advance(rows: float) -> None:
        if stopped.is_set():
            raise CancelledError
        with reporting:
            report(rows)

    def bound(side: int) -> Fraction:
        verify = verifier.upper_bound if side == UPPER else verifier.lower_bound
        return verify(build(cutoffs, side, threads, advance), threads, advance)

    with (
        track("Proving bounds on μ", 2 * (rows_solved(cutoffs) + plan.entries)) as report,
        threadpool_limits(1),
        ThreadPoolExecutor(sides_at_once) as executor,
    ):
        try:
            upper, lower = executor.map(bound, (UPPER, LOWER))
        finally:
            # After Ctrl-C or a fault, the other threads end at their next block.
            stopped.set()
    scale = 10**PLACES
    return ExponentBounds(
        Fraction(math.floor(lower * scale), scale),
        Fraction(math.ceil(upper * scale), scale),
        plan.entries,
    )
