"""One estimate of P(k_max ≤ K), from a population of copies that are weighted and resampled.

At each step the rule draws m hosts, and a copy takes one of them in proportion to its g, which is 0
at degree K. Its weight gains the factor (Σ g / m) / (g of the host taken), so that the mean weight
at N is P exactly, whatever m and g are. When the weights times the guess ∏ ψ have spread, copies
with a poor prospect are replaced by those with a good one, which leaves that mean as it was.
"""

from itertools import pairwise
from math import ceil, inf, log, sqrt
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.errors import TooLargeError
from irnet.model import Model
from irnet.model.backends.compiler import run_with_fallback
from irnet.sim.random.draws import Stream, new_stream
from irnet.sim.running.moments import Floats
from irnet.sim.tails.copies import CompiledCopies, PlainCopies, Stage, get_fallback_reason
from irnet.sim.tails.states import new_states, overwrite_states, survey
from irnet.sim.tails.steering import Census, Steering, fitted, unsteered

MOST_DRAWS_IN_A_STEP, MOST_DRAWS_IN_A_COPY = 10**5, 2 * 10**7

_PILOTS, _PILOT_COPIES, _PILOT_DRAWS = 5, 100, 8
_MEMORY_OF_A_PILOT = 0.3  # the weight that each keeps in the census of the next

# Resample once the effective number of copies is below this share of them.
_LEAST_EFFECTIVE_SHARE = 0.5
_DRAWS_FOR_A_SPREAD = 10


class Outcome(NamedTuple):
    """ln of the estimate (-inf if no copy got through), and what the population met."""

    log_probability: float
    census: Census
    draws_per_copy: int


def find_steering(
    model: Model, size: int, max_degree: int, stream: Stream
) -> tuple[Steering, Outcome]:
    """Steer each of a few pilots by what the earlier ones met. Also return the last's outcome."""
    steering = unsteered(model.start.size, size, max_degree)
    census = Census(steering.event_shares, steering.log_survival)  # Both are 0 so far.
    for _ in range(_PILOTS):
        outcome = grow_population(model, steering, _PILOT_COPIES, stream, _PILOT_DRAWS)
        pairs = zip(census, outcome.census, strict=True)
        census = Census(*(_MEMORY_OF_A_PILOT * earlier + last for earlier, last in pairs))
        steering = fitted(steering.sizes, census)
    return steering, outcome


def grow_population(
    model: Model, steering: Steering, count: int, stream: Stream, least_draws: int = 1
) -> Outcome:
    """Grow so many copies from the start to N."""
    seed = stream.tobytes()

    def grow(copies_type: type[CompiledCopies | PlainCopies]) -> Outcome:
        random = Random(seed)
        stream[:] = new_stream(random.getrandbits(256))
        size, copies_stream = int(steering.sizes[-1]), new_stream(random.getrandbits(256))
        copies = copies_type(model, size, count, copies_stream)
        return _grow_copies(model, steering, copies, count, random, least_draws)

    if get_fallback_reason(model):
        return grow(PlainCopies)
    return run_with_fallback(model.rule, lambda: grow(CompiledCopies), lambda: grow(PlainCopies))


def _grow_copies(
    model: Model,
    steering: Steering,
    copies: CompiledCopies | PlainCopies,
    count: int,
    random: Random,
    least_draws: int,
) -> Outcome:
    sizes = steering.sizes.tolist()
    states = new_states(model.start, sizes[-1], count)
    census = Census(np.zeros(steering.preference.shape), np.zeros(steering.log_survival.shape))
    log_weights, guess = np.zeros((2, count))
    log_probability, draws, drawn = 0.0, 0, 0
    met, before = np.zeros_like(census.events[0]), np.zeros_like(census.nodes[0])
    for stage, (first, stop) in enumerate(pairwise(sizes)):
        g, events = steering.preference[stage], census.events[stage]
        needed = _draws_needed(g, steering.event_shares[stage] + met)
        # A need that has lasted for two stages is taken to last until N.
        lasting, draws = min(draws, needed), max(least_draws, needed)
        drawn += draws * (stop - first)
        if drawn + lasting * (sizes[-1] - stop) > MOST_DRAWS_IN_A_COPY:
            raise TooLargeError(
                f"the rule keeps to degree {g.shape[1] - 1} so seldom that one network of "
                f"{sizes[-1]:,} nodes needs over {MOST_DRAWS_IN_A_COPY:,} draws"
            )
        copies.advance(Stage(first, stop, g, draws, log_weights, states, events))
        if not (growing := np.count_nonzero(log_weights > -inf)):
            return Outcome(-inf, census, drawn)
        after = np.zeros(g.shape[1:])
        survey(states, stop, steering.log_survival[stage], log_weights, guess, after)
        met, after = events / events.sum(), after / (growing * stop)
        # The steps saw the networks from the first size up to one short of the last.
        late = (1 - 1 / (stop - first)) / 2
        census.nodes[stage], before = events.sum() * (before + late * (after - before)), after

        best = (log_weights + guess).max()
        weights = np.exp(log_weights + guess - best)
        if stop == sizes[-1]:
            log_probability += best + log(weights.mean())
        elif weights.sum() ** 2 < _LEAST_EFFECTIVE_SHARE * count * (weights**2).sum():
            log_probability += best + log(weights.mean())
            targets, sources = _resample(weights, random.random())
            copies.overwrite(targets, sources)
            overwrite_states(states, stop, targets, sources)
            guess[targets] = guess[sources]
            log_weights = -guess
    return Outcome(log_probability, census, drawn)


def _draws_needed(g: Floats, events: Floats) -> int:
    """Return m for a step, from the relative variance v of g over these events.

    The step adds v/m to the variance of a weight, so for a given cost m is best in proportion to
    √v. Where few hosts are allowed, it must also be enough to find some.
    """
    total, allowed, weighted = events.sum(), events[g > 0].sum(), events * g
    if not weighted.any():
        return MOST_DRAWS_IN_A_STEP if total else 1
    variance = total * (weighted * g).sum() / weighted.sum() ** 2 - 1
    spread = max(sqrt(max(variance, 0)), total / allowed - 1)
    return min(max(1, ceil(_DRAWS_FOR_A_SPREAD * spread)), MOST_DRAWS_IN_A_STEP)


def _resample(weights: Floats, offset: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the copies that go, and those that replace them, by systematic resampling."""
    ends = np.cumsum(weights)
    offspring = np.diff(np.floor(ends / ends[-1] * len(ends) + offset), prepend=0).astype(np.intp)
    spare = (offspring - 1).clip(min=0)
    return np.flatnonzero(offspring == 0), np.repeat(np.arange(len(ends)), spare)
