"""What every benchmark suite shares: timing, the enumeration baseline, and a row of results."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

BASELINES = Path(__file__).parent / "baselines"
LARGEST_MEASURED_BASELINE = 18

# A child's peak memory counts that of its parent, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak, file=sys.stderr)
"""


class Options(NamedTuple):
    """What a suite is given: a scratch folder, and the folder of public networks if any."""

    scratch: Path
    graphs: Path | None


class Row(NamedTuple):
    """One measurement. `met` is None where there is no target, or the row was skipped."""

    job: str
    measured: str
    target: str = ""
    met: bool | None = None


class Measured(NamedTuple):
    """What a command printed, its wall time, and its peak resident memory."""

    output: str
    seconds: float
    gigabytes: float


def seconds(job: Callable[[], object], *, repeats: int = 3, warm: bool = True) -> float:
    """Return the best wall time of a job, by default after one run that fills the caches."""
    if warm:
        job()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def run_command(*arguments: object) -> str:
    """Run ``irnet`` as a user would, and return what it prints."""
    words = [sys.executable, "-m", "irnet", *map(str, arguments)]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def command_seconds(*arguments: object, repeats: int = 3) -> float:
    """Time a whole command, with its compiled code already cached."""
    return seconds(lambda: run_command(*arguments), repeats=repeats)


def measure_command(*arguments: object, **variables: str) -> Measured:
    """Run a command once, with these environment variables added."""
    words = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "irnet", *map(str, arguments)]
    environment = os.environ | variables
    done = subprocess.run(words, check=True, capture_output=True, text=True, env=environment)
    taken, kibibytes = map(float, done.stderr.split()[-2:])
    return Measured(done.stdout, taken, kibibytes * 1024 / 1e9)


@cache
def baseline_seconds(size: int) -> float:
    """Time the plain enumerator. Past 18 nodes, extrapolate its growth from 16 to 18."""
    last = LARGEST_MEASURED_BASELINE
    if size > last:
        growth = (baseline_seconds(last) / baseline_seconds(last - 2)) ** 0.5
        return baseline_seconds(last) * growth ** (size - last)
    words = [sys.executable, BASELINES / "enumerate_plain.py", str(size)]
    return seconds(
        lambda: subprocess.run(words, check=True, capture_output=True),
        repeats=3 if size <= 16 else 1,
        warm=False,
    )


def speed_row(job: str, ours: float, reference: float, against: str, *, least: float = 1) -> Row:
    """Compare two times; the target is to be at least `least` times as fast as `against`."""
    measured = f"{ours:.3g} s against {reference:.3g} s: {reference / ours:.3g}×"
    return Row(job, measured, f"≥ {least:.3g}× {against}", reference / ours >= least)
