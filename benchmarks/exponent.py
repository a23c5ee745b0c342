"""The precision that a core-minute buys for μ, and whether its error bars are honest."""

import json
import statistics
import time
from collections.abc import Iterator
from functools import partial

import irnet
from benchmarks.harness import Options, Row, run_command, seconds, speed_row
from benchmarks.simulation import peak_bytes
from irnet.sim.exponent import Exponent
from tests.user_rules import dan

TITLE = "The exponent μ"

# From Can Uzay, github.com/uzay-eth/friend-tree-exponent.
PUBLISHED = 0.5657236585

SECONDS = 20
SEEDS = range(1, 41)
SMALL_RUNS = 200
LINKS_RUNS = 400
LINKS_SECONDS = 180

# Hartle, Krapivsky, Redner and Zhang, arXiv:2604.01540.
DAN_EXPONENT = 0.7711923


def run(options: Options) -> Iterator[Row]:
    run_command("exponent", "--runs", 100)
    irnet.simulate(1e6, runs=2, model=irnet.Model(links=2))
    yield from _precision()
    yield from _honesty()
    yield _honesty_of_slopes()
    yield from _two_links()
    low, high = irnet.exponent(model=irnet.Model(rule=dan), runs=2000, rng=1).interval
    yield Row(
        "the DAN rule, as a user's function, 2,000 runs",
        f"{low} to {high}",
        f"holds {DAN_EXPONENT}",
        low < DAN_EXPONENT < high,
    )


def _two_links() -> Iterator[Row]:
    grow = partial(irnet.simulate, model=irnet.Model(links=2), rng=1, workers=1)
    # One network's nucleus may be twice another's, so the time is the mean of many.
    ours = seconds(partial(grow, 1e9, runs=16), repeats=1, warm=False) / 16
    plain = 100 * seconds(partial(grow, 1e7, runs=4, sampler="node-by-node"), repeats=2) / 4
    against = "node by node, extrapolated from 1e7"
    yield speed_row("two links by rule (a), N = 1e9", ours, plain, against, least=30)
    job = "irnet.simulate(size, runs=2, model=irnet.Model(links=2), rng=1, workers=1)"
    _, peak = peak_bytes(job, 1e9)
    yield Row("its peak memory", f"{peak / 1e9:.2f} GB", "< 2 GB", peak < 2e9)
    found = irnet.exponent(model=irnet.Model(links=2), seconds=LINKS_SECONDS, rng=1)
    yield Row(
        f"μ for two links by rule (a), in {LINKS_SECONDS} s",
        f"{found.summary}, after a correction of {found.bias:.1e}",
        "± 1e-4, bias included, in ten minutes",
        not found.drifting and found.stderr <= 1e-4,
    )


def _precision() -> Iterator[Row]:
    started = time.perf_counter()
    found = json.loads(
        run_command("exponent", "--seconds", SECONDS, "--workers", 1, "--format", "json")
    )
    wall = time.perf_counter() - started
    # The whole command is charged, start-up and pilot included.
    figure = found["stderr"] * (wall / 60) ** 0.5
    yield Row(
        "standard error × √(core-minutes)",
        f"{figure:.2g}",
        "≤ 1.5e-07",
        figure <= 1.5e-7,
    )
    yield Row(f"`exponent --seconds {SECONDS}`, whole command", f"{wall:.1f} s")


def _honesty() -> Iterator[Row]:
    results = [irnet.exponent(runs=SMALL_RUNS, rng=seed) for seed in SEEDS]
    budget = f"{len(SEEDS)} seeds of {SMALL_RUNS} runs"
    ratio = _scatter_over_error(results)
    yield Row(
        f"scatter over reported error, {budget}", f"{ratio:.2f}", "0.7 to 1.4", 0.7 <= ratio <= 1.4
    )
    estimates = [each.estimate for each in results]
    mean, stderr = statistics.mean(estimates), statistics.stdev(estimates) / len(SEEDS) ** 0.5
    bias = statistics.mean(each.bias for each in results)
    yield Row(
        f"mean of {budget}",
        f"{mean:.8f} ± {stderr:.1e}, stated bias {bias:.1e}",
        f"within 3 errors and the bias of {PUBLISHED}",
        abs(mean - PUBLISHED) <= 3 * stderr + bias,
    )


def _honesty_of_slopes() -> Row:
    """This error also covers the doubt in the form of the fit, so it may exceed the scatter."""
    model = irnet.Model(links=2)
    ratio = _scatter_over_error(
        [irnet.exponent(runs=LINKS_RUNS, model=model, size=2**15, rng=seed) for seed in SEEDS]
    )
    job = f"two links: scatter over reported error, {len(SEEDS)} seeds of {LINKS_RUNS} runs"
    return Row(job, f"{ratio:.2f}", "≤ 1.4", ratio <= 1.4)


def _scatter_over_error(results: list[Exponent]) -> float:
    reported = statistics.mean(each.stderr**2 for each in results) ** 0.5
    return statistics.stdev(each.estimate for each in results) / reported
