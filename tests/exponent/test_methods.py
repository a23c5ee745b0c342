"""The two estimators against exact values, the published μ, and their own error bars."""

import math

import numpy as np
import pytest

import irnet
from irnet.sim.exponent.extrapolation import extrapolate
from irnet.sim.exponent.features import FEATURES, NUCLEUS_SIZE
from irnet.sim.exponent.generator import Generator, fit_weights
from irnet.sim.exponent.means import Means
from irnet.sim.exponent.slopes import Slopes
from irnet.sim.random.draws import new_stream
from irnet.sim.running.moments import moments_of

PUBLISHED = 0.56572366  # Can Uzay, github.com/uzay-eth/friend-tree-exponent
ERRORS = 4.5


@pytest.fixture(scope="module")
def pilot():
    return fit_weights(new_stream(1, 0))


def conclusion(method, runs, key=1):
    rows = np.vstack([method.sample(100, new_stream(1, key, part)) for part in range(runs // 100)])
    return method.conclude(Means.of(moments_of(rows)), len(rows))


def exact_nucleus(n):
    return irnet.law(n, "nucleus").mean


def test_the_generator_finds_the_published_value(pilot):
    found = conclusion(Generator(2**24, *pilot), 800)
    assert found.stderr < 6e-7
    assert found.bias < found.stderr
    assert abs(found.estimate - PUBLISHED) < ERRORS * found.stderr


def test_fitted_weights_cut_the_error_of_the_plain_nucleus_two_hundredfold(pilot):
    plain = conclusion(Generator(2**18, np.eye(FEATURES)[NUCLEUS_SIZE], 0.5), 1000)
    assert abs(plain.estimate - PUBLISHED) < ERRORS * plain.stderr
    assert conclusion(Generator(2**18, *pilot), 1000).stderr < plain.stderr / 200


def test_the_guess_of_the_pilot_drops_out(pilot):
    weights, guess = pilot
    one, other = (conclusion(Generator(2**18, weights, each), 200) for each in (guess, 0.55))
    assert one.estimate == pytest.approx(other.estimate, abs=1e-12)
    assert one.stderr == pytest.approx(other.stderr, rel=1e-4)
    assert one.bias == pytest.approx(other.bias, rel=1e-2)


def test_the_generators_errors_match_its_scatter(pilot):
    found = [conclusion(Generator(2**18, *pilot), 100, key) for key in range(2, 102)]
    reported = math.sqrt(np.mean([each.stderr**2 for each in found]))
    assert 0.7 < np.std([each.estimate for each in found], ddof=1) / reported < 1.4


def test_the_stated_bias_covers_a_real_one(pilot):
    """Trees smaller than a user may ask for have a bias that stands out of the noise."""
    found = conclusion(Generator(2**16, *pilot), 20_000)
    assert 2 * found.stderr < abs(found.estimate - PUBLISHED) < found.bias + 2 * found.stderr
    assert found.bias < 1e-5


def test_the_generators_effective_exponent_is_that_of_the_enumerator(pilot):
    points = conclusion(Generator(2**12, *pilot), 10_000).effective[:-1]
    assert [point.n for point in points] == [4, 8, 16]
    for n, slope, stderr in points:
        exact = n * (exact_nucleus(n + 1) / exact_nucleus(n) - 1)
        assert abs(slope - exact) < ERRORS * stderr < 0.02


def test_local_slopes_are_those_of_the_enumerator_and_lead_to_the_published_value():
    found = conclusion(Slopes(irnet.Model(), 2**14), 10_000)
    for (n, slope, stderr), half in zip(found.effective[:2], (4, 8), strict=True):
        assert n == round(half * 2**0.5)
        exact = math.log2(exact_nucleus(2 * half) / exact_nucleus(half))
        assert abs(slope - exact) < ERRORS * stderr < 0.03
    assert abs(found.estimate - PUBLISHED) < ERRORS * found.stderr < 0.04


def test_the_errors_of_local_slopes_match_their_scatter():
    method = Slopes(irnet.Model(links=2), 2**11)
    last = [conclusion(method, 100, key).effective[-1] for key in range(100)]
    reported = math.sqrt(np.mean([each.stderr**2 for each in last]))
    assert 0.7 < np.std([each.exponent for each in last], ddof=1) / reported < 1.4


SIZES = 2.0 ** np.arange(10, 18)
NOISE = 2e-4


def noisy_limits(slopes):
    draws = np.random.default_rng(1).normal(slopes, NOISE, (100, len(SIZES)))
    return [extrapolate(SIZES, each, NOISE**2 * np.eye(len(SIZES))) for each in draws]


@pytest.mark.parametrize(
    ("limit", "amplitude", "power"), [(0.74, 0.3, 0.5), (0.83, -0.08, 0.2), (0.96, -0.15, 0.1)]
)
def test_a_drifting_slope_gets_an_interval_that_holds_its_limit(limit, amplitude, power):
    limits = noisy_limits(limit + amplitude * SIZES**-power)
    ends = [drift or (x - 2 * stderr, x + 2 * stderr) for x, stderr, drift in limits]
    assert sum(low <= limit <= high for low, high in ends) >= 90
    assert np.median([high - low for low, high in ends]) < 0.1
    if abs(amplitude) * SIZES[-1] ** -power > 10 * NOISE:
        assert all(each.range for each in limits)


def test_a_level_slope_gets_an_error_bar():
    limits = noisy_limits(np.full(len(SIZES), 0.8))
    assert sum(each.range is None for each in limits) >= 95
    assert sum(abs(each.estimate - 0.8) < 2 * each.stderr < 0.005 for each in limits) >= 90


def test_no_extrapolation_passes_one():
    limits = noisy_limits(1.02 - 0.2 * SIZES**-0.1)
    assert all(each.estimate <= each.range[1] <= 1 for each in limits)
