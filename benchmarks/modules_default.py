"""The default finder on stars, cliques, weights and gene expression, beside Leiden and Infomap."""

import random
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import igraph
import networkx as nx
import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

import irnet
from benchmarks.harness import Row, baseline_seconds, measure_command, seconds, speed_row
from benchmarks.planted import NOISE_SAMPLERS, planted_expression, star_chain, weighted_groups
from irnet.io.network import Network
from irnet.io.reading import read_network
from irnet.modules import Planted, block_model

DRAWS = 10
NAMED = (
    ("newsgroups", "news2cl1", 2, 0.70),
    ("newsgroups", "news2cl1", None, 0.50),
    ("UK faculty", "ukfaculty", None, 0.80),
)


def quality_rows(folder: Path | None) -> Iterator[Row]:
    igraph.set_random_number_generator(random.Random(0))
    for count, closed in ((20, False), (20, True), (200, False)):
        job = f"{'ring' if closed else 'chain'} of {count} stars of 10 leaves"
        stars = Planted(Network.of(star_chain(count, 10, closed)), np.arange(11 * count) % count)
        yield ari_row(job, [stars], None, 0.95)
    cliques = Planted(Network.of(nx.ring_of_cliques(300, 4)), np.arange(1200) // 4)
    yield ari_row("ring of 300 4-cliques", [cliques], None, 0.95)

    for count in (3, 6, 10):
        drawn = [weighted_groups([15] * count, 3, seed) for seed in range(DRAWS)]
        job = f"complete graph, {count} groups of 15 with gamma weights 3 times as heavy"
        yield ari_row(job, drawn, None, 0.95)
    noise = [weighted_groups([100], 1, seed).network for seed in range(DRAWS)]
    whole = sum(len(irnet.find_modules(network).sizes) == 1 for network in noise)
    peers = ", ".join(
        f"{name} {fmean(max(find(as_igraph(each))) + 1 for each in noise):.1f}"
        for name, find in PEERS.items()
    )
    measured = f"one module in {whole} of {DRAWS} (modules: {peers})"
    yield Row("complete graph, weights of pure noise", measured, "one module", whole == DRAWS)

    for title, name, k, least in NAMED:
        job = f"{title}, K {'given' if k else 'not given'}"
        if folder is None:
            yield Row(job, "skipped: needs --graphs DIR", f"ARI ≥ {least}")
            continue
        network = read_network(folder / f"{name}-edges.csv")
        groups = dict(np.loadtxt(folder / f"{name}-groups.csv", str, delimiter=",", skiprows=1))
        known = Planted(network, np.array([int(groups[node]) for node in network.names]))
        yield ari_row(job, [known], k, least)
    yield expression_row()
    yield measure_expression_noise()


def expression_row() -> Row:
    """Six modules in three pairs, whose factors correlate at 0.6. The peers get irnet's network."""
    scores: dict[str, list[float]] = {name: [] for name in ("irnet", *PEERS)}
    right = strays = 0
    for seed in range(DRAWS):
        levels, labels = planted_expression([400, 250, 150, 100, 60, 40], 1000, seed)
        found = irnet.coexpression(levels)
        right += found.hierarchy[:3] == [[0, 1], [2, 3], [4, 5]]
        strays += np.count_nonzero(found.labels[1000:] < len(found.eigengenes))
        scores["irnet"].append(adjusted_rand_score(labels, found.labels[:1000]))
        for name, find in PEERS.items():
            scores[name].append(adjusted_rand_score(labels, find(as_igraph(found.network))[:1000]))
    ours = fmean(scores.pop("irnet"))
    peers = ", ".join(f"{name} {fmean(each):.3f}" for name, each in scores.items())
    measured = (
        f"ARI {ours:.3f} ({peers}); the hierarchy in {right} of {DRAWS}; "
        f"{strays / DRAWS / 1000:.1%} of the noise assigned"
    )
    job = "expression: 2,000 genes by 50 samples, half noise"
    return Row(job, measured, "ARI ≥ 0.95, and the hierarchy", ours >= 0.95 and right == DRAWS)


def measure_expression_noise() -> Row:
    """Count the genes that are assigned to a module, in tables of independent noise."""
    gene_count, assigned_counts = 2000, []
    for draw_noise in NOISE_SAMPLERS.values():
        for seed in range(DRAWS):
            levels = draw_noise(np.random.default_rng(seed), (gene_count, 30))
            with warnings.catch_warnings(action="ignore", category=irnet.Notice):
                assigned_counts.append(gene_count - len(irnet.coexpression(levels).unassigned))
    fractions = np.array(assigned_counts) / gene_count
    measured = (
        f"no module in {np.count_nonzero(fractions == 0)} of {len(fractions)} tables; "
        f"{fractions.mean():.2%} assigned on average, {fractions.max():.1%} at most"
    )
    job = f"expression: 2,000 genes by 30 samples, {len(NOISE_SAMPLERS)} kinds of pure noise"
    return Row(job, measured, "at most 2% assigned", bool(fractions.max() <= 0.02))


def speed_rows(scratch: Path) -> Iterator[Row]:
    """Each network has a million edges, and each program starts from its own graph type."""
    # A generator written in Python would slow igraph down.
    igraph.set_random_number_generator(None)
    for count in (20, 500):
        size = 10**5 // count
        rates = np.where(np.eye(count), 14 / size, 6 / (10**5 - size))
        planted = block_model(10**5, rates, rng=count)
        row, ours, their_labels = beside_leiden(f"{count} planted blocks", planted.network, 2)
        found = (irnet.find_modules(planted.network).labels, their_labels)
        ari, theirs = (adjusted_rand_score(planted.labels, labels) for labels in found)
        measured = f"{row.measured}; ARI {ari:.4f} against {theirs:.4f}"
        yield row._replace(measured=measured, met=row.met and ari >= theirs)
        if count == 20:
            forced = seconds(partial(irnet.find_modules, planted.network, 60), repeats=2)
            yield speed_row("20 planted blocks, K = 60", forced, ours, "K not given", least=0.5)
    grown = irnet.grow(500_000, model=irnet.Model(links=2), output="network", rng=1)
    yield beside_leiden("IR with two links", grown, 1)[0]
    points = np.random.default_rng(0).random((200_000, 2))
    edges = KDTree(points).query_pairs((10 / np.pi / len(points)) ** 0.5, output_type="ndarray")
    yield beside_leiden("random geometric graph", Network(range(len(points)), edges), 1)[0]
    yield expression_speed_row(scratch)


def beside_leiden(name: str, network: Network, least: float) -> tuple[Row, float, list[int]]:
    ours, graph = seconds(lambda: irnet.find_modules(network), repeats=2), as_igraph(network)
    started = time.perf_counter()
    labels = graph.community_leiden("modularity", n_iterations=2).membership
    theirs = time.perf_counter() - started
    row = speed_row(f"{name}, 10^6 edges", ours, theirs, "Leiden, two iterations", least=least)
    return row, ours, labels


def expression_speed_row(scratch: Path) -> Row:
    levels, _ = planted_expression([4000, 2000, 1000] + [200] * 15, 10_000, 0, samples=100)
    table = np.column_stack([np.arange(len(levels)), levels])
    titles = ",".join(["gene", *(f"s{sample}" for sample in range(100))])
    path = scratch / "levels.csv"
    np.savetxt(path, table, ["g%d"] + ["%.4f"] * 100, ",", header=titles, comments="")
    _, taken, peak = measure_command("modules", path, "--expression")
    job = "`modules --expression`, 20,000 genes by 100 samples"
    against = "the baseline at 18, in under 2 GB"
    row = speed_row(job, taken, baseline_seconds(18), against)
    met = row.met and peak < 2
    return row._replace(measured=f"{row.measured}; {peak:.2f} GB", met=met)


def ari_row(job: str, graphs: Sequence[Planted], k: int | None, least: float) -> Row:
    def mean_ari(find: Any) -> float:
        return fmean(adjusted_rand_score(each.labels, find(each.network)) for each in graphs)

    ours = mean_ari(lambda network: irnet.find_modules(network, k).labels)
    peers = ", ".join(
        f"{name} {mean_ari(lambda network, find=find: find(as_igraph(network))):.3f}"
        for name, find in PEERS.items()
    )
    return Row(job, f"ARI {ours:.3f} ({peers})", f"ARI ≥ {least}", ours >= least)


def as_igraph(network: Network) -> igraph.Graph:
    weights = np.ones(len(network.edges)) if network.weights is None else network.weights
    return igraph.Graph(network.size, network.edges, edge_attrs={"weight": weights.tolist()})


PEERS = {
    "Leiden": lambda g: g.community_leiden("modularity", "weight", n_iterations=-1).membership,
    "Infomap": lambda g: g.community_infomap("weight", trials=2).membership,
}
