"""Independent noise has no modules, whatever its distribution, and planted modules are found."""

import numpy as np
import pytest

from benchmarks.planted import NOISE_SAMPLERS
from irnet import coexpression
from irnet.modules.expression.correlations import LinkRule
from irnet.modules.expression.links import find_links
from irnet.modules.expression.profiles import standardise_rows
from irnet.modules.expression.significance import calibrate_link_thresholds
from tests.modules.judges import adjusted_rand

pytestmark = pytest.mark.filterwarnings("ignore:left unassigned")


@pytest.mark.parametrize("name", NOISE_SAMPLERS)
def test_coexpression_assigns_at_most_two_percent_of_noise(name):
    levels = NOISE_SAMPLERS[name](np.random.default_rng(0), (2000, 30))
    assert len(coexpression(levels).unassigned) >= 1960


@pytest.mark.parametrize("options", [{"correlation": "spearman"}, {"signed": True}])
def test_coexpression_options_assign_at_most_two_percent_of_sparse_noise(options):
    levels = np.log1p(np.random.default_rng(0).poisson(0.2, (2000, 30)))
    assert len(coexpression(levels, **options).unassigned) >= 1960


@pytest.mark.parametrize(
    "add_noise",
    [
        lambda rng, signal: 1.5 * signal + rng.standard_t(3, signal.shape),
        lambda rng, signal: np.log1p(rng.poisson(0.2 * np.exp(1.5 * signal))),
    ],
    ids=["heavy tails", "sparse counts"],
)
def test_coexpression_finds_planted_modules_in_non_gaussian_noise(add_noise):
    rng, labels = np.random.default_rng(0), np.repeat(range(4), [100, 60, 40, 20])
    signal = np.vstack([rng.normal(size=(4, 100))[labels], np.zeros((1780, 100))])
    result = coexpression(add_noise(rng, signal))
    assert len(result.eigengenes) == 4
    assert adjusted_rand(labels, result.labels[:220]) >= 0.95
    assert np.count_nonzero(result.labels[220:] < 4) <= 0.02 * 1780


def test_link_thresholds_of_gaussian_genes_ignore_sparse_genes():
    rng, rule = np.random.default_rng(0), LinkRule(signed=False, threshold=None)
    levels = np.vstack([rng.normal(size=(500, 30)), np.eye(30)[rng.integers(30, size=500)]])
    profiles = standardise_rows(levels)
    thresholds = calibrate_link_thresholds(profiles, rule)
    assert np.median(thresholds.get_block(slice(500), np.array(30))[:, :500]) < 0.75
    # Genes with one nonzero sample have r = 1 in one pair of 30, which is no evidence.
    edges, _ = find_links(profiles, rule, thresholds)
    assert not (edges >= 500).all(axis=1).any()


def test_coexpression_is_independent_of_row_and_column_order():
    rng = np.random.default_rng(0)
    levels = rng.standard_t(3, (300, 30))
    levels[:60] += 2 * rng.normal(size=30)
    rows, columns = rng.permutation(300), rng.permutation(30)
    first = coexpression(levels)
    second = coexpression(levels[rows][:, columns], genes=rows.tolist())
    assert len(first.modules[0]) > 40
    assert (first.modules[0], first.phi) == (second.modules[0], pytest.approx(second.phi))
