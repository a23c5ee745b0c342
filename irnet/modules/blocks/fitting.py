"""Propose blocks in two ways, and keep those with the most evidence.

The Bethe Hessian's eigenvectors find a few blocks, however faint. The Louvain method finds any
number, if they are clear.
"""

from collections.abc import Iterator
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from irnet.modules.blocks import louvain
from irnet.modules.blocks.bethe import FIRST_WIDTH, BetheSpectrum
from irnet.modules.blocks.bisection import bisected
from irnet.modules.blocks.evidence import (
    block_evidence,
    fitted_likelihood,
    fitted_resolution,
    overdispersion,
)
from irnet.modules.blocks.mean_field import mean_field
from irnet.modules.graph import LARGEST_DENSE, Array, Graph, compact, count_of, intersection
from irnet.modules.search.local_search import Search
from irnet.modules.spectral.k_means import clusterings, unit_rows
from irnet.modules.weights import dispersion, winsorised

FEWEST_TO_SPLIT = 6
MOST_COUNTED, MOST_EMBEDDED = 32, 64
MOST_RESOLUTIONS, SAME_RESOLUTION = 4, 0.05
EFFORT = 4_000_000
"""Eigenvectors beyond the first few are sought while their number times the edges is below this."""
MOST_EDGES_IF_SMALL = 50_000
"""A small graph gets every proposal. A larger one gets the second only if the first falls short."""


class Blocks(NamedTuple):
    """A partition, and its `block_evidence`."""

    labels: Array
    evidence: float


def _best(candidates: list[Blocks]) -> Blocks:
    return max(candidates, key=lambda blocks: blocks.evidence)


