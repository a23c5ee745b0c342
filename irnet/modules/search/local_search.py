"""Raise any objective from a starting partition: by nodes, by groups, and by annealing."""

from dataclasses import dataclass, field

import numpy as np

from irnet.modules.graph import Array, Graph, compact, count_of
from irnet.modules.search import annealing, moves
from irnet.modules.search.objectives import Objective, term

MOST_SWEEPS = 4
MOST_ALWAYS_TRIED = 12
STEPS_PER_NODE = 60
ANNEALING_WORK = 20_000_000
FIRST_TEMPERATURE = 0.1
"""As a share of the mean term of a module."""


@dataclass(frozen=True)
class Search:
    """Local search for one objective. Its random order is seeded, so that runs repeat.

    Unless it `shuffles`, it visits the nodes in order, so that no component affects another.
    """

    objective: Objective = field(default_factory=Objective)
    keeps_count: bool = False
    joins_unlinked: bool = True
    shuffles: bool = True
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def score(self, graph: Graph, labels: Array) -> float:
        """Return the objective of a partition."""
        return float(self.objective.terms(graph.merged(labels)).sum())

    def by_nodes(
        self, graph: Graph, labels: Array, regions: Array | None = None, sweeps: int = MOST_SWEEPS
    ) -> Array:
        """Move single nodes while that gains. See `moves.Problem` for `regions`."""
        problem, state = self._problem(graph, labels, regions), self._state(graph, labels)
        for _ in range(sweeps):
            state.queue[:] = (self.rng.permutation if self.shuffles else np.arange)(graph.order)
            state.is_queued[:] = True
            if moves.move_nodes(problem, state, graph.order)[0] == 0:
                break
        return compact(state.labels)

    def by_levels(self, graph: Graph, labels: Array) -> Array:
        """Move nodes, then whole modules as nodes, and so on up (the Louvain scheme)."""
        labels = self.by_nodes(graph, labels, sweeps=1)
        if self.keeps_count or count_of(labels) == graph.order:
            return labels
        modules = graph.merged(labels)
        joined = self.by_levels(modules, np.arange(modules.order))
        if count_of(joined) == modules.order:
            return labels
        return self.by_nodes(graph, joined[labels], sweeps=1)

    def by_clusters(self, graph: Graph, labels: Array) -> Array:
        """Break each module into clusters and move those as nodes, at every scale."""
        within = Search(self.objective, rng=self.rng)
        clusters = within.by_nodes(graph, np.arange(graph.order), regions=labels, sweeps=1)
        if count_of(clusters) == graph.order:
            return self.by_levels(graph, labels)
        cluster_labels = np.empty(count_of(clusters), np.intp)
        cluster_labels[clusters] = labels
        moved = self.by_clusters(graph.merged(clusters), cluster_labels)
        return self.by_nodes(graph, moved[clusters], sweeps=1)

    def annealed(self, graph: Graph, labels: Array) -> Array:
        """Return the best partition that a bounded number of steps passes through."""
        state = self._state(graph, labels)
        accepted, best = (moves.State(*map(np.copy, state)) for _ in range(2))
        steps = min(STEPS_PER_NODE * graph.order, ANNEALING_WORK // graph.order)
        temperature = (
            FIRST_TEMPERATURE * np.abs(state.modules[:, moves.TERM]).sum() / count_of(labels)
        )
        draws = self.rng.random((steps, annealing.ACCEPTANCE + 1))
        problem = self._problem(graph, labels)
        annealing.anneal(problem, state, accepted, best, draws, temperature, ANNEALING_WORK)
        return compact(best.labels)

    def resized(self, graph: Graph, labels: Array, count: int) -> Array:
        """Reach `count` modules by the cheapest merges, or by setting single nodes apart."""
        labels = labels.copy()
        if count_of(labels) < count:
            spare = self._cheapest_to_detach(graph, labels)[: count - count_of(labels)]
            labels[spare] = np.arange(count_of(labels), count)
        modules, joined = graph.merged(labels), np.arange(count_of(labels))
        while modules.order > count:
            step = self._cheapest_merges(modules, (modules.order - count + 2) // 3)
            modules, joined = modules.merged(step), step[joined]
        return joined[labels]

    def _cheapest_to_detach(self, graph: Graph, labels: Array) -> Array:
        """List nodes by what it costs to make each a module, leaving one in every module."""
        nodes, rest = self._totals(graph), self._totals(graph.merged(labels))[labels]
        within = graph.weights * (labels[graph.tails] == labels[graph.heads])
        for ends in (graph.tails, graph.heads):
            rest[:, moves.INSIDE] -= 2 * np.bincount(ends, within, graph.order)
        left = term(self.objective, *(rest - nodes).T[: moves.TERM])
        ranked = np.argsort(rest[:, moves.TERM] - left - nodes[:, moves.TERM], kind="stable")
        _, dearest = np.unique(labels[ranked[::-1]], return_index=True)
        return np.delete(ranked, graph.order - 1 - dearest)

    def _cheapest_merges(self, modules: Graph, most: int) -> Array:
        """Return a partition in which up to `most` modules are each absorbed by a larger one."""
        totals = self._totals(modules)
        by_size = np.lexsort((self.rng.random(modules.order), modules.sizes))
        rank = np.argsort(by_size)
        # Unlinked modules may have to merge too: with the next in size, the largest or the worst.
        partners = [np.roll(by_size, 1), by_size[-1], totals[:, moves.TERM].argmin()]
        tails, heads = modules.tails, modules.heads
        if self.joins_unlinked:
            tails = np.concatenate([tails, np.tile(by_size, len(partners))])
            heads = np.concatenate([heads, *np.broadcast_arrays(*partners)])
        union = totals[tails] + totals[heads]
        union[: len(modules.weights), moves.INSIDE] += 2 * modules.weights
        loss = union[:, moves.TERM] - term(self.objective, *union.T[: moves.TERM])
        ranked = np.lexsort((rank[tails], loss))
        ranked = ranked[tails[ranked] != heads[ranked]]
        pairs = np.sort(rank[np.stack([tails[ranked], heads[ranked]])], axis=0)
        smaller, larger = pairs[:, np.sort(np.unique(pairs[0], return_index=True)[1])[:most]]
        # A module that is itself absorbed takes no other, or the merges would run in chains.
        stays = ~np.isin(larger, smaller)
        step = np.arange(modules.order)
        step[smaller[stays]] = larger[stays]
        return compact(step[rank])

    def _totals(self, graph: Graph) -> Array:
        return np.column_stack(
            [graph.sizes, graph.inside, graph.volumes, self.objective.terms(graph)]
        )

    def _problem(self, graph: Graph, labels: Array, regions: Array | None = None) -> moves.Problem:
        links, kept = graph.adjacency, count_of(labels) if self.keeps_count else 0
        return moves.Problem(
            links.indptr.astype(np.int64),
            links.indices.astype(np.int64),
            links.data,
            self._totals(graph),
            np.zeros(graph.order, np.int32) if regions is None else regions.astype(np.int32),
            self.objective,
            kept,
            kept if self.joins_unlinked and kept <= MOST_ALWAYS_TRIED else 0,
        )

    def _state(self, graph: Graph, labels: Array) -> moves.State:
        order = graph.order
        totals = np.zeros((order, moves.TERM + 1))
        totals[: count_of(labels)] = self._totals(graph.merged(labels))
        return moves.State(
            labels.astype(np.int64),
            totals,
            queue=np.empty(order, np.int64),
            is_queued=np.zeros(order, bool),
            links_to=np.zeros(order),
            candidates=np.empty(order, np.int64),
        )
