"""The calls that wrote the checkpoints in ``format-2``, each beside its result as JSON.

irnet 0.2.0 (commit 9396655) wrote them, by running this file with that release on the path.
Never write them again with a later release.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import networkx as nx

from irnet import Model, exponent, exponent_table, simulate, tail
from irnet.sim.running import job, runner

DIRECTORY = Path(__file__).parent / "format-2"


def two_steps(net):
    return net.neighbour(net.neighbour(net.node()))


def redirect_to_parent(net):
    target = net.node()
    return net.parent(target) if net.redirects() else target


def join_edge(net):
    target = net.node()
    yield target
    yield net.neighbour(target)


def measure_degrees(graph):
    degrees = [degree for _, degree in graph.degree]
    return {"max": max(degrees), "inverse": sum(1 / degree for degree in degrees)}


class Sample(NamedTuple):
    """A call, which was interrupted after `chunk_count` chunks unless that is None.

    `create_models` gives its `model`. It is deferred, since a `Model` runs a user's rule.
    """

    function: Callable
    options: dict
    chunk_count: int | None = None
    create_models: Callable | None = None

    def run(self, checkpoint):
        models = {"model": self.create_models()} if self.create_models else {}
        return self.function(**self.options, **models, rng=1, workers=1, checkpoint=checkpoint)


def create_paw_model():
    return Model(start=nx.Graph([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]))


TABLES = {
    "sizes": [6, 12],
    "runs": 12,
    "observables": ["nucleus", "mean-distance"],
    "families": ["star", "0-1,1-2@0"],
    "histograms": ["degrees", "distances", "max-degree", "mean-distance"],
    "bins": 8,
    "classes": True,
    "keep_values": True,
}
SMALL = {"sizes": 20, "runs": 200}
RANKED = {**SMALL, "sizes": 60, "bins": 10, "histograms": "degree-rank:2"}
FUNCTIONS = {**SMALL, "observables": {"k": measure_degrees, "d": nx.diameter}, "histograms": "k"}
SLOPES = {"runs": 200, "size": 4096}

SAMPLES = {
    "simulate-tables": Sample(simulate, TABLES),
    "simulate-partial": Sample(simulate, {**TABLES, "runs": 60}, 1),
    "simulate-one-run": Sample(simulate, {"sizes": 20, "runs": 1}),
    "simulate-nucleus-only": Sample(simulate, {"sizes": [100, 10**5], "runs": 20}, 2),
    "simulate-sampler": Sample(simulate, {**SMALL, "sampler": "nucleus-only"}),
    "simulate-twins": Sample(simulate, {"sizes": 10**5, "runs": 4}, 2, lambda: Model(links=2)),
    "simulate-directed": Sample(
        simulate, SMALL, None, lambda: Model(directed=True, redirect="2/7")
    ),
    "simulate-named-rule": Sample(
        simulate,
        {**SMALL, "observables": "degree-of:1"},
        None,
        lambda: Model(rule="preferential:1/2"),
    ),
    "simulate-start": Sample(
        simulate, {"sizes": 30, "runs": 20, "classes": True}, 1, create_paw_model
    ),
    "simulate-renamed": Sample(
        simulate, {**SMALL, "observables": {"x": "nucleus", "y": "nucleus"}, "histograms": "x"}
    ),
    "simulate-function": Sample(simulate, FUNCTIONS, 5),
    "simulate-rule": Sample(simulate, RANKED, 2, lambda: Model(rule=two_steps)),
    "simulate-yielding-rule": Sample(simulate, RANKED, None, lambda: Model(rule=join_edge)),
    "sweep": Sample(simulate, SMALL, None, lambda: [Model(redirect=r) for r in (0, "1/3", 1)]),
    "sweep-partial": Sample(
        simulate, RANKED, 6, lambda: [Model(redirect=r) for r in (0.1, 0.25, 0.999)]
    ),
    "sweep-rule": Sample(
        simulate,
        SMALL,
        None,
        lambda: [Model(rule=redirect_to_parent, redirect=r) for r in (1, 0.5)],
    ),
    "tail": Sample(tail, {"size": 12, "max_degree": 3}),
    "tail-partial": Sample(tail, {"size": 12, "max_degree": 3}, 40),
    "tail-trial-only": Sample(tail, {"size": 12, "max_degree": 3, "runs": 20}, 20),
    "tail-certain": Sample(tail, {"size": 5, "max_degree": 4}),
    "tail-start": Sample(tail, {"size": 12, "max_degree": 4, "runs": 30}, 42, create_paw_model),
    "tail-rule": Sample(
        tail, {"size": 12, "max_degree": 3, "runs": 24}, 38, lambda: Model(rule=two_steps)
    ),
    "exponent-generator": Sample(exponent, {"runs": 200, "size": 2**18}, 2),
    "exponent-slopes": Sample(exponent, SLOPES, None, lambda: Model(links=2)),
    "exponent-seconds": Sample(
        exponent, {"seconds": 1, "size": 4096}, None, lambda: Model(links=2, rule="b")
    ),
    "exponent-start": Sample(
        exponent, SLOPES, None, lambda: Model(rule="walk:2", start=nx.path_graph(4))
    ),
    "exponent-start-generator": Sample(
        exponent, {**SLOPES, "runs": 100}, None, lambda: Model(start=nx.path_graph(4))
    ),
    "exponent-rule-start": Sample(
        exponent, SLOPES, None, lambda: Model(rule=two_steps, start=nx.path_graph(4))
    ),
    "exponent-rule": Sample(exponent, SLOPES, 1, lambda: Model(rule=two_steps)),
    "exponent-pilot-only": Sample(exponent, {"runs": 100, "size": 2**18}, 1),
    "exponent-table": Sample(exponent_table, {"runs": 100, "size": 4096}),
    "exponent-table-partial": Sample(exponent_table, {"runs": 100, "size": 4096}, 7),
}


def write_sample(name, sample):
    """Write one checkpoint, and the result if the call returned one."""
    chunk_count, run_chunk = 0, runner._run_chunk

    def run_until_interrupt(*arguments):
        nonlocal chunk_count
        if chunk_count == sample.chunk_count:
            raise KeyboardInterrupt
        chunk_count += 1
        return run_chunk(*arguments)

    with (
        patch.object(runner, "_run_chunk", run_until_interrupt),
        patch.object(job, "_SHORTEST_CHUNK_NS", 2e4),
        suppress(KeyboardInterrupt),
    ):
        sample.run(DIRECTORY / f"{name}.npz").save(DIRECTORY / f"{name}.json")


if __name__ == "__main__":
    for name, sample in SAMPLES.items():
        if not (DIRECTORY / f"{name}.npz").exists():
            write_sample(name, sample)
