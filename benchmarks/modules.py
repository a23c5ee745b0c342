"""The module finder: its quality and its speed, beside Leiden, Infomap and other peers."""

import os
import random
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import igraph
import networkit
import networkx as nx
import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import ArpackNoConvergence, eigsh
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

import irnet
from benchmarks import modules_default
from benchmarks.harness import Options, Row, run_command, seconds, speed_row
from irnet.io.network import Network
from irnet.io.reading import read_network
from irnet.modules import Planted, block_model, eigenvalue_bound, nested_probabilities

TITLE = "Modules"
GRAPHS = 20
NINE: list[Any] = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]

KNOWN_GROUPS = {
    "karate": ("gt", 0.88),
    "dolphins": ("gt", 0.93),
    "football": ("value", 0.89),
    "polblogs": ("value", 0.77),
}
BEST_PHI = {
    "strike.paj": 8.861,
    "karate.gml": 7.845,
    "dolphins.gml": 12.125,
    "polbooks.gml": 21.965,
    "football.gml": 44.387,
}
LARGER_FILES = ("polblogs.gml", "email-Eu-core.txt", "CA-GrQc.txt", "lastfm_asia_edges.csv")
SKIPPED = "skipped: needs --graphs DIR"


def run(options: Options) -> Iterator[Row]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield from planted_rows()
        yield from public_rows(options.graphs)
        yield from modules_default.quality_rows(options.graphs)
        yield from block_speed_rows()
        yield from tree_speed_rows()
        yield from modules_default.speed_rows(options.scratch)
        yield from eigensolver_rows()
        yield from other_speed_rows(options)


def planted_rows() -> Iterator[Row]:
    unequal = draws([500, 100, 40, 20], two_rates([0.08, 0.25, 0.5, 0.8], 0.01))
    yield ari_row("blocks of 500, 100, 40, 20, K not given", unequal, None, 0.98)
    for outside, least in ((6, 0.97), (7, 0.88)):
        graphs = draws([32] * 4, two_rates([(16 - outside) / 31] * 4, outside / 96))
        yield ari_row(f"Girvan–Newman, {outside} outside links, K = 4", graphs, 4, least)
    weak = list(map(with_leaves, draws([100] * 4, two_rates([0.13] * 4, 0.03))))
    yield ari_row("4×100 with five pendant leaves, K = 4", weak, 4, 0.95)

    networks = [planted.network for planted in draws([1000], [[10 / 999]])]
    # A few of these graphs have an isolated node, which is a module of its own.
    whole = [sum(~irnet.find_modules(network).is_isolated) for network in networks].count(1)
    peer = fmean(max(leiden(network)) + 1 for network in networks)
    measured = f"one module in {whole} of {GRAPHS} (Leiden: {peer:.1f} modules)"
    yield Row("random graph, 1,000 nodes", measured, "one module", whole == GRAPHS)

    right = trees_found([0.30, 0.08, 0.01], NINE)
    yield Row("3×3 hierarchy", f"the right tree in {right} of {GRAPHS}", "≥ 19", right >= 19)
    flat = trees_found([0.30, 0.03, 0.03], list(range(9)))
    yield Row("9 flat modules", f"9 and no group in {flat} of {GRAPHS}", "all", flat == GRAPHS)


def public_rows(folder: Path | None) -> Iterator[Row]:
    for name, (attribute, least) in KNOWN_GROUPS.items():
        if folder is None:
            yield Row(f"{name}, K given", SKIPPED, f"ARI ≥ {least}")
            continue
        graph = igraph.Graph.Read_GML(str(folder / f"{name}.gml")).as_undirected().simplify()
        graph = graph.connected_components().giant()
        groups = np.unique(graph.vs[attribute], return_inverse=True)[1]
        known = Planted(Network(range(graph.vcount()), np.array(graph.get_edgelist())), groups)
        yield ari_row(f"{name}, K given", [known], int(groups.max()) + 1, least)
    for name, best in BEST_PHI.items():
        job, target = f"`phi` on {name}, K free", f"Φ ≥ {best}"
        if folder is None:
            yield Row(job, SKIPPED, target)
            continue
        network = read_network(folder / name, weights=False)
        ours, theirs = (irnet.find_modules(network, method=m).phi for m in ("phi", "published"))
        measured = f"Φ = {float(ours):.5f} (`published`: {float(theirs):.3f})"
        yield Row(job, measured, target, ours >= best)


