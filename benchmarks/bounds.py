"""The width, time and memory of the proved bounds on μ."""

import json
from collections.abc import Iterator
from fractions import Fraction

from benchmarks.harness import (
    Options,
    Row,
    baseline_seconds,
    measure_command,
    run_command,
    speed_row,
)

TITLE = "Proved bounds on μ"

# The options, the most width, the most time in plain enumerators at 18 nodes, and the most GB.
# Two hours is about 200 enumerators.
JOBS = (
    ((), 2e-4, 1, 1),
    (("--width", "5e-5"), 5e-5, 10, 2),
    (("--width", "1.1e-5"), 1.1e-5, 200, 16),
)


def run(options: Options) -> Iterator[Row]:
    run_command("exponent", "--prove", "--width", "1e-3")
    for extra, widest, enumerators, gigabytes in JOBS:
        words = ("exponent", "--prove", *extra)
        job = f"`{' '.join(words)}`"
        output, seconds, peak = measure_command(*words, "--format", "json")
        lower, upper = (Fraction(json.loads(output)[end]) for end in ("lower", "upper"))
        yield Row(
            f"{job}: interval",
            f"[{float(lower):.10f}, {float(upper):.10f}], of width {float(upper - lower):.2e}",
            f"width ≤ {widest:g}, inside [0.5655, 0.5665)",
            upper - lower <= widest and lower >= Fraction("0.5655") and upper < Fraction("0.5665"),
        )
        against = "the plain enumerator at 18"
        yield speed_row(
            f"{job}: time", seconds, baseline_seconds(18), against, least=1 / enumerators
        )
        yield Row(f"{job}: memory", f"{peak:.2f} GB", f"< {gigabytes} GB", peak < gigabytes)
