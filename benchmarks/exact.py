"""Enumeration, laws and single graphs, as whole commands beside the plain enumerator."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx

import irnet
from benchmarks.harness import (
    Options,
    Row,
    baseline_seconds,
    command_seconds,
    measure_command,
    seconds,
    speed_row,
)

TITLE = "Exact enumeration"

USERS_RULE = """
def cautious(net):
    target = net.node()
    return net.neighbour(target) if net.coin(1, net.degree(target)) else target
"""


def run(options: Options) -> Iterator[Row]:
    yield from _trees(options.scratch)
    yield from _other_rules(options.scratch)
    yield from _other_models(options.scratch)
    yield from _single_graphs(options.scratch)
    yield from _products()


def _against_baseline(job: str, ours: float, size: int, least: float = 1) -> Row:
    name = f"the baseline at {size}" + (" (extrapolated)" if size > 18 else "")
    return speed_row(job, ours, baseline_seconds(size), name, least=least)


def _trees(scratch: Path) -> Iterator[Row]:
    law = {n: command_seconds("law", n, "nucleus", repeats=5) for n in (21, 22)}
    yield _against_baseline("`law 21 nucleus`", law[21], 21, 300)
    yield _against_baseline("`law 22 nucleus`", law[22], 16)
    for name in ("mean-distance", "diameter"):
        taken = command_seconds("law", 22, name)
        yield speed_row(f"`law 22 {name}`", taken, law[22], "`law 22 nucleus`", least=1 / 5)
    _, taken, peak = measure_command("law", 26, "nucleus")
    yield _against_baseline("`law 26 nucleus`", taken, 21, 2)
    yield Row("`law 26 nucleus`, peak memory", f"{peak:.2f} GB", "≤ 10 GB", peak <= 10)
    top = command_seconds("enumerate", 22, "--top", 20, repeats=5)
    yield speed_row("`enumerate 22 --top 20`", top, law[22], "`law 22 nucleus`", least=1 / 2)
    csv = command_seconds("enumerate", 18, "--format", "csv", "-o", scratch / "18.csv", repeats=5)
    yield _against_baseline("`enumerate 18 --format csv -o FILE`", csv, 18, 20)
    for words in (["enumerate", "6"], ["--help"]):
        taken = measure_command(*words, NUMBA_CACHE_DIR=str(scratch / "empty")).seconds
        yield Row(f"`{' '.join(words)}`, nothing cached", f"{taken:.2f} s", "< 1 s", taken < 1)
    half = command_seconds("law", 21, "nucleus", "--redirect", "1/2", repeats=5)
    yield speed_row("`law 21 nucleus --redirect 1/2`", half, law[21], "r = 1", least=1 / 3)


def _other_rules(scratch: Path) -> Iterator[Row]:
    (scratch / "rules.py").write_text(USERS_RULE)
    for rule in ("walk:2", "preferential", "rules.py:cautious"):
        given = scratch / rule if ".py" in rule else rule
        ours = command_seconds("law", 20, "nucleus", "--rule", given, repeats=2)
        yield _against_baseline(f"`law 20 nucleus --rule {rule}`", ours, 20, 30)
    for words in ("--directed --redirect 1/2", "--redirect r"):
        ours = command_seconds("law", 18, "nucleus", *words.split())
        yield _against_baseline(f"`law 18 nucleus {words}`", ours, 16)


def _other_models(scratch: Path) -> Iterator[Row]:
    # The first must be three times as fast as in irnet 0.1.0, which had 1.67 times the baseline.
    for words, least in (
        ("11 --links 2 --rule a", 3 * 1.67),
        ("10 --links 2 --rule b", 1),
        ("15 --directed --redirect 1/2", 1),
    ):
        ours = command_seconds("enumerate", *words.split(), "-o", scratch / "all.csv", repeats=1)
        yield _against_baseline(f"`enumerate {words} -o FILE`", ours, 18, least)


def _single_graphs(scratch: Path) -> Iterator[Row]:
    two_hubs = nx.Graph([(0, 1), *((leaf % 2, leaf) for leaf in range(2, 202))])
    samples = {
        "random tree of 26 nodes, median of ten": [
            nx.random_labeled_tree(26, seed=s) for s in range(10)
        ],
        "IR tree of 40 nodes, median of ten": [irnet.grow(40, rng=s) for s in range(10)],
        "two hubs with 100 leaves each": [two_hubs],
    }
    for name, graphs in samples.items():
        times = []
        for graph in graphs:
            irnet.write_graph(graph, scratch / "graph.txt")
            times.append(command_seconds("probability", scratch / "graph.txt", repeats=1))
        yield _against_baseline(f"`probability`: {name}", statistics.median(times), 16)


def _products() -> Iterator[Row]:
    """Ten times the nodes may take twenty times as long, where a quadratic method takes 100."""
    preferential = irnet.Model(rule="preferential")
    for name, graph_of, model in (
        ("a path", nx.path_graph, irnet.Model()),
        ("a star, r = 1/2", nx.star_graph, irnet.Model(redirect="1/2")),
        ("a tree, `preferential`", partial(irnet.grow, model=preferential, rng=1), preferential),
    ):
        small, large = (
            seconds(partial(irnet.probability, graph_of(size), model=model), warm=False, repeats=2)
            for size in (20_000, 200_000)
        )
        job = f"`irnet.probability`: {name}, 200,000 nodes"
        yield speed_row(job, large, small, "20,000 nodes", least=1 / 20)