def block_speed_rows() -> Iterator[Row]:
    """Both programs get the same sparse matrix, and only SpectralClustering is always told K.

    Of its solvers, LOBPCG is the fastest on these graphs: ARPACK factorises the matrix, and AMG
    gains too little from its preconditioner.
    """
    for order, count in ((10**4, 4), (10**4, 10), (10**5, 4), (10**5, 10)):
        size = order // count
        rates = two_rates([14 / size] * count, 6 / (order - size))
        planted = block_model(order, rates, rng=order + count)
        matrix = sparse(planted.network)
        theirs, their_labels = timed(spectral, matrix, count)
        their_ari = adjusted_rand_score(planted.labels, their_labels)
        for k in (count, None):
            ours, found = timed(irnet.find_modules, matrix, k)
            ari = adjusted_rand_score(planted.labels, found.labels)
            job = f"{count} blocks, {order:,} nodes, K {'given' if k else 'not given'}"
            row = speed_row(job, ours, theirs, "SpectralClustering, at no worse ARI", least=2)
            measured = f"{row.measured}; ARI {ari:.4f} against {their_ari:.4f}"
            yield row._replace(measured=measured, met=row.met and ari >= their_ari)


def tree_speed_rows() -> Iterator[Row]:
    """Each program starts from its own graph type."""
    tree = grown(10**6)
    theirs = plm_seconds(tree)
    for method in (None, "phi"):
        ours, _ = timed(irnet.find_modules, tree, method=method)
        yield speed_row(f"IR tree of 10^6, {method or 'default'}", ours, theirs, "PLM", least=2)


def eigensolver_rows() -> Iterator[Row]:
    """irnet's subspace iteration against ARPACK, which gets 300 restarts, on the matrix 2A − D."""
    rates = two_rates([14e-3] * 10, 6 / 9000)
    networks = {
        "10 blocks of 1,000": block_model(10**4, rates, rng=1).network,
        "IR with two links, 20,000": grown(20_000, links=2),
        "binary tree of 4,095": Network.of(nx.balanced_tree(2, 11)),
    }
    for name, network in networks.items():
        matrix = 2 * network.to_sparse() - diags_array(network.degrees.astype(float))
        ours, total = timed(eigenvalue_bound, network, 20)
        started = time.perf_counter()
        try:
            outcome = f"sum {eigsh(matrix, 20, which='LA', tol=1e-6, maxiter=300)[0].sum():.4f}"
        except ArpackNoConvergence:
            outcome = "no convergence"
        theirs = f"`eigsh` {time.perf_counter() - started:.2g} s, {outcome}"
        yield Row(f"20 eigenvalues, {name}", f"{ours:.2g} s, sum {total:.4f}; {theirs}")


def other_speed_rows(options: Options) -> Iterator[Row]:
    nodes = np.arange(1, 10**6)
    networks = {
        "path of 10^6": Network(range(10**6), np.column_stack([nodes, nodes - 1])),
        "random recursive tree of 10^6": grown(10**6, redirect=0),
        "300×300 grid": Network.of(nx.convert_node_labels_to_integers(nx.grid_2d_graph(300, 300))),
        "IR with two links, 10^5": grown(10**5, links=2),
        "ring of 5,000 cliques": Network.of(nx.ring_of_cliques(5000, 6)),
    }
    for name in LARGER_FILES:
        if options.graphs is None:
            yield Row(name, SKIPPED)
        else:
            networks[name] = read_network(options.graphs / name, weights=False)
    for name, network in networks.items():
        runs = {m or "default": timed(irnet.find_modules, network, method=m) for m in (None, "phi")}
        ours = (f"{m} {took:.2g} s, K = {len(found.sizes):,}" for m, (took, found) in runs.items())
        yield Row(name, f"{'; '.join(ours)}; PLM {plm_seconds(network):.2g} s")
    club = options.scratch / "club.txt"
    nx.write_edgelist(nx.karate_club_graph(), club, data=False)
    for method in ("blocks", "phi"):
        job = partial(run_command, "modules", club, "--method", method)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(options.scratch / method)):
            first, later = (seconds(job, repeats=repeats, warm=False) for repeats in (1, 2))
        measured = f"{later:.2g} s; the first run, which compiles, {first:.2g} s"
        yield Row(f"`irnet modules --method {method}`, 34 nodes", measured)


