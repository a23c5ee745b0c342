"""A guess at a network's chance of staying within degree K until it has N nodes.

The guess is a product ∏ ψ_n(k, c) over the nodes that are not leaves, in the states of `states`. It
treats each node as if it changed on its own: at n nodes it is joined with probability q, and one of
its leaves with probability p. So ψ obeys the backward equation

    ψ_n(k, c) = (1 - q - p) ψ(k, c) + [q ψ(k + 1, c) + p ψ(k, c + 1) ψ(2, 1)] / ⟨g⟩,

with ψ = ψ_{n+1} on the right, ψ_N = 1 and ψ(K + 1, c) = 0. Here g is the factor by which an event
changes the product, and its mean over the rule's hosts keeps the events to one a step. A pilot
measures q and p, so this serves any rule. A poor guess adds noise, but no bias.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.running.moments import Floats
from irnet.sim.tails.states import JOINED, LEAF_JOINED
from irnet.support.jit import helper, kernel

# A stage adds this share of the nodes, or near the end this share of those that remain.
_STAGE_SHARE = 0.1
_STATES_WANTED = 4096

# A rate rests on this many neighbouring stages each way, and is pulled to a smooth fit with the
# weight of so many draws.
_POOLED_STAGES, _DRAWS_OF_THE_FIT = 2, 1000

# No event is ruled out, no probability reaches 1, and no product overflows.
_LEAST_RATE, _MOST_CHANGE, _LEAST_PSI = 1e-6, 0.9, 1e-50


class Census(NamedTuple):
    """For each stage: the events that the rule drew, and the nodes in each state.

    Both are in units of draws, so their ratio is n q or n p.
    """

    events: Floats
    nodes: Floats


class Steering(NamedTuple):
    """How to grow through each stage, which is the first index of every table.

    Attributes
    ----------
    sizes
        The nodes at the start of each stage, and N.
    preference
        g for each event, in the middle of the stage. It is 0 for joining a node of degree K.
    log_survival
        ln ψ for each state, at its end.
    event_shares
        How often the rule drew each event in the pilot.
    """

    sizes: NDArray[np.int64]
    preference: Floats
    log_survival: Floats
    event_shares: Floats


def unsteered(first: int, size: int, max_degree: int) -> Steering:
    """Return the steering that only forbids passing the largest degree."""
    sizes = [first]
    while (n := sizes[-1]) < size:
        # A node near degree K gains a link about every N/K steps.
        sizes.append(n + max(1, int(_STAGE_SHARE * min(n, size - n + size / max_degree))))
    states = max_degree + 1, min(max_degree + 1, max(2, _STATES_WANTED // max_degree))
    allowed = np.ones((len(sizes) - 1, 2, *states))
    allowed[:, JOINED, max_degree] = 0
    return Steering(np.minimum(sizes, size), allowed, 0 * allowed[:, 0], 0 * allowed)


def fitted(sizes: NDArray[np.int64], census: Census) -> Steering:
    """Solve the backward equation with the rates that a pilot found."""
    shares = census.events / census.events.sum((1, 2, 3), keepdims=True).clip(min=1e-300)
    steering = Steering(sizes, np.ones_like(shares), np.zeros_like(census.nodes), shares)
    psi = np.ones(census.nodes.shape[1:])
    for stage in reversed(range(len(shares))):
        steering.log_survival[stage] = np.log(psi)
        first, stop = sizes[stage : stage + 2]
        _step_back(
            first, stop, _rates(census, stage), shares[stage], psi, steering.preference[stage]
        )
    return steering


def _rates(census: Census, stage: int) -> Floats:
    """Return n q and n p for each state.

    Where the pilot saw few nodes, they are linear in 1, k, the leaves l = k - c, and l/k. Under IR
    a node is joined through each of its l leaves, and passes a share l/k of newcomers on to them.
    """
    near = slice(max(0, stage - _POOLED_STAGES), stage + _POOLED_STAGES + 1)
    events, nodes = census.events[near].sum(0), census.nodes[near].sum(0)
    k, c = np.indices(nodes.shape, float).clip(min=[[[1]], [[0]]])
    leaves, seen = (k - c).clip(min=0), nodes > 0
    terms = np.stack([k**0, k, leaves, leaves / k], -1)
    weights = np.sqrt(nodes / k)[seen, None]
    measured = events[:, seen].T / nodes[seen, None]
    factors = np.linalg.lstsq(weights * terms[seen], weights * measured, rcond=1e-6)[0]
    fit = np.moveaxis(terms @ factors, -1, 0).clip(min=_LEAST_RATE)
    rates = (events + _DRAWS_OF_THE_FIT * fit) / (nodes + _DRAWS_OF_THE_FIT)
    rates[LEAF_JOINED] *= leaves > 0
    return np.ascontiguousarray(rates)


@kernel
def _step_back(
    first: int, stop: int, rates: Floats, shares: Floats, psi: Floats, preference: Floats
) -> None:
    """Take ψ from the end of a stage to its start. Each state needs only later ones, and (2, 1)."""
    degrees, width = psi.shape
    for n in range(stop - 1, first - 1, -1):
        is_middle, mean, newborn = n == (first + stop) // 2, 0.0, psi[2, 1]
        for k in range(1, degrees):
            for c in range(width):
                if is_middle or shares[JOINED, k, c] + shares[LEAF_JOINED, k, c] > 0:
                    own, leaf = _after_events(psi, k, c, newborn)
                    own, leaf = own / psi[k, c], leaf / psi[k, c]
                    mean += shares[JOINED, k, c] * own + shares[LEAF_JOINED, k, c] * leaf
                    if is_middle:
                        preference[JOINED, k, c], preference[LEAF_JOINED, k, c] = own, leaf
        scale = 1 / mean if mean > 0 else 1.0
        for k in range(2, min(degrees, stop + 1)):
            for c in range(width):
                own, leaf = _after_events(psi, k, c, newborn)
                q, p = rates[JOINED, k, c], rates[LEAF_JOINED, k, c]
                step = 1 / max(n, (q + p) / _MOST_CHANGE)
                earlier = psi[k, c] + step * (scale * (q * own + p * leaf) - (q + p) * psi[k, c])
                psi[k, c] = min(max(earlier, _LEAST_PSI), 1 / _LEAST_PSI)


@helper
def _after_events(psi: Floats, k: int, c: int, newborn: float) -> tuple[float, float]:
    """Return what replaces ψ(k, c) when the node is joined, and when one of its leaves is."""
    own = psi[k + 1, c] if k + 1 < len(psi) else 0.0
    return own, psi[k, min(c + 1, psi.shape[1] - 1)] * newborn
