"""The random draws, from the smallest parameters to the largest that 1e15 nodes bring."""

import math
from itertools import combinations

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from irnet.sim.random import draws, elementary
from irnet.sim.samplers.nucleus import events
from tests.sim.fit import agrees, fits, follows, tally

DRAWS = 400_000
GAMMA, BINOMIAL, BELOW, LEAST = range(4)


@numba.njit
def fill(kind, count, chance, stream, sample):
    for index in range(len(sample)):
        if kind == GAMMA:
            sample[index] = draws.gamma(stream, float(count))
        elif kind == BINOMIAL:
            sample[index] = draws.binomial(stream, count, chance)
        elif kind == BELOW:
            sample[index] = draws.below(stream, count) % 3
        elif kind == LEAST:
            sample[index] = draws.least_uniform(draws.exponential(stream), float(count))


def sample_of(kind, count=0, chance=0.0):
    sample = np.empty(DRAWS)
    fill(kind, count, chance, draws.new_stream(1), sample)
    return sample


def is_standard_normal(sample):
    """The variance is tested apart, since it is what cancellation spoils first."""
    return follows(sample, stats.norm.ppf) and agrees(np.mean(sample**2), (2 / DRAWS) ** 0.5, 1)


@pytest.mark.parametrize("shape", [1, 2, 17, 10**4, 10**6])
def test_gamma(shape):
    assert follows(sample_of(GAMMA, shape), stats.gamma(shape).ppf)


@pytest.mark.parametrize("shape", [10**9, 10**12, 10**15])
def test_gamma_at_the_largest_means(shape):
    assert is_standard_normal((sample_of(GAMMA, shape) - shape) / shape**0.5)


@pytest.mark.parametrize(
    ("trials", "chance"),
    [(1, 0.3), (50, 0.9), (62, 0.5), (1000, 0.4), (10**12, 1e-10), (10**15, 1e-15), (9, 0.0)],
)
def test_binomial(trials, chance):
    values = range(min(trials, 1000) + 1)
    law = dict(zip(values, stats.binom.pmf(values, trials, chance), strict=True))
    assert fits(tally(sample_of(BINOMIAL, trials, chance)), law)


@pytest.mark.parametrize(("trials", "chance"), [(10**12, 0.3), (10**15, 0.75), (10**15, 1e-6)])
def test_binomial_at_the_largest_means(trials, chance):
    mean = trials * chance
    sample = sample_of(BINOMIAL, trials, chance)
    assert is_standard_normal((sample - mean) / (mean * (1 - chance)) ** 0.5)


@pytest.mark.parametrize("count", [1, 5, 10**15])
def test_the_least_of_many_uniforms(count):
    assert follows(sample_of(LEAST, count), lambda p: -np.expm1(np.log1p(-p) / count))


@pytest.mark.parametrize("bound", [3, 3 * 2**61])
def test_integers_are_exactly_uniform(bound):
    """Without its rejection step, the larger bound would give the residues 3:3:2."""
    assert fits(tally(sample_of(BELOW, bound)), dict.fromkeys(range(3), 1 / 3))


@numba.njit
def fill_blocks(blocks, stream):
    draws.seed_bank(blocks[0].bank, stream)
    for index in range(1, len(blocks)):
        draws.fill_block(blocks[0])
        blocks[index] = blocks[0]


def test_the_draws_of_a_block_are_independent():
    blocks = np.zeros(4000, events.BATCH)
    fill_blocks(blocks, draws.new_stream(1))
    drawn = np.hstack([blocks["exponentials"], -np.log(blocks["uniforms"])])[1:]
    rows = drawn.reshape(-1, 8, draws.BANK_LANES).swapaxes(0, 1).reshape(8, -1)
    assert all(follows(row, stats.expon.ppf) for row in rows)
    pairs = [*combinations(rows, 2), (rows[0, ::2], rows[0, 1::2])]
    assert all(follows(first + second, stats.gamma(2).ppf) for first, second in pairs)


def test_a_stream_is_numpys_sfc64():
    word, stream = numba.njit(lambda stream: draws.word(stream)), draws.new_stream(5, 1, 2)
    theirs = np.random.SFC64(np.random.SeedSequence(5, spawn_key=(1, 2))).random_raw(20)
    assert [word(stream) for _ in theirs] == theirs.tolist()


@numba.njit
def log_and_expm1(x, y):
    return elementary.log(x), elementary.expm1(y)


@given(st.floats(1e-300, 1e300), st.floats(-800, 700) | st.floats(-1, 1))
def test_the_logarithm_and_the_exponential(x, y):
    assert log_and_expm1(x, y) == pytest.approx((math.log(x), math.expm1(y)), rel=1e-12, abs=0)