def ari_row(job: str, graphs: Sequence[Planted], k: int | None, least: float) -> Row:
    def mean_ari(find: Callable[[Planted], Any]) -> float:
        return fmean(adjusted_rand_score(g.labels, find(g)[: len(g.labels)]) for g in graphs)

    ours = mean_ari(lambda g: irnet.find_modules(g.network, k).labels)
    peers = {
        "`published`": lambda g: irnet.find_modules(g.network, k, method="published").labels,
        "Leiden": lambda g: leiden(g.network),
        "SpectralClustering": lambda g: spectral(sparse(g.network), g.labels.max() + 1, "arpack"),
    }
    others = ", ".join(f"{name} {mean_ari(find):.3f}" for name, find in peers.items())
    return Row(job, f"ARI {ours:.3f} ({others})", f"ARI ≥ {least}", ours >= least)


def trees_found(levels: list[float], tree: list[Any]) -> int:
    """Count the graphs whose hierarchy is `tree`, with modules named by their commonest block."""

    def as_sets(part: Any, names: Sequence[int]) -> Any:
        return names[part] if isinstance(part, int) else frozenset(as_sets(p, names) for p in part)

    right = 0
    for planted in draws([60] * 9, nested_probabilities(NINE, levels)):
        found = irnet.find_modules(planted.network)
        names = [int(np.bincount(planted.labels[list(nodes)]).argmax()) for nodes in found.modules]
        right += len(names) == 9 and as_sets(found.hierarchy, names) == as_sets(tree, range(9))
    return right


def two_rates(inside: list[float], between: float) -> Any:
    return np.where(np.eye(len(inside)), inside, between)


def draws(sizes: list[int], probabilities: Any) -> list[Planted]:
    return [block_model(sizes, probabilities, rng=seed) for seed in range(GRAPHS)]


def with_leaves(planted: Planted) -> Planted:
    """Add five pendant leaves, which have no planted label."""
    size = planted.network.size
    leaves = np.column_stack([np.arange(5) * size // 5, size + np.arange(5)])
    edges = np.concatenate([planted.network.edges, leaves])
    return Planted(Network(range(size + 5), edges), planted.labels)


def grown(size: int, **model: Any) -> Network:
    return irnet.grow(size, model=irnet.Model(**model), output="network", rng=1)


def sparse(network: Network) -> Any:
    """Return the adjacency matrix with the 32-bit indices that scikit-learn insists on."""
    return Network(network.names, network.edges.astype(np.int32)).to_sparse()


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    outcome = job(*arguments, **options)
    return seconds(lambda: job(*arguments, **options), repeats=2, warm=False), outcome


def leiden(network: Network) -> list[int]:
    igraph.set_random_number_generator(random.Random(0))
    graph = igraph.Graph(network.size, network.edges.tolist())
    return graph.community_leiden("modularity", n_iterations=-1).membership


def spectral(matrix: Any, count: int, solver: str = "lobpcg") -> Any:
    options = {"affinity": "precomputed", "assign_labels": "cluster_qr", "random_state": 0}
    return SpectralClustering(count, eigen_solver=solver, **options).fit_predict(matrix)


def plm_seconds(network: Network) -> float:
    ends = tuple(np.ascontiguousarray(network.edges.T, np.uint64))
    graph = networkit.GraphFromCoo(ends, n=network.size)
    return seconds(lambda: networkit.community.PLM(graph).run())
