"""The lower tail of the largest degree: its speed on one core, and whether its error is honest."""

import time
from collections.abc import Iterator
from math import lgamma, log

import numpy as np

import irnet
from benchmarks.harness import Options, Row

TITLE = "Rare events"

# (N, K, the error in ln P to reach in a minute)
TARGETS = ((1000, 20, 0.05), (10**4, 200, 0.2))
SEEDS = 40


def run(options: Options) -> Iterator[Row]:
    irnet.tail(10, 3, runs=20)
    for size, degree, error in TARGETS:
        started = time.perf_counter()
        found = irnet.tail(size, degree, rng=1, workers=1)
        taken = time.perf_counter() - started
        yield Row(
            f"`tail {size} --max-degree {degree}`",
            f"ln P = {found.log_probability:.3f} ± {found.stderr:.3f} in {taken:.0f} s",
            f"± {error} in a minute",
            found.stderr <= error and taken <= 60,
        )
    yield against_exact_law(22)
    yield deviation_row("the path at N = 200", [(irnet.tail(200, 2, rng=1), log(2) - lgamma(200))])
    yield scatter(200, 10)


def against_exact_law(size: int) -> Row:
    law = irnet.law(size, "max-degree").distribution
    exact = {most: log(sum(p for k, p in law.items() if k <= most)) for most in law}
    pairs = [(irnet.tail(size, most, rng=most), exact[most]) for most in range(2, size - 1)]
    return deviation_row(f"every K at N = {size}", pairs)


def deviation_row(job: str, pairs: list[tuple[irnet.Tail, float]]) -> Row:
    worst = max(abs(found.log_probability - exact) / found.stderr for found, exact in pairs)
    return Row(f"{job}, against the exact value", f"{worst:.1f} errors at most", "≤ 4", worst <= 4)


def scatter(size: int, degree: int) -> Row:
    found = [irnet.tail(size, degree, runs=40, rng=seed) for seed in range(SEEDS)]
    spread = np.std([each.log_probability for each in found], ddof=1)
    ratio = float(spread / np.mean([each.stderr for each in found]))
    job = f"scatter of {SEEDS} seeds over the error, N = {size}, K = {degree}"
    return Row(job, f"{ratio:.2f}", "0.7 to 1.4", 0.7 <= ratio <= 1.4)