class BlockFit:
    """The search for the blocks of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = winsorised(graph)
        self.dispersion = dispersion(self.graph)
        self.affordable = max(FIRST_WIDTH, EFFORT // max(len(graph.tails), 1))
        self.is_small = len(graph.tails) <= MOST_EDGES_IF_SMALL
        self.rng = np.random.default_rng(0)

    @cached_property
    def spectrum(self) -> BetheSpectrum:
        return BetheSpectrum(self.graph)

    def free(self, rival: float) -> Blocks:
        """Return the blocks with the most evidence, or any that lose to a `rival`'s."""
        graph, most, count = self.graph, min(self.affordable, MOST_COUNTED), 0
        # The cheaper way goes first. On dense weights the count is cautious, and may miss blocks.
        if not self.is_small and not graph.is_weighted and graph.degrees.mean() > FIRST_WIDTH:
            count = self.spectrum.count(most)
        candidates = [self._whole()]
        is_counted = 1 < count < most
        if not is_counted:
            candidates += self._agglomerated()
        # Eigenvectors add only a few blocks, and those that the Louvain method misses are faint.
        built = _best(candidates)
        may_win = self.is_small or built.evidence >= rival
        if is_counted or (may_win and count_of(built.labels) < most):
            count = count if 0 < count < most else self.spectrum.count(MOST_COUNTED)
            spectral = self._embedded(count)
            candidates += [spectral, self._subdivided(spectral.labels)]
            # Faint blocks cost more to state than they save, yet chance has no such eigenvalue.
            if _best(candidates).evidence <= 0 and count > 1 and self.spectrum.rules_out_chance():
                return spectral
        return self._allowing_for_clumps(candidates)

    def _allowing_for_clumps(self, candidates: list[Blocks]) -> Blocks:
        """Choose again, with the dispersion that the best blocks leave unexplained.

        Where links are not independent, each says less, and a fine split can be an artefact.
        """
        best = _best(candidates)
        if not best.labels.any() or len(self.graph.tails) > EFFORT // FIRST_WIDTH:
            return best
        excess = overdispersion(self.graph, best.labels)
        if excess <= 1:
            return best
        self.dispersion *= excess
        again = [self._scored(each.labels) for each in candidates if each.labels.any()]
        again += self._agglomerated()
        chosen = _best([each for each in again if each.labels.any()])
        return chosen._replace(evidence=best.evidence)

    def given(self, count: int, is_linked: Array) -> Blocks:
        """Return the `count` blocks with the most evidence.

        No two components share one if there are enough, but isolated nodes claim none.
        """
        candidates = []
        if count <= min(self.affordable, MOST_EMBEDDED):
            candidates.append(self._embedded(count))
        if self.is_small or not candidates or self.spectrum.is_crowded:
            starts = [self._scored(self.graph.components), *self._agglomerated()]
            built = _best([each for each in starts if each.labels.any()] or starts)
            if built.evidence <= 0 and self.affordable < count <= MOST_EMBEDDED:
                candidates.append(self._embedded(count))
            candidates.append(self._resized(built.labels, count))
        components = self.graph.components
        if 1 < len(np.unique(components[is_linked])) <= count:
            candidates = [self._parted(each.labels, count, is_linked) for each in candidates]
        # Setting single nodes apart is the cheapest way to fill a count, but makes no modules.
        proper = [each for each in candidates if self._has_only_modules(each.labels)]
        return _best(proper or candidates)

    def _has_only_modules(self, labels: Array) -> bool:
        modules = self.graph.merged(labels)
        return bool(((modules.inside > 0) | (modules.volumes == 0)).all())

    def _parted(self, labels: Array, count: int, is_linked: Array) -> Blocks:
        """Part the components that share a block, and merge linked blocks to restore the count."""
        components = self.graph.components
        parted = intersection(labels, np.where(is_linked, components + 1, 0))
        # Isolated nodes keep the blocks that they had to themselves, if those can be spared.
        is_theirs = np.bincount(labels, is_linked) == 0
        is_theirs &= is_theirs.sum() + len(np.unique(components[is_linked])) <= count
        parted[~is_linked & ~is_theirs[labels]] = parted[is_linked.argmax()]
        return self._resized(compact(parted), count, joins_unlinked=False)

    def _scored(self, labels: Array, modules: Graph | None = None) -> Blocks:
        return Blocks(labels, block_evidence(modules or self.graph.merged(labels), self.dispersion))

    def _whole(self) -> Blocks:
        return Blocks(np.zeros(self.graph.order, np.intp), 0.0)

    def _agglomerated(self) -> Iterator[Blocks]:
        """Run the Louvain method, and refine its best level. Fit the resolution, and repeat."""
        graph, resolution = self.graph, 1.0
        for _ in range(MOST_RESOLUTIONS if self.is_small else 1):
            levels = [each for each in louvain.levels(graph, resolution, self.rng) if each[0].any()]
            if not levels:
                return
            labels, modules = max(levels, key=lambda each: block_evidence(each[1], self.dispersion))
            if not self.is_small:
                # There is no second run to put right what this one joined.
                likelihood = fitted_likelihood(modules, self.dispersion)
                labels = bisected(graph, labels, likelihood, self.rng)
            previous, resolution = resolution, fitted_resolution(graph.merged(labels))
            labels = louvain.moved(graph, labels, resolution, self.rng)
            modules = graph.merged(labels)
            yield self._scored(labels, modules)
            # Now let each block have its own rate. In a large graph only whole blocks move.
            search = Search(fitted_likelihood(modules, self.dispersion))
            if self.is_small:
                yield self._scored(search.by_levels(graph, labels))
            else:
                joined = search.by_levels(modules, np.arange(modules.order))
                yield self._scored(joined[labels], modules.merged(joined))
            if abs(log(resolution / previous)) < SAME_RESOLUTION:
                return

    def _resized(self, labels: Array, count: int, *, joins_unlinked: bool = True) -> Blocks:
        likelihood = fitted_likelihood(self.graph.merged(labels), self.dispersion)
        search = Search(likelihood, keeps_count=True, joins_unlinked=joins_unlinked)
        labels = search.resized(self.graph, labels, count)
        return self._scored(search.by_nodes(self.graph, labels, sweeps=1))

    def _embedded(self, count: int) -> Blocks:
        """Cluster the rows of the eigenvectors, and refine each distinct clustering."""
        if count <= 1:
            return self._whole()
        vectors = self.spectrum.embedding(count)
        found = clusterings(vectors, unit_rows(vectors))
        starts = {round(spread, 6): labels for labels, spread in found}
        refined = (mean_field(self.graph, labels, self.dispersion) for labels in starts.values())
        return _best(list(map(self._scored, refined)))

    def _subdivided(self, labels: Array) -> Blocks:
        """Look into each small block alone, where the noise of the rest hides no split."""
        finer, sizes = labels.copy(), np.bincount(labels)
        is_small = (sizes >= FEWEST_TO_SPLIT) & (sizes <= LARGEST_DENSE) & (sizes < len(labels))
        for nodes, block in self.graph.subgraphs(labels, np.flatnonzero(is_small)):
            fit = BlockFit(block)
            parts = fit._embedded(fit.spectrum.count(MOST_COUNTED))
            if parts.evidence > 0:
                finer[nodes] = count_of(finer) + parts.labels
        if (finer != labels).any():
            labels = mean_field(self.graph, compact(finer), self.dispersion)
        return self._scored(labels)
