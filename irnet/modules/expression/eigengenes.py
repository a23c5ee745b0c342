"""Refine the modules by their eigengenes: each module's first principal component.

Correlations from the same samples are not independent links. Sampling error can give a module
blocks, or make two modules look related, so the tests here count samples and not links.
In these partitions the label −1 marks an unassigned gene.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import ndtri

from irnet.modules.expression.correlations import LinkRule, compute_correlations
from irnet.modules.expression.profiles import standardise_rows
from irnet.modules.expression.significance import calibrate_membership_thresholds
from irnet.modules.graph import Array
from irnet.modules.hierarchy.nesting import Hierarchy, in_order, leaves_of

MIN_MODULE_SIZE = 3
MERGE_CORRELATION = 0.85
"""Modules whose eigengenes reach this correlation are merged."""
HIERARCHY_SIGNIFICANCE_LEVEL = 0.05


def compute_eigengenes(profiles: Array, labels: Array) -> Array:
    """Return a standardised row for each module, with the sign of most of its genes."""
    module_count = labels.max(initial=-1) + 1
    rows = [_compute_eigengene(profiles[labels == module]) for module in range(module_count)]
    return np.reshape(rows, (module_count, profiles.shape[1]))


def drop_small_modules(labels: Array) -> Array:
    """Unassign the genes of modules below `MIN_MODULE_SIZE`, since noise links pairs of genes."""
    is_selected = np.bincount(labels + 1, minlength=1) >= MIN_MODULE_SIZE
    is_selected[0] = False
    return np.where(is_selected, np.cumsum(is_selected) - 1, -1)[labels + 1]


def merge_similar_modules(profiles: Array, labels: Array, rule: LinkRule) -> Array:
    """Merge the two modules with the closest eigengenes, while they reach `MERGE_CORRELATION`.

    The eigengene of m genes is still partly noise, which lowers its correlations by about
    √(m/(m + 2)) if a third of a gene's variance is signal. That is divided out.
    """
    labels, eigengenes = labels.copy(), compute_eigengenes(profiles, labels)
    while len(eigengenes) > 1:
        sizes = np.bincount(labels + 1, minlength=len(eigengenes) + 1)[1:].clip(1)
        corrected = eigengenes * np.sqrt(1 + 2 / sizes)[:, None]
        similarity = np.triu(rule.compute_strength(corrected @ corrected.T), 1)
        target, source = np.unravel_index(similarity.argmax(), similarity.shape)
        if similarity[target, source] < MERGE_CORRELATION:
            break
        labels[labels == source] = target
        eigengenes[target], eigengenes[source] = _compute_eigengene(profiles[labels == target]), 0
    return drop_small_modules(labels)


def assign_to_eigengenes(profiles: Array, labels: Array, rule: LinkRule) -> Array:
    """Assign each gene to the closest eigengene with which its correlation is significant.

    An eigengene averages out its genes' noise, so it finds members too weak for any one link.
    """
    if labels.max(initial=-1) < 0:
        return labels
    eigengenes = compute_eigengenes(profiles, labels)
    correlations, shared_counts = compute_correlations(profiles, eigengenes)
    strengths = rule.compute_strength(correlations)
    thresholds = calibrate_membership_thresholds(profiles, eigengenes, labels < 0, rule)
    is_significant = strengths >= thresholds.get_block(slice(None), shared_counts)
    closest = np.where(is_significant, strengths, -np.inf).argmax(axis=1)
    return drop_small_modules(np.where(is_significant.any(axis=1), closest, -1))


def build_eigengene_hierarchy(eigengenes: Array, rule: LinkRule) -> Hierarchy:
    """Join modules by average linkage, and keep each group that is tighter than the join above.

    Fisher's z = artanh r has the standard error 1/√(n − 3) in n samples. The test is at the 5%
    level, with Bonferroni's correction for the K − 1 joins.
    """
    module_count, sample_count = eigengenes.shape
    if module_count < 3 or sample_count <= 3:
        return list(range(module_count))
    similarity = rule.compute_strength(eigengenes @ eigengenes.T).clip(-0.999999, 0.999999)
    z_scores = np.arctanh(similarity) * np.sqrt(sample_count - 3)
    p_value = HIERARCHY_SIGNIFICANCE_LEVEL / (module_count - 1)
    critical_z = -ndtri(p_value if rule.signed else p_value / 2)
    groups: list[tuple[Hierarchy, float]] = [([module], -np.inf) for module in range(module_count)]
    for pair in linkage(squareform(1 - similarity, checks=False), "average")[:, :2].astype(int):
        children = [groups[index] for index in pair]
        mean_z = z_scores[np.ix_(*(leaves_of(parts) for parts, _ in children))].mean()
        # A join that is not significant counts as no correlation at all.
        parent_z = mean_z if mean_z > critical_z else 0
        joined: Hierarchy = []
        for parts, child_z in children:
            joined += [parts] if child_z - parent_z > critical_z else parts
        groups.append((joined, mean_z))
    return in_order(groups[-1][0])


def _compute_eigengene(members: Array) -> Array:
    members = np.nan_to_num(members)
    component = np.linalg.svd(members, full_matrices=False)[2][0]
    return standardise_rows(component[None] * np.copysign(1, (members @ component).sum()))[0]
