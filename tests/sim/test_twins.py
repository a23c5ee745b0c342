"""The sampler for rule (a) against exact laws, derived formulas, and growth node by node."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import irnet
from irnet import Model, simulate
from irnet.families import parse_family
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers.twins.network import poisson
from irnet.support.jit import kernel
from tests import histories
from tests.sim.fit import fits, occurs_with, same_law, tally

SAMPLER = "twin-classes"


@given(st.integers(2, 3), st.sampled_from([None, nx.wheel_graph(5)]), st.sets(st.integers(0, 3)))
def test_classes_fit_the_labelled_histories(links, start, steps):
    model = Model(links=links, start=start)
    sizes = [model.start.size + min(step, 5 - links) for step in steps | {1}]
    result = simulate(set(sizes), runs=5000, model=model, classes=True, sampler=SAMPLER, rng=1)
    for size in result.sizes:
        weights = histories.class_weights(size, model)
        assert fits(result.class_counts[size], {each.graph6: p for each, p in weights.items()})


def test_books_of_a_thousand_nodes_have_their_derived_probabilities():
    """From a book of 30 nodes, so that they are not too rare to count."""
    model, runs = Model(links=2, start=parse_family("book", links=2).shape(30)), 40_000
    families = ["book", "book-defect-b"]
    result = simulate(1000, runs=runs, model=model, families=families, sampler=SAMPLER, rng=1)
    for family in families:
        chance = irnet.derive(family, model=model, at=1000).value
        assert chance * runs > 15
        assert occurs_with(chance, result.estimate(family).mean, runs)


def test_it_agrees_with_node_by_node_at_a_hundred_thousand_nodes():
    names = ["nucleus", "max-degree", "degree-rank:3", "degree-count:3", "degree-of:50", "height"]
    options = {"model": Model(links=2), "observables": names, "keep_values": True, "runs": 300}
    found = []
    for seed, sampler in enumerate([SAMPLER, "node-by-node"]):
        early, late = simulate([5e4, 1e5], sampler=sampler, rng=seed, **options).values.transpose(
            1, 2, 0
        )
        # Ratios within one network vary far less than the counts do.
        found.append([*late, late[0] / early[0], late[3] / late[0]])
    assert all(same_law(*both) for both in zip(*found, strict=True))


@kernel
def draw_poisson(stream, mean, out):
    for place in range(len(out)):
        out[place] = poisson(stream, mean)


@pytest.mark.parametrize("mean", [0.01, 3.5, 31.0, 400.5])
def test_poisson_draws_fit(mean):
    draws = np.empty(200_000, np.int64)
    draw_poisson(new_stream(1), mean, draws)
    values = range(int(mean + 12 * mean**0.5 + 12))
    assert fits(tally(draws), dict(zip(values, stats.poisson.pmf(values, mean), strict=True)))
