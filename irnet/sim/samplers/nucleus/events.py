"""The events at which a nucleus node is the target, in the terms of this package's docstring.

In a large nucleus, successive events seldom touch the same node. So a batch of them is decided at
once in vector arithmetic and then applied in order, and an event whose target has changed meanwhile
is decided again from the same draws. That changes the speed, and not the law.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random import draws
from irnet.sim.random.draws import Stream, least_uniform
from irnet.sim.random.elementary import expm1
from irnet.support.jit import helper

NODE = np.dtype(
    [
        ("weight", np.float64),  # W
        ("spent", np.float64),  # W s - Λ
        ("leaves", np.float64),  # Counts that enter vector arithmetic are floats, and exact.
        ("links", np.int32),  # to other nucleus nodes
        ("parent", np.int32),  # an earlier node, or -1
        ("child", np.int32),  # the newest
        ("sibling", np.int32),  # the next older
    ],
    align=True,
)
TOTALS = np.dtype(
    [
        ("count", np.int64),  # of nucleus nodes
        ("known", np.float64),  # nodes in all, less the unseen leaves
        ("intensity", np.float64),  # Σ Λ
        ("weight", np.float64),  # Σ W
        ("clock", np.float64),  # s
        ("ended_by_birth", np.bool_),  # and not by an event, at the horizon
        ("smallest_batched", np.int64),  # the nucleus from which events are batched
        ("log_odds", np.float64),  # against passing N in a leap
    ],
    align=True,
)

EVENTS = draws.BANK_LANES
SPARE_SLOTS = 23  # A batch adds 18 nodes on average.

# The rows of `exponentials` and of `uniforms`, each of which has a draw for every event.
WAIT, PLACE, GAP, SHARE, SECOND_GAP, GAIN = range(0, 6 * EVENTS, EVENTS)
TARGET, CHOICE = range(0, 2 * EVENTS, EVENTS)
_PROMOTES = -1  # The chosen neighbour is a leaf, which so joins the nucleus.


class _Target(NamedTuple):
    weight: float
    spent: float
    leaves: float
    links: float


class _Choice(NamedTuple):
    searched: float  # the part of the target's intensity that is now spent
    found: float  # unseen leaves that became known
    neighbour: np.int64  # which nucleus neighbour gains a leaf, or else _PROMOTES


class _Outcome(NamedTuple):
    searched: float
    found: float
    neighbour: np.int64
    lost: float  # the weight that leaves the target
    new_spent: float
    new_leaves: float
    gained: float  # the newcomer's weight


# Every field has the same width, or the compiler cannot tell that they do not overlap.
BATCH = np.dtype(
    [
        *draws.BLOCK_FIELDS,
        ("clock", np.float64, EVENTS),
        ("target", np.int64, EVENTS),
        *((name, np.float64, EVENTS) for name in _Target._fields),
        *((name, np.float64, EVENTS) for name in _Outcome._fields if name != "neighbour"),
        ("neighbour", np.int64, EVENTS),
        ("left", np.int64),  # events whose draws are unused
    ],
    align=True,
)


class Tree(NamedTuple):
    """A growing tree. Its nucleus is the first ``totals.count`` of `nodes`.

    A node's degree is ``leaves + links``, once the unseen leaves have been revealed.
    """

    nodes: NDArray[Any]
    totals: NDArray[Any]
    start: NDArray[np.int64]
    batch: NDArray[Any]


@helper
def leap_end(totals: Any, size: float) -> float:
    """Return the expected size up to which a tree with no unseen leaves may leap, towards `size`.

    By Chernoff's bound, fewer unseen leaves than are missing have been born by then.
    """
    return size - (math.sqrt(2 * totals.log_odds * (size - totals.known)) + totals.log_odds + 3)


@helper
def leap(tree: Tree, stream: Stream, size: int) -> None:
    """Grow for as long as the tree is all but certain to stay below `size` nodes."""
    end = leap_end(tree.totals[0], size)
    if _one_by_one(tree, stream, end, 0.0, tree.totals[0].smallest_batched):
        _in_batches(tree, end)


@helper
def complete(tree: Tree, stream: Stream, size: int) -> None:
    """Draw the horizon, and grow until the tree has exactly `size` nodes."""
    horizon = draws.gamma(stream, size - tree.totals[0].known)
    _one_by_one(tree, stream, float(size), horizon, len(tree.nodes))


@helper
def _one_by_one(tree: Tree, stream: Stream, size: float, horizon: float, largest: int) -> bool:
    """Simulate events up to the `horizon`, or if that is 0 up to an expected `size`.

    Return whether the nucleus got to `largest` first.
    """
    nodes, totals, batch = tree.nodes, tree.totals[0], tree.batch[0]
    while totals.count < min(largest, len(nodes)):
        if batch.left == 0:
            draws.fill_block(batch)
            batch.left = EVENTS
        batch.left -= 1
        event, missing = batch.left, size - totals.known
        # Events come at the rate `count`, and a wait of t multiplies the clock by e^t.
        passed = totals.clock * expm1(batch.exponentials[WAIT + event] / totals.count)
        remaining = (horizon if horizon else missing) - totals.intensity
        totals.ended_by_birth = totals.weight * passed >= remaining
        if totals.ended_by_birth:
            wait(totals, remaining)
            return False
        totals.clock += passed
        totals.intensity += totals.weight * passed
        target = int(batch.uniforms[TARGET + event] * totals.count)
        outcome = _decide(nodes[target], batch, event, totals.clock, horizon, missing - 1)
        totals.count = apply(nodes, totals.count, target, outcome, batch.exponentials[GAIN + event])
        totals.known += 1 + outcome.found
        totals.intensity -= outcome.searched
        totals.weight += outcome.gained - outcome.lost
        if horizon:
            # The newcomer fills a place, so the horizon falls back to the point before it.
            retreat = least_uniform(draws.exponential(stream), size - totals.known)
            horizon = (horizon - outcome.searched) * (1 - retreat)
            if totals.known == size or horizon <= totals.intensity:
                return False
    return True


@helper
def _in_batches(tree: Tree, size: float) -> None:
    """Go on until the expected size, the known nodes plus Σ Λ, is `size`, or the nodes run out."""
    nodes, totals, batch = tree.nodes, tree.totals[0], tree.batch[0]
    batch.left = 0
    count, known, clock = totals.count, totals.known, totals.clock
    weight, intensity = totals.weight, totals.intensity
    arrived = False
    while not arrived and count + SPARE_SLOTS + 1 < len(nodes):
        # Empty slots are targets too, to no effect, so that the rate is constant in a batch.
        slots = count + SPARE_SLOTS
        draws.fill_block(batch)
        _plan(nodes, batch, slots, clock)
        for event in range(EVENTS):
            later, target = batch.clock[event], batch.target[event]
            born = weight * (later - clock)
            if known + intensity + born >= size:
                arrived = True
                break
            clock, intensity = later, intensity + born
            if target >= count:
                continue
            node = nodes[np.uint64(target)]
            if (node.spent != batch.spent[event]) | (node.links != batch.links[event]):
                _note(batch, event, _decide(node, batch, event, clock, 0.0, 0.0))
            outcome = noted(batch, event)
            count = apply(nodes, count, target, outcome, batch.exponentials[GAIN + event])
            known, intensity = known + 1 + outcome.found, intensity - outcome.searched
            weight += outcome.gained - outcome.lost
            if count > slots:
                break
    totals.count, totals.known, totals.clock = count if arrived else len(nodes), known, clock
    totals.weight, totals.intensity = weight, intensity
    wait(totals, size - known - intensity)


@helper
def wait(totals: Any, remaining: float) -> None:
    """Advance the clock, with no event, until the total intensity has grown by `remaining`."""
    if remaining > 0:
        later = totals.clock + remaining / totals.weight
        totals.intensity += totals.weight * (later - totals.clock)
        totals.clock = later


@helper
def _plan(nodes: NDArray[Any], batch: Any, slots: int, clock: float) -> None:
    """Decide every event of a batch from the present state of its node.

    Each stage has its own loop, since the processor overlaps short chains of arithmetic best.
    """
    for event in range(EVENTS):
        batch.clock[event] = 1 + expm1(batch.exponentials[WAIT + event] * (1 / slots))
        batch.target[event] = np.int32(batch.uniforms[TARGET + event] * slots)
    for event in range(EVENTS):
        batch.clock[event] = clock = clock * batch.clock[event]
        gather(batch, event, nodes[np.uint64(batch.target[event])])
    for event in range(EVENTS):
        plan_choice(batch, event, 0.0, 0.0)
    for event in range(EVENTS):
        plan_outcome(batch, event, 0.0, 0.0)


@helper
def gather(batch: Any, event: int, node: Any) -> None:
    """Copy the state of an event's target into the batch."""
    batch.weight[event], batch.spent[event], batch.leaves[event], batch.links[event] = _state(node)


