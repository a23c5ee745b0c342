"""Grow 32 nuclei together, one in each lane of the processor's vector arithmetic.

Events in different trees never touch the same node, so no event is decided twice, and the
approach to the horizon vectorises too. That pays while all the trees fit the processor's cache.
A lane that completes a tree starts the next run. Runs count in the order in which they start, and
surplus ones are dropped, since keeping the first to finish would favour small nuclei.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random import draws
from irnet.sim.random.draws import Stream, least_uniform
from irnet.sim.random.elementary import expm1, log
from irnet.sim.samplers.nucleus import events, one_tree
from irnet.sim.samplers.nucleus.events import EVENTS, Tree
from irnet.support.jit import helper, kernel

_GROWING, _BY_BIRTH, _BY_EVENT = range(3)  # Whether a tree has met its goal, and how.

# The totals are those of `events.TOTALS`. The goal is a leap's end while the horizon is 0, then N.
_NUMBERS = ("count", "known", "intensity", "weight", "clock", "horizon", "goal", "retreat")
_LANES = np.dtype(
    [
        *((name, np.float64, EVENTS) for name in _NUMBERS),
        *((name, np.int64, EVENTS) for name in ("state", "run", "index", "stopped")),
    ],
    align=True,
)
# In one record, the compiler can see that the arrays do not overlap.
RECORD = np.dtype([("lanes", _LANES), ("batch", events.BATCH)], align=True)


@kernel
def grow_together(
    tree: Tree,
    forest: NDArray[Any],
    record: NDArray[Any],
    sizes: NDArray[np.int64],
    stream: Stream,
    out: one_tree.Measurements,
) -> bool:
    """Do as `one_tree.grow_nuclei` does, in the rows of `forest`.

    Every size is above that of the start, and no node is followed.
    """
    lanes, batch, totals = record[0].lanes, record[0].batch, tree.totals[0]
    draws.seed_bank(batch.bank, stream)
    # Every lane begins as if it had just completed a run.
    for lane in range(EVENTS):
        lanes.stopped[lane], lanes.index[lane] = lane, len(sizes)
    stopped, started, unfinished, used = EVENTS, 0, len(out.counts), 0
    while unfinished:
        for place in range(stopped):
            lane = lanes.stopped[place]
            own = Tree(forest[lane], tree.totals, tree.start, tree.batch)
            run, index = lanes.run[lane], lanes.index[lane]
            if index < len(sizes):
                _load(lanes, lane, totals)
                if lanes.horizon[lane] == 0:  # The leap is over.
                    _store(lanes, lane, totals)
                    lanes.horizon[lane] = draws.gamma(stream, sizes[index] - totals.known)
                    lanes.goal[lane] = sizes[index]
                    continue
                if run < len(out.counts):
                    used = one_tree.note_size(own, stream, sizes, index, run, out, used)
                    if used < 0:
                        return False
                    unfinished -= index == len(sizes) - 1
                    index += 1
                else:
                    index = len(sizes)
            if index == len(sizes):
                one_tree.restart(own, stream)
                lanes.run[lane], started, index = started, started + 1, 0
            _store(lanes, lane, totals)
            lanes.index[lane], lanes.horizon[lane] = index, 0
            lanes.goal[lane] = events.leap_end(totals, sizes[index])
        stopped = _step(forest, lanes, batch)
        if stopped < 0:
            return False
    return True


@helper
def _load(lanes: Any, lane: int, totals: Any) -> None:
    """Copy a stopped tree's totals, and let time pass up to the birth that stopped it, if any."""
    totals.count, totals.known = lanes.count[lane], lanes.known[lane]
    totals.intensity = lanes.intensity[lane]
    totals.weight, totals.clock = lanes.weight[lane], lanes.clock[lane]
    totals.ended_by_birth = lanes.state[lane] == _BY_BIRTH
    if totals.ended_by_birth:
        events.wait(totals, _remaining(lanes, lane))


@helper
def _store(lanes: Any, lane: int, totals: Any) -> None:
    lanes.count[lane], lanes.known[lane] = totals.count, totals.known
    lanes.intensity[lane] = totals.intensity
    lanes.weight[lane], lanes.clock[lane] = totals.weight, totals.clock


