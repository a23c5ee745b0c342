"""Derivations, exact values and the audit, beside the plain enumerator."""

import random
from collections.abc import Callable, Iterator

from sympy.core.cache import clear_cache

import irnet
from benchmarks.harness import (
    Options,
    Row,
    baseline_seconds,
    command_seconds,
    seconds,
    speed_row,
)
from irnet.model.shapes import Shape

TITLE = "Formulas"

NAMED = (
    "star",
    "path",
    "one-defect",
    "defects:2",
    "defects:5",
    "two-hub",
    "two-hub:2",
    "two-hub:5",
    "book",
    "book-defect-b",
    "book-defect-c",
)
MOMENTS = ("mean:degree-count:10", "variance:degree-count:3")
SKELETONS_DRAWN = 25

# The seconds of version 0.1.0 under Python 3.15, where the baseline took 2.82 s at 16.
EARLIER_SECONDS = {
    "derive one-defect --at 1e6": 11.1,
    "derive two-hub --at 2000,2000 --digits 10": 14.9,
}
EARLIER_BASELINE = 2.82


def run(options: Options) -> Iterator[Row]:
    for name in NAMED:
        yield _command(f"derive {name}", 16)
    yield _command("derive two-hub --at 100,100", 16)
    yield _command("derive one-defect --at 10000", 16)
    yield _library("H(100, 100)", lambda: irnet.derive("two-hub", at=(100, 100)), 16)
    yield _library("one defect at 10,000", lambda: irnet.derive("one-defect", at=10_000), 16)
    for words, model in (
        ("", irnet.Model()),
        ("--redirect r", irnet.Model(redirect="r")),
        ("--rule b", irnet.Model(links=2, rule="b")),
    ):
        yield _command(f"derive {_slowest_skeleton(8, model)} {words}".strip(), 18)
    for rule in ("--redirect 0", "--directed --redirect 1/3", "--rule preferential:1/2"):
        yield from (_command(f"derive {moment} {rule}", 16) for moment in MOMENTS)
    yield from (_command(f"derive {moment} --directed --redirect r", 18) for moment in MOMENTS)
    for words, earlier in EARLIER_SECONDS.items():
        ours = command_seconds(*words.split(), repeats=2)
        before = earlier / EARLIER_BASELINE * baseline_seconds(16)
        yield speed_row(f"`irnet {words}`", ours, before, "version 0.1.0", least=5)
    yield _command("verify", 19, repeats=1)
    for words in (
        "check one-defect 4/(3(N-1))+8gamma(N-5/2)/(3sqrt(pi)gamma(N))",
        "derive one-defect --at 100000",
        "derive two-hub --at 300,300",
        "derive two-hub:3 --at 1e12 --digits 1000",
        "derive book-defect-c --at 1e12 --digits 100",
        f"derive {_slowest_skeleton(12, irnet.Model(), drawn=5)}",
    ):
        yield Row(f"`irnet {words}`", f"{command_seconds(*words.split(), repeats=1):.3g} s")


def _command(words: str, baseline: int, repeats: int = 2) -> Row:
    ours = command_seconds(*words.split(), repeats=repeats)
    return speed_row(
        f"`irnet {words}`", ours, baseline_seconds(baseline), f"baseline at {baseline}"
    )


def _library(job: str, work: Callable[[], object], baseline: int) -> Row:
    against = f"baseline at {baseline}"
    return speed_row(f"{job}, in the library", seconds(work), baseline_seconds(baseline), against)


def _slowest_skeleton(size: int, model: irnet.Model, drawn: int = SKELETONS_DRAWN) -> str:
    """Draw skeletons, and return the one that takes longest to derive and print."""
    rng = random.Random(size)
    times = {}
    for _ in range(drawn):
        shape: Shape = model.start
        while shape.size < size:
            shape = shape.joined_to(rng.sample(range(shape.size), model.links))
        edges = ",".join(f"{u}-{v}" for u, v in shape.edges)
        family = f"{edges}@{','.join(map(str, range(model.links)))}"
        clear_cache()
        times[family] = seconds(
            lambda family=family: irnet.derive(family, model=model).render(), repeats=1, warm=False
        )
    return max(times, key=times.__getitem__)
