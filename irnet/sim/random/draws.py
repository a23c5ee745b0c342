"""Random draws for kernels, accurate at every size that the samplers reach.

A stream is the four words of an SFC64 generator, which every draw advances in place. Kernels
that need many draws take them from a bank of such generators, which step together in
vector arithmetic. NumPy's own draws are slower in a kernel, and lose accuracy at large means.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random.elementary import expm1, log
from irnet.support.intrinsics import multiply_add
from irnet.support.jit import helper

Stream = NDArray[np.uint64]

BANK_LANES = 32
BANK = np.dtype([(name, np.uint64, BANK_LANES) for name in ("a", "b", "c", "counter")], align=True)
BLOCK_FIELDS = [
    ("bank", BANK),
    ("exponentials", np.float64, 6 * BANK_LANES),
    ("uniforms", np.float64, 2 * BANK_LANES),
]

_word = np.uint64
_CACHE_LINE = 64
_LARGEST_MEAN_BY_INVERSION = 30.0


def new_stream(seed: int, *key: int) -> Stream:
    """Return the stream that a seed spawns for `key`. Different keys are independent.

    >>> new_stream(1, 0).shape
    (4,)
    """
    generator = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key))
    return generator.state["state"]["state"]


def new_record(dtype: np.dtype[Any], count: int = 1) -> NDArray[Any]:
    """Return zeroed records from the start of a cache line, so that no vector straddles two."""
    memory = np.zeros(count * dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.frombuffer(memory, dtype, count, offset=-memory.ctypes.data % _CACHE_LINE)


@helper
def word(stream: Stream) -> np.uint64:
    """Draw 64 bits."""
    state = (stream[0], stream[1], stream[2], stream[3])
    bits, (stream[0], stream[1], stream[2], stream[3]) = _step(state)
    return bits


@helper
def _step(state: tuple[np.uint64, ...]) -> tuple[np.uint64, tuple[np.uint64, ...]]:
    a, b, c, counter = state
    bits, turned = a + b + counter, (c << _word(24)) | (c >> _word(40))
    return bits, (b ^ (b >> _word(11)), c + (c << _word(3)), turned + bits, counter + _word(1))


@helper
def seed_bank(bank: Any, stream: Stream) -> None:
    """Start each generator of a `BANK` from a random state."""
    for lane in range(BANK_LANES):
        bank.a[lane], bank.b[lane] = word(stream), word(stream)
        bank.c[lane], bank.counter[lane] = word(stream), word(stream)


@helper
def bank_word(bank: Any, lane: int) -> np.uint64:
    """Draw 64 bits from one generator of a bank. A loop over the lanes vectorises."""
    state = (bank.a[lane], bank.b[lane], bank.c[lane], bank.counter[lane])
    bits, (bank.a[lane], bank.b[lane], bank.c[lane], bank.counter[lane]) = _step(state)
    return bits


@helper
def below(stream: Stream, bound: int) -> int:
    """Draw an integer from 0 to ``bound - 1``, exactly uniformly (Lemire's method)."""
    while True:
        value, rest = multiply_add(word(stream), _word(bound), _word(0), _word(0))
        if rest >= _word(bound) or rest >= (_word(0) - _word(bound)) % _word(bound):
            return np.int64(value)  # type: ignore[return-value]


@helper
def scaled(bits: np.uint64, bound: int) -> int:
    """Turn a word into an integer below `bound`. Each has the chance 1/bound, to within 2^-64."""
    high, _ = multiply_add(bits, _word(bound), _word(0), _word(0))
    return np.int64(high)  # type: ignore[return-value]


@helper
def uniform(stream: Stream) -> float:
    """Draw a number strictly between 0 and 1."""
    return _unit(word(stream))


@helper
def _unit(bits: np.uint64) -> float:
    return np.uint64(bits >> _word(12) | _word(0x3FF << 52)).view(np.float64) - (1 - 2.0**-53)


@helper
def exponential(stream: Stream) -> float:
    """Draw from the exponential law of mean 1."""
    return -log(uniform(stream))


@helper
def fill_block(block: Any) -> None:
    """Fill a record that has the `BLOCK_FIELDS` with independent draws.

    One logarithm gives the sum of three exponentials, and two uniform cuts part it into them.
    """
    rows, bank = block.exponentials, block.bank
    for lane in range(BANK_LANES):
        for half in range(2):
            place = 3 * half * BANK_LANES + lane
            pair = bank_uniform(bank, lane) * bank_uniform(bank, lane)
            rows[place] = pair * bank_uniform(bank, lane)
            rows[place + BANK_LANES] = bank_uniform(bank, lane)
            rows[place + 2 * BANK_LANES] = bank_uniform(bank, lane)
            block.uniforms[half * BANK_LANES + lane] = bank_uniform(bank, lane)
    for half in range(2):
        for lane in range(BANK_LANES):
            first = 3 * half * BANK_LANES + lane
            second, third = first + BANK_LANES, first + 2 * BANK_LANES
            total = -log(rows[first])
            low, high = min(rows[second], rows[third]), max(rows[second], rows[third])
            rows[first], rows[second] = total * low, total * (high - low)
            rows[third] = total * (1 - high)


@helper
def bank_uniform(bank: Any, lane: int) -> float:
    """Draw as `uniform` does, from one generator of a bank."""
    return _unit(bank_word(bank, lane))


@helper
def least_uniform(exponential: float, count: float) -> float:
    """Turn an exponential draw into the least of `count` uniform ones, or 1 if there are none."""
    return -expm1(-exponential / count)


@helper
def normal(stream: Stream) -> float:
    """Draw from the standard normal law (Marsaglia's polar method)."""
    while True:
        x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
        square = x * x + y * y
        if square < 1:
            return x * math.sqrt(-2 * log(square) / square)


@helper
def gamma(stream: Stream, shape: float) -> float:
    """Draw from the gamma law with a shape of at least 1 (Marsaglia and Tsang's method)."""
    mode = shape - 1 / 3
    while True:
        y = normal(stream) / math.sqrt(9 * mode)
        if y <= -1:
            continue
        # The test needs log(1 + y) less its first three terms, which cancel where y is small.
        if abs(y) < 1e-3:
            tail = y**4 * (-1 / 4 + y * (1 / 5 + y * (-1 / 6 + y / 7)))
        else:
            tail = log(1 + y) - y * (1 + y * (-1 / 2 + y / 3))
        chance = uniform(stream)
        if chance < 1 + 3 * mode * tail or log(chance) < 3 * mode * tail:
            return mode + mode * y * (3 + y * (3 + y))


@helper
def binomial(stream: Stream, trials: int, chance: float) -> int:
    """Count the uniform points, out of `trials`, that fall below `chance`.

    While many are expected, draw the position of the point whose rank is the expected count,
    which settles all the points on one side of it. Only about √mean then stay in doubt.
    """
    count, sign = 0, 1
    while True:
        if chance > 0.5:
            count, sign, chance = count + sign * trials, -sign, 1 - chance
        if trials * chance <= _LARGEST_MEAN_BY_INVERSION:
            return count + sign * _small_binomial(stream, trials, chance)
        rank = int(trials * chance)
        left = gamma(stream, float(rank))
        position = left / (left + gamma(stream, float(trials + 1 - rank)))
        if position < chance:
            count += sign * rank
            trials, chance = trials - rank, (chance - position) / (1 - position)
        else:
            trials, chance = rank - 1, chance / position


@helper
def _small_binomial(stream: Stream, trials: int, chance: float) -> int:
    if chance <= 0:
        return 0
    odds = chance / (1 - chance)
    term = math.exp(trials * math.log1p(-chance))
    count, rest = 0, uniform(stream) - term
    # The test of `term` ends the search if rounding has left the terms short of 1.
    while rest > 0 and count < trials and term > 1e-20:
        term *= odds * (trials - count) / (count + 1)
        count, rest = count + 1, rest - term
    return count