@helper
def plan_choice(batch: Any, event: int, horizon: float, points: float) -> None:
    """Choose the neighbour for an event whose target has been gathered into the batch."""
    choice = _choose_neighbour(
        _planned(batch, event), batch, event, batch.clock[event], horizon, points
    )
    batch.searched[event], batch.found[event], batch.neighbour[event] = choice


@helper
def plan_outcome(batch: Any, event: int, horizon: float, points: float) -> None:
    """Work out the weights after an event whose neighbour has been chosen."""
    target, clock = _planned(batch, event), batch.clock[event]
    choice = _Choice(batch.searched[event], batch.found[event], batch.neighbour[event])
    _note(batch, event, _split_weight(target, choice, batch, event, clock, horizon, points))


@helper
def _state(node: Any) -> _Target:
    return _Target(node.weight, node.spent, node.leaves, float(node.links))


@helper
def _planned(batch: Any, event: int) -> _Target:
    return _Target(batch.weight[event], batch.spent[event], batch.leaves[event], batch.links[event])


@helper
def _note(batch: Any, event: int, outcome: _Outcome) -> None:
    batch.searched[event], batch.found[event], batch.neighbour[event], batch.lost[event] = outcome[
        :4
    ]
    batch.new_spent[event], batch.new_leaves[event], batch.gained[event] = outcome[4:]


