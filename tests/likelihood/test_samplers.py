"""Long runs of each sampler. Small trees need only short ones, which would hide their faults."""

import numpy as np
import pytest

import irnet
from irnet import Model
from irnet.likelihood import Observed, history_of
from irnet.likelihood.any_rule import resampling
from irnet.likelihood.draws import log_mean
from irnet.likelihood.history import History
from irnet.likelihood.isotropic import annealing
from irnet.likelihood.known_order import known_order
from irnet.likelihood.orders import draw_times, in_time_order

REDIRECTS = np.array([0.75, 0.8])


def tree_of(size, model, tied):
    """Return a grown tree in which runs of `tied` newcomers have the same time."""
    edges = irnet.grow(size, model=model, output="edges", rng=1).astype(np.int64)
    root, times = 0 if model.directed else None, np.arange(size - 1) // tied
    return history_of(Observed(range(size), edges, root, times), model)


def assert_is_plain_weighting(draws, tree, model, orders, rng):
    """Compare a sampler with the mean weight of uniform orders, each weighed as a known one."""
    logs = []
    for _ in range(orders):
        _, hosts = in_time_order(*draw_times(tree.hosts, tree.ties, rng))
        nodes = np.arange(tree.size)
        one = History(tree.names, nodes, np.column_stack([nodes, hosts])[1:], nodes, timed=True)
        logs.append(known_order(one, model, REDIRECTS).log_weights[0, 0])
    plain = log_mean(np.array(logs), axis=0)
    variance = np.exp(logs - plain).var(axis=0) / orders
    error = np.sqrt(variance + draws.variance(draws.relative(draws.log_runs)))
    assert (error < 0.04).all()
    assert (abs(draws.log_estimate - plain) < 4 * error).all()


@pytest.mark.parametrize("tied", [1000, 50])
def test_annealed_chains_are_unbiased_past_the_nodes_that_are_drawn_afresh(tied):
    model, rng = Model(redirect=0.8), np.random.default_rng(1)
    tree = tree_of(130, model, tied)
    draws = annealing(tree, 0.8, REDIRECTS).draw(40, 300, rng)
    assert_is_plain_weighting(draws, tree, model, 4000, rng)


@pytest.mark.parametrize("tied", [1000, 8])
def test_resampling_is_unbiased(tied):
    model, rng = Model(rule="ancestor:2", redirect=0.8), np.random.default_rng(1)
    tree = tree_of(16, model, tied)
    draws = resampling(tree, model.rule, 0.8, REDIRECTS, rng).draw(8, 1000, rng)
    assert_is_plain_weighting(draws, tree, model, 3000, rng)
