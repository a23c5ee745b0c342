"""Monte Carlo, one core against one core, beside the direct C++ loop and igraph."""

import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import numpy as np

import irnet
from benchmarks.harness import BASELINES, Options, Row, command_seconds, seconds, speed_row
from irnet.model.nucleus import Nucleus
from irnet.model.shapes import Shape
from irnet.support.resources import worker_count

TITLE = "Simulation"

Baseline = Callable[[int, int], float]

# (size, our runs, the baseline's runs, the least ratio)
ENSEMBLES = (
    (20, 5 * 10**6, 2 * 10**6, 2),
    (100, 10**6, 5 * 10**5, 2),
    (300, 3 * 10**5, 2 * 10**5, 2),
    (1000, 2 * 10**5, 10**5, 2),
    (10**4, 50_000, 10**4, 2),
    (10**6, 5000, 100, 100),
)
EVERY_OBSERVABLE = ["nucleus", "max-degree", "degree-rank:2", "degree-count:2", "diameter"]
TREE_OBSERVABLES = (
    *("leaves", "edges", "triangles", "clustering", "assortativity"),
    *("mean-distance", "height", "degree-of:0", "degree-of:1000"),
)

# Prints the peak resident memory in kB, before and after a job whose code is already loaded.
PEAK = """
import irnet, pathlib
def peak():
    return pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
job = lambda size: {job}
job(2000)
print(peak())
job({size})
print(peak())
"""


def run(options: Options) -> Iterator[Row]:
    if shutil.which("g++"):
        program = options.scratch / "direct"
        subprocess.run(["g++", "-O3", "-o", program, BASELINES / "direct.cpp"], check=True)
        yield from against_direct(partial(direct_seconds, program))
    else:
        yield Row("beside the C++ baseline", "skipped: g++ is not installed")
    if sys.platform == "linux":
        yield from memory()
    yield from users_rule()
    yield from observables()
    yield from cycles()
    yield from single_networks(options.scratch)
    yield from workers()
    yield from commands(options.scratch)


def direct_seconds(program: Path, size: int, runs: int) -> float:
    """Time one run of the baseline."""
    words = [program, str(size), str(runs), "1"]
    job = partial(subprocess.run, words, check=True, capture_output=True)
    return seconds(job, repeats=1 if size >= 10**8 else 5, warm=False) / runs


def run_seconds(size: int, runs: int, repeats: int = 5, **options: Any) -> float:
    """Time one of our runs, on one core."""
    job = partial(irnet.simulate, size, runs=runs, rng=1, workers=1, **options)
    return seconds(job, repeats=repeats) / runs