@helper
def noted(batch: Any, event: int) -> _Outcome:
    """Return the outcome that was planned for an event."""
    choice = (batch.searched[event], batch.found[event], batch.neighbour[event])
    changes = (
        batch.lost[event],
        batch.new_spent[event],
        batch.new_leaves[event],
        batch.gained[event],
    )
    return _Outcome(*choice, *changes)


@helper
def _decide(
    node: Any, batch: Any, event: int, clock: float, horizon: float, points: float
) -> _Outcome:
    """Work out all that an event changes.

    Before the horizon is drawn, it is given as 0, and the unseen leaves are a Poisson process.
    Afterwards they are among `points` uniform points on [0, horizon].
    """
    choice = _choose_neighbour(_state(node), batch, event, clock, horizon, points)
    return _split_weight(_state(node), choice, batch, event, clock, horizon, points)


@helper
def _choose_neighbour(
    target: _Target, batch: Any, event: int, clock: float, horizon: float, points: float
) -> _Choice:
    """Place the known neighbours uniformly on [0, Λ], and take the first, or an earlier unseen one.

    `reach` is the place of the first known neighbour, and `gap` that of the first unseen leaf.
    """
    intensity, neighbours = target.weight * clock - target.spent, target.leaves + target.links
    reach = intensity * least_uniform(batch.exponentials[PLACE + event], neighbours)
    gap = batch.exponentials[GAP + event]
    if horizon:
        gap = horizon * least_uniform(gap, points)
    found, known = gap < reach, batch.uniforms[CHOICE + event] * neighbours
    neighbour = np.int32(_PROMOTES if found | (known >= target.links) else known)
    return _Choice(min(gap, reach), 1.0 if found else 0.0, np.int64(neighbour))


@helper
def _split_weight(
    target: _Target,
    choice: _Choice,
    batch: Any,
    event: int,
    clock: float,
    horizon: float,
    points: float,
) -> _Outcome:
    """If a leaf was chosen, take its share out of the target's weight, and draw the newcomer's.

    The share is the least of a uniform number for each other leaf, known or unseen.
    """
    intensity = target.weight * clock - target.spent - choice.searched
    promoted = 1.0 if choice.neighbour == _PROMOTES else 0.0
    others = target.leaves + choice.found - promoted
    share = promoted * least_uniform(batch.exponentials[SHARE + event], others)
    gap = batch.exponentials[SECOND_GAP + event]
    if horizon:
        gap = (horizon - choice.searched) * least_uniform(gap, points - choice.found)
    found, cut = 1.0 if gap < intensity * share else 0.0, min(gap, intensity * share)
    lost = target.weight * (gap / intensity if found else share)
    spent = (target.weight - lost) * clock - (intensity - cut)
    gained = batch.exponentials[GAIN + event] / clock
    searched, seen = choice.searched + cut, choice.found + found
    return _Outcome(searched, seen, choice.neighbour, lost, spent, others + found, gained)


@helper
def apply(nodes: NDArray[Any], count: int, target: int, outcome: _Outcome, gain: float) -> int:
    """Give the chosen neighbour a leaf, and return the new size of the nucleus.

    Whether it is a leaf is a toss-up, so a branch on that would cost more than doing both.
    """
    node, promotes = nodes[np.uint64(target)], outcome.neighbour == _PROMOTES
    rank = outcome.neighbour + (target == 0)  # 0 for the parent, then the children, newest first
    chosen, child = node.child if rank > 0 else node.parent, node.child
    node.weight -= outcome.lost
    node.spent, node.leaves = outcome.new_spent, outcome.new_leaves
    node.links += promotes
    node.child = count if promotes else child
    fresh = nodes[np.uint64(count)]
    fresh.weight, fresh.spent, fresh.leaves = 0.0, 0.0, 0.0
    fresh.links, fresh.parent, fresh.child, fresh.sibling = 1, target, -1, child
    for _ in range(1, rank):
        chosen = nodes[np.uint32(chosen)].sibling
    host = nodes[np.uint64(count if promotes else chosen)]
    host.weight += outcome.gained
    host.spent += gain
    host.leaves += 1
    return count + promotes
