"""Link the genes whose expression is correlated, a block of rows at a time."""

import numpy as np

from irnet.modules.expression.correlations import (
    LinkRule,
    compute_correlations,
    split_into_blocks,
)
from irnet.modules.expression.significance import Thresholds
from irnet.modules.graph import Array
from irnet.support.progress import track
from irnet.support.resources import require_memory

MAX_NEIGHBOURS = 100
BYTES_PER_ARC = 100


def find_links(profiles: Array, rule: LinkRule, thresholds: Thresholds) -> tuple[Array, Array]:
    """Return the pairs of genes that pass `thresholds`, and the strength of each.

    Unless `rule.threshold` is set, a pair must also be among the `MAX_NEIGHBOURS` strongest of one
    of its genes, which keeps the network sparse however large a module is.
    """
    gene_count = len(profiles)
    keys, strengths = [np.empty(0, np.int64)], [np.empty(0)]
    with track("correlating genes", gene_count) as advance:
        for rows in split_into_blocks(gene_count, gene_count):
            correlations, shared_counts = compute_correlations(profiles[rows], profiles)
            block = rule.compute_strength(correlations)
            np.fill_diagonal(block[:, rows.start :], 0)
            is_link = block >= thresholds.get_block(rows, shared_counts)
            if rule.threshold is None:
                _drop_weakest_links(is_link, block)
            first, second = np.divmod(np.flatnonzero(is_link), gene_count)
            strengths.append(block[first, second])
            first += rows.start
            keys.append(np.minimum(first, second) * gene_count + np.maximum(first, second))
            require_memory(sum(map(len, keys)) * BYTES_PER_ARC, "a network at this threshold")
            advance(len(block))
    pairs, indices = np.unique(np.concatenate(keys), return_index=True)
    edges = np.column_stack(np.divmod(pairs, max(gene_count, 1)))
    return edges, np.concatenate(strengths)[indices].clip(None, 1)


def _drop_weakest_links(is_link: Array, strengths: Array) -> None:
    """Clear all but the `MAX_NEIGHBOURS` strongest entries of each row of `is_link`, in place."""
    for row in np.flatnonzero(np.count_nonzero(is_link, axis=1) > MAX_NEIGHBOURS):
        neighbours = np.flatnonzero(is_link[row])
        order = np.argpartition(strengths[row, neighbours], -MAX_NEIGHBOURS)
        is_link[row, neighbours[order[:-MAX_NEIGHBOURS]]] = False
