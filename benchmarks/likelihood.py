"""How fast a fit is, and whether its errors, intervals and rankings are honest."""

import json
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

import irnet
from benchmarks.harness import Options, Row, baseline_seconds, run_command, seconds, speed_row
from irnet import Fit, Model

TITLE = "Likelihoods and fits"

HARDEST = Model(redirect=0.7)
"""The weights of a tree's orders spread most near this r."""

SEEDS_BY_SIZE = {300: 60, 3000: 40, 10_000: 24}
TREES, COVERAGE_SIZE, COMPARISON_SIZE = 200, 200, 500


def run(options: Options) -> Iterator[Row]:
    yield from _speed(options)
    for size, seeds in SEEDS_BY_SIZE.items():
        yield _honesty(size, seeds, HARDEST)
    yield _honesty(100, 40, Model(rule="walk:2", redirect=0.7))
    yield from _coverage()
    yield from _comparison()


def _speed(options: Options) -> Iterator[Row]:
    def grown(size: int, shuffle: bool) -> Path:
        edges = irnet.grow(size, model=HARDEST, output="edges", rng=1)
        edges = _shuffled(edges, np.random.default_rng(1))[0] if shuffle else edges
        path = options.scratch / f"{size}.csv"
        np.savetxt(path, edges, "%d", ",", header="source,target", comments="")
        return path

    def timed(job: str, baseline: int, *arguments: object, warm: bool) -> tuple[Row, dict]:
        printed = []
        words = ("fit", *arguments, "--seed", 1, "--format", "json")
        ours = seconds(lambda: printed.append(run_command(*words)), repeats=1 + warm, warm=warm)
        row = speed_row(job, ours, baseline_seconds(baseline), f"the baseline at {baseline}")
        return row, json.loads(printed[-1])

    yield timed("`fit`, 1,000 nodes, order unknown", 16, grown(1000, True), warm=True)[0]
    row, found = timed("`fit`, 10,000 nodes, order unknown", 18, grown(10_000, True), warm=False)
    yield row
    yield Row("its Monte Carlo error in ln L", f"{found['stderr']:.2f}", "< 1", found["stderr"] < 1)
    share = found["redirect_stderr"] / (np.ptp(found["interval"]) / 2 / 1.96)
    yield Row("and in r, over the statistical error", f"{share:.2g}", "< 0.25", bool(share < 0.25))
    known = (grown(10**6, False), "--order", "rows")
    yield timed("`fit`, 1e6 nodes, order known", 16, *known, warm=True)[0]
    job = "`fit --by`, 1,232 reply trees, order unknown"
    if options.graphs and (forum := options.graphs / "meneame-reply-trees.csv").exists():
        yield timed(job, 18, forum, "--by", "thread", warm=False)[0]
    else:
        yield Row(job, "skipped: needs --graphs")


def _honesty(size: int, seeds: int, model: Model) -> Row:
    tree = irnet.grow(size, model=model, rng=1)
    found = [irnet.estimate_probability(tree, model=model, rng=seed) for seed in range(seeds)]
    reported = statistics.mean(each.stderr**2 for each in found) ** 0.5
    ratio = statistics.stdev(each.log_probability for each in found) / reported
    job = f"ln P under {model}, N = {size:,}: scatter of {seeds} seeds over reported error"
    return Row(job, f"{ratio:.2f} (error {reported:.2g})", "0.7 to 1.4", 0.7 <= ratio <= 1.4)


def _coverage() -> Iterator[Row]:
    rng, covered, held = np.random.default_rng(1), 0, 0
    for _ in range(TREES):
        r = round(rng.uniform(0.05, 0.95), 3)
        grown = irnet.grow(COVERAGE_SIZE, model=Model(redirect=r), output="edges", rng=rng)
        edges, names = _shuffled(grown, rng)
        found = irnet.fit(edges, rng=rng)
        covered += found.interval[0] <= r <= found.interval[1]
        held += names[0] in _likeliest_first(found, 0.95)
    trees = f"{TREES} shuffled trees of {COVERAGE_SIZE} nodes"
    for job, count in (
        ("the interval covers r", covered),
        ("the 95% set holds the first node", held),
    ):
        share = count / TREES
        yield Row(f"{job}, {trees}", f"{share:.1%}", "90% to 99%", 0.9 <= share <= 0.99)


def _comparison() -> Iterator[Row]:
    rng, picked, rejected = np.random.default_rng(2), Counter[str](), 0
    distinct = []
    for index in range(TREES):
        r = round(rng.uniform(0.3, 0.95), 3)
        name, options = [
            ("isotropic redirection", {"redirect": r}),
            ("directed redirection", {"redirect": r, "directed": True}),
            ("rule preferential", {"rule": "preferential"}),
            ("the random recursive tree", {"redirect": 0}),
        ][index % 4]
        grown = irnet.grow(COMPARISON_SIZE, model=Model(**options), output="edges", rng=rng)
        found = irnet.fit(_shuffled(grown, rng)[0], compare=True, rng=rng)
        picked[name] += found.models[0].name == name
        rejected += found.rejected
        if not (options.get("directed") and 0.4 < r < 0.6):
            distinct.append(found.models[0].name == name)
    job = f"`--compare` picks the true rule, {TREES} shuffled trees of {COMPARISON_SIZE} nodes"
    share = picked.total() / TREES
    yield Row(job, f"{share:.1%}", "≥ 90%", share >= 0.9)
    for name, count in picked.items():
        yield Row(f"of the {TREES // 4} grown by {name}", str(count))
    job = "leaving out directed redirection at 0.4 < r < 0.6, which is nearly preferential"
    yield Row(job, f"{statistics.mean(distinct):.1%}")
    yield Row("`--compare` calls its pick bad", f"{rejected / TREES:.1%}")


def _shuffled(edges: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a tree with its names, rows and columns shuffled, and the new names."""
    names = rng.permutation(len(edges) + 1)
    return rng.permuted(rng.permutation(names[edges]), axis=1), names


def _likeliest_first(found: Fit, level: float) -> list[int]:
    """Return the fewest nodes whose chances of being first reach `level`."""
    before = accumulate((each.probability for each in found.first), initial=0)
    return [each.node for each, total in zip(found.first, before, strict=False) if total < level]
