"""How much better blocks describe a graph than a random graph of the same degrees does.

The evidence is the description length that they save, in nats: a log-likelihood ratio, less the
cost of stating the partition and the rates. Blocks fitted to noise do not repay that cost.

In the random graph, modules k and l expect a weight E_kl ∝ V_k V_l, for volumes V. Their P_kl
pairs of nodes hold L_kl, and so a rate of their own gains the binomial divergence

    L_kl ln(L_kl/E_kl) + (P_kl − L_kl) ln((P_kl − L_kl)/(P_kl − E_kl)).
"""

from math import lgamma, log

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, kl_div

from irnet.modules.graph import Array, Graph, count_of
from irnet.modules.search.objectives import LIKELIHOOD, Objective


def block_evidence(modules: Graph, dispersion: float) -> float:
    """Return the evidence for the nodes of a merged graph as blocks. That for one block is 0.

    Each block has its own rate of links. Between blocks there is one common rate, or one for each
    pair, whichever is shorter to describe.
    """
    if modules.order == 1 or not modules.volumes.any():
        return 0.0
    sizes, volumes, order = modules.sizes.astype(float), modules.volumes, modules.sizes.sum()
    within, between = _volume_products(modules)
    rate = volumes.sum() / (within.sum() + between)
    # A block that is sparser than chance is no module, and neither it nor its links gain anything.
    is_module = modules.inside > rate * within
    gains = _divergence(modules.inside, rate * within, sizes * (sizes - 1)) / 2
    evidence = gains[is_module].sum() / dispersion - _cost_of_rates(modules.inside / 2 / dispersion)

    evidence -= _cost_of_partition(sizes)

    links, tails, heads = modules.weights, modules.tails, modules.heads
    expected = rate * between / 2
    common = _divergence(links.sum(), expected, (order**2 - sizes @ sizes) / 2)
    common *= (links.sum() < expected) / dispersion
    if links.sum() / dispersion < 2 * len(links):
        # A rate that rests on a single link only restates that link.
        return float(evidence + common)
    each_expects = rate * volumes[tails] * volumes[heads]
    gains = _divergence(links, each_expects, sizes[tails] * sizes[heads])
    # A pair of blocks with no link gains all that it expected.
    unlinked = expected - each_expects.sum()
    separate = (gains[is_module[tails] & is_module[heads]].sum() + unlinked) / dispersion
    separate -= log_choose(modules.order * (modules.order - 1) / 2, len(links))
    separate -= _cost_of_rates(links / dispersion) + len(links)
    return float(evidence + max(common, separate))


def fitted_likelihood(modules: Graph, dispersion: float) -> Objective:
    """Return the objective that follows the evidence, near this partition.

    It takes a common rate between blocks, and the present cost of one block more.
    """
    count, order = modules.order, int(modules.sizes.sum())
    rate = (modules.outside.sum() + dispersion) / (_volume_products(modules)[1] + dispersion)
    penalty = log((order - count + 1) / count**2)
    penalty += _cost_of_rates(modules.inside / 2 / dispersion) / count
    return Objective(LIKELIHOOD, float(rate), dispersion, penalty)


def fitted_resolution(modules: Graph) -> float:
    """Return the resolution γ at which modularity is the likelihood of blocks like these.

    It is the logarithmic mean of the rates inside and between blocks, as multiples of chance.
    """
    within, between = _volume_products(modules)
    total = modules.volumes.sum()
    inner = total * (modules.inside.sum() + 1) / (within.sum() + total)
    outer = total * (modules.outside.sum() + 1) / (between + total)
    return float((inner - outer) / log(inner / outer)) if inner > outer else 1.0


def overdispersion(graph: Graph, labels: Array) -> float:
    """Return how much more the members of a block differ than independent links would make them.

    Node u of block k expects a weight E = V_u L_kl/V_k toward block l. This compares Pearson's
    Σ (w − E)²/E with the scatter of the single links that make up each w. The ratio is 1 in a
    block model, and is larger where links come in clumps, as they do among friends. Three of its
    standard errors are taken off.
    """
    order, count, sizes = graph.order, count_of(labels), np.bincount(labels)
    members = csr_array((np.ones(order), labels, np.arange(order + 1)), (order, count))
    toward, squares = graph.adjacency @ members, graph.adjacency**2 @ members
    links, toward = (members.T @ toward).tocsr(), toward.tocoo()
    nodes, targets = toward.coords
    shares = links[labels[nodes], targets] / links.sum(axis=1)[labels[nodes]]
    expected, linked = graph.volumes[nodes] * shares, np.diff(links.indptr)
    pearson = (toward.data**2 / expected).sum() - graph.volumes.sum()
    partners = (sizes[targets] - (targets == labels[nodes])).clip(2)
    scatter = (squares[nodes, targets] - toward.data**2 / partners) * partners / (partners - 1)
    freedom = max(1, (sizes - 1) @ (linked - 1))
    independent = (scatter / expected).sum() * freedom / (sizes @ linked)
    return float(pearson / max(independent, 1e-9) / (1 + 3 * np.sqrt(2 / freedom)))


def log_choose(total: float, chosen: float) -> float:
    """Return the logarithm of a binomial coefficient."""
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def _volume_products(modules: Graph) -> tuple[Array, float]:
    """Return V_k²(1 − 1/N_k), which leaves out loops, and Σ_{k≠l} V_k V_l."""
    squares = modules.volumes**2
    return squares * (1 - 1 / modules.sizes), modules.volumes.sum() ** 2 - squares.sum()


def _divergence(links: Array, expected: Array, pairs: Array) -> Array:
    # Hubs can expect more links than they have pairs. That is the model's fault, and no evidence.
    possible = np.minimum(expected, (pairs + links) / 2)
    return kl_div(links, expected) + kl_div(pairs - links, pairs - possible)


def _cost_of_rates(counts: Array) -> float:
    """A rate that rests on n links takes ½ ln n nats to state."""
    return float(np.log1p(counts).sum()) / 2


def _cost_of_partition(sizes: Array) -> float:
    """State the sizes, and then the members: C(N − 1, K − 1) · N!/∏N_k!, over the K! orders."""
    order, count = sizes.sum(), len(sizes)
    members = lgamma(order + 1) - gammaln(sizes + 1).sum() - lgamma(count + 1)
    return float(members + log_choose(order - 1, count - 1))
