"""Reading and writing graph files, beside igraph."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import numpy as np

from benchmarks.harness import Options, Row, seconds, speed_row
from irnet.io.network import Edges, Network
from irnet.io.reading import read_network
from irnet.io.writing import write_graph

TITLE = "Graph files"
EDGE_COUNT = 10**6
MIN_SPEED_RATIOS = {"pajek": 1, "gml": 1, "graphml": 0.5}


def run(options: Options) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    children = np.arange(1, EDGE_COUNT + 1)
    tree = np.column_stack([children, (rng.random(EDGE_COUNT) ** 4 * children).astype(int)])
    random_edges = rng.integers(EDGE_COUNT // 5, size=(EDGE_COUNT, 2))
    path = options.scratch / "edges.txt"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # irnet's notices, and igraph's warnings about ids
        yield from measure_edge_lists(path, tree, random_edges)
        yield from measure_writers(path, tree)
        yield from measure_parsers(path, "a tree", Network(range(EDGE_COUNT + 1), tree))
        names = [f"gene_{node}" for node in range(EDGE_COUNT // 5)]
        edges = Network.of(random_edges).edges
        weighted = Network(names, edges, weights=rng.integers(1, 1000, len(edges)) / 100)
        yield from measure_parsers(path, "2e5 named nodes, with weights", weighted)


def measure_edge_lists(path: Path, tree: Edges, random_edges: Edges) -> Iterator[Row]:
    cases = {
        "a tree, numbered nodes": (tree, "{} {}\n"),
        "2e5 numbered nodes": (random_edges, "{} {}\n"),
        "2e5 named nodes, with weights": (random_edges, "gene_{} gene_{} 0.25\n"),
        "2e5 quoted names": (random_edges, '"gene_{}" "gene_{}"\n'),
    }
    for description, (edges, template) in cases.items():
        path.write_text("".join(map(template.format, *edges.T.tolist(), strict=True)))
        irnet_time = seconds(partial(read_network, path))
        igraph_time = seconds(
            partial(igraph.Graph.Read_Ncol, str(path), directed=False), warm=False
        )
        job = f"read 1e6 edges: {description}"
        yield speed_row(job, irnet_time, igraph_time, "igraph's `Read_Ncol`")


def measure_writers(path: Path, tree: Edges) -> Iterator[Row]:
    network, graph = Network(range(EDGE_COUNT + 1), tree), igraph.Graph(EDGE_COUNT + 1, tree)
    for format in ("edgelist", *MIN_SPEED_RATIOS):
        irnet_time = seconds(partial(write_graph, network, path, format))
        igraph_time = seconds(partial(graph.write, str(path), format), warm=False)
        measured = f"{irnet_time:.3g} s against igraph's {igraph_time:.3g} s"
        yield Row(f"write 1e6 edges: {format}", measured)


def measure_parsers(path: Path, description: str, network: Network) -> Iterator[Row]:
    for format, min_ratio in MIN_SPEED_RATIOS.items():
        write_graph(network, path, format)
        irnet_time = seconds(partial(read_network, path), repeats=2, warm=False)
        igraph_time = seconds(partial(igraph.Graph.Read, str(path), format), repeats=2, warm=False)
        job = f"read 1e6 edges: {format}, {description}"
        yield speed_row(job, irnet_time, igraph_time, "igraph", least=min_ratio)