@helper
def _remaining(lanes: Any, lane: int) -> float:
    """Return how much a tree's total intensity may grow before the tree meets its goal."""
    horizon, missing = lanes.horizon[lane], lanes.goal[lane] - lanes.known[lane]
    return (horizon if horizon else missing) - lanes.intensity[lane]


@helper
def _step(forest: NDArray[Any], lanes: Any, batch: Any) -> int:
    """Simulate one event in each tree. Return how many stopped instead, or -1 if out of room."""
    draws.fill_block(batch)
    near = 0  # the trees that have a horizon
    for lane in range(EVENTS):
        clock, remaining = lanes.clock[lane], _remaining(lanes, lane)
        passed = clock * expm1(batch.exponentials[events.WAIT + lane] / lanes.count[lane])
        full = (lanes.horizon[lane] > 0) & (
            (lanes.known[lane] == lanes.goal[lane]) | (remaining <= 0)
        )
        born = lanes.weight[lane] * passed >= remaining
        lanes.state[lane] = _BY_EVENT if full else _BY_BIRTH if born else _GROWING
        batch.clock[lane] = clock + passed
        batch.target[lane] = np.int32(batch.uniforms[events.TARGET + lane] * lanes.count[lane])
        near += lanes.horizon[lane] > 0
    for lane in range(EVENTS):
        events.gather(batch, lane, forest[lane, np.uint32(batch.target[lane])])
    if near:
        for lane in range(EVENTS):
            lanes.retreat[lane] = -log(draws.bank_uniform(batch.bank, lane))
        for lane in range(EVENTS):
            events.plan_choice(batch, lane, lanes.horizon[lane], _points(lanes, lane))
        for lane in range(EVENTS):
            events.plan_outcome(batch, lane, lanes.horizon[lane], _points(lanes, lane))
        for lane in range(EVENTS):
            retreat = least_uniform(lanes.retreat[lane], _points(lanes, lane) - batch.found[lane])
            horizon = lanes.horizon[lane]
            moves = (horizon > 0) & (lanes.state[lane] == _GROWING)
            # It must stay above 0, which means that there is none.
            nearer = max((horizon - batch.searched[lane]) * (1 - retreat), 1e-300)
            lanes.horizon[lane] = nearer if moves else horizon
    else:
        for lane in range(EVENTS):
            events.plan_choice(batch, lane, 0.0, 0.0)
        for lane in range(EVENTS):
            events.plan_outcome(batch, lane, 0.0, 0.0)
    return _apply(forest, lanes, batch)


@helper
def _points(lanes: Any, lane: int) -> float:
    """Return how many uniform points lie before a tree's horizon."""
    return lanes.goal[lane] - lanes.known[lane] - 1


@helper
def _apply(forest: NDArray[Any], lanes: Any, batch: Any) -> int:
    """Carry out the planned events of the trees that have not stopped."""
    stopped = 0
    for lane in range(EVENTS):
        if lanes.state[lane] != _GROWING:
            lanes.stopped[stopped], stopped = lane, stopped + 1
            continue
        count, outcome = int(lanes.count[lane]), events.noted(batch, lane)
        if count == forest.shape[1]:
            return -1
        gain = batch.exponentials[events.GAIN + lane]
        lanes.count[lane] = events.apply(forest[lane], count, batch.target[lane], outcome, gain)
    for lane in range(EVENTS):
        growing, clock, weight = (
            lanes.state[lane] == _GROWING,
            lanes.clock[lane],
            lanes.weight[lane],
        )
        born = weight * (batch.clock[lane] - clock) - batch.searched[lane]
        gained, found = batch.gained[lane] - batch.lost[lane], batch.found[lane]
        lanes.intensity[lane] += born if growing else 0.0
        lanes.known[lane] += 1 + found if growing else 0.0
        lanes.weight[lane] += gained if growing else 0.0
        lanes.clock[lane] = batch.clock[lane] if growing else clock
    return stopped