def against_direct(baseline: Baseline) -> Iterator[Row]:
    for size, runs, their_runs, least in ENSEMBLES:
        ours, theirs = run_seconds(size, runs), baseline(size, their_runs)
        yield speed_row(f"nucleus at N = {size:,}, per run", ours, theirs, "C++", least=least)
        ours = run_seconds(size, runs // 5, observables=EVERY_OBSERVABLE)
        yield Row("… with five observables", f"{ours:.3g} s: {theirs / ours:.3g}× C++'s one")
        if size in (1000, 10**6):
            ours = run_seconds(size, their_runs // 5, model=irnet.Model(rule=isotropic))
            yield speed_row("… with IR as a user's rule", ours, theirs, "C++", least=0.5)
    # One tree's nucleus may be a tenth of another's, so the time is the mean of several.
    ours = seconds(partial(irnet.simulate, 1e12, runs=8, rng=1, workers=1), repeats=1, warm=False)
    yield speed_row("one run at N = 1e12", ours / 8, baseline(10**8, 1), "C++ at N = 1e8")
    ours = seconds(partial(irnet.grow, 1e7, output="edges", rng=1))
    yield speed_row("a tree of 1e7 nodes, as edges", ours, baseline(10**7, 1), "C++", least=2)


def isotropic(net: Any) -> Any:
    return net.neighbour(net.node())


def two_steps(net: Any) -> Any:
    return net.neighbour(net.neighbour(net.node()))


class Lists:
    """The least that plain Python needs to grow a tree by `two_steps`."""

    def __init__(self, size: int) -> None:
        self.around = [[1], [0]]
        for newcomer in range(2, size):
            host = two_steps(self)
            self.around[host].append(newcomer)
            self.around.append([host])

    def node(self) -> int:
        return random.randrange(len(self.around))

    def neighbour(self, node: int) -> int:
        return random.choice(self.around[node])


def users_rule() -> Iterator[Row]:
    ours = run_seconds(1000, 20_000, model=irnet.Model(rule=two_steps))
    theirs = seconds(lambda: [Lists(1000).around[0] for _ in range(100)], repeats=5) / 100
    yield speed_row("a user's rule at N = 1,000", ours, theirs, "plain Python", least=75)


def hub_share(tree: Nucleus) -> float:
    return float(np.sum((tree.leaves / tree.size) ** 2))


def beside_max_degree(job: str, ours: float, reference: float, most: float) -> Row:
    measured = f"{ours:.3g} s against {reference:.3g} s: {ours / reference:.3g}×"
    return Row(job, measured, f"≤ {most}× the time of `max-degree`", ours <= most * reference)


def observables() -> Iterator[Row]:
    for size, runs in ((10**6, 1000), (10**10, 24)):
        timed = partial(run_seconds, size, runs, repeats=1 if size > 10**6 else 3)
        reference = timed(observables="max-degree")
        for name in TREE_OBSERVABLES:
            job = f"`{name}` at N = {size:,}"
            yield beside_max_degree(job, timed(observables=name), reference, 3)
        yield Row("… the histogram of `distances`", f"{timed(histograms='distances'):.3g} s")
    ours = run_seconds(10**9, 40, observables=hub_share, form="nucleus")
    reference = run_seconds(10**9, 40, observables="max-degree")
    yield beside_max_degree("a NumPy function of the nucleus, N = 1e9", ours, reference, 2)


def cycles() -> Iterator[Row]:
    names = ["clustering", "triangles", "assortativity"]
    for rule in "ab":
        model = irnet.Model(links=2, rule=rule)
        graph = igraph.Graph(edges=irnet.grow(1e6, model=model, output="edges", rng=1).tolist())
        theirs = seconds(partial(igraph_measures, graph), repeats=1, warm=False)
        ours = run_seconds(10**6, 4, repeats=3, model=model, observables=names)
        job = f"{', '.join(names)}, rule ({rule}), N = 1e6, with growing"
        yield speed_row(job, ours, theirs, "igraph on the grown graph", least=2)
    model = irnet.Model(links=2)
    graphs = [irnet.grow(100, model=model, output="edges", rng=s).tolist() for s in range(500)]
    theirs = seconds(lambda: [Shape.of(edges).canonical().graph6 for edges in graphs]) / 500
    ours = run_seconds(100, 1000, model=model, classes=True)
    job = "`simulate 100 --classes --links 2`, per run"
    yield speed_row(job, ours, theirs, "BLISS on each graph, as in 0.1.0", least=10)


def igraph_measures(graph: igraph.Graph) -> tuple[float, int, float]:
    clustering = graph.transitivity_avglocal_undirected("zero")
    # The count follows from the transitivity far faster than from a list of the triangles.
    degrees = np.array(graph.degree(), float)
    triangles = round(graph.transitivity_undirected() * (degrees @ (degrees - 1)) / 6)
    return clustering, triangles, graph.assortativity_degree(directed=False)


def peak_bytes(job: str, size: float) -> list[int]:
    words = [sys.executable, "-c", PEAK.format(job=job, size=size)]
    return [1024 * int(word) for word in subprocess.check_output(words).split()]


def memory() -> Iterator[Row]:
    _, peak = peak_bytes("irnet.simulate(size, runs=8, rng=1, workers=1)", 1e12)
    yield Row("peak memory at N = 1e12, 8 runs", f"{peak / 1e9:.2f} GB", "< 1 GB", peak < 1e9)
    before, after = peak_bytes("irnet.grow(size, output='edges', rng=1)", 1e7)
    each = (after - before) / 1e7
    yield Row("memory for a tree of 1e7 nodes", f"{each:.1f} bytes a node", "≤ 12", each <= 12)


def single_networks(scratch: Path) -> Iterator[Row]:
    theirs = seconds(partial(igraph.Graph.Barabasi, 10**6, 2))
    for rule in "ab":
        model = irnet.Model(links=2, rule=rule)
        ours = seconds(partial(irnet.grow, 1e6, model=model, output="edges", rng=1))
        job = f"two links by rule ({rule}), N = 1e6, as edges"
        yield speed_row(job, ours, theirs, "igraph's Barabasi", least=5)
    model = irnet.Model(links=2, rule="preferential")
    ours = seconds(partial(irnet.grow, 1e6, model=model, output="edges", rng=1))
    job = "`preferential --links 2`, N = 1e6, as edges"
    yield speed_row(job, ours, theirs, "igraph's Barabasi", least=10)
    growing = seconds(partial(irnet.grow, 1e7, output="edges", rng=1))
    ratio = command_seconds("grow", "1e7", "--seed", 1, "-o", scratch / "tree.txt") / growing
    measured = f"{ratio * growing:.3g} s against {growing:.3g} s: {ratio:.3g}×"
    yield Row("`irnet grow 1e7 -o FILE`", measured, "≤ 20× the growing", ratio <= 20)


def workers() -> Iterator[Row]:
    if worker_count(None) < 2:
        yield Row("two workers", "skipped: there is one core")
        return
    for size, runs in ((100, 4 * 10**6), (10**6, 15_000)):
        one, two = (
            seconds(partial(irnet.simulate, size, runs=runs, rng=1, workers=count))
            for count in (1, 2)
        )
        yield speed_row(f"two workers at N = {size:,}", two, one, "one worker", least=1.8)


def commands(scratch: Path) -> Iterator[Row]:
    for words in (("simulate", "1e6", "--runs", "1000"), ("grow", "1000")):
        taken = command_seconds(*words, "-o", scratch / "result.csv")
        yield Row(f"`irnet {' '.join(words)}`, whole command", f"{taken:.2f} s")
