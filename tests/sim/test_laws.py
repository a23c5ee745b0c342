"""Both samplers against exact laws, and against each other where no exact law reaches."""

import inspect
import json
import math
from fractions import Fraction
from functools import cache
from pathlib import Path
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irnet
from irnet import Model, simulate
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers import NucleusOnly, Sampler, small_networks
from irnet.sim.samplers.nucleus import events, one_tree
from irnet.sim.samplers.nucleus import sampler as nucleus_only
from tests import strategies
from tests.sim.fit import agrees, fits, occurs_with, same_law, tally

SAMPLERS = ("node-by-node", "nucleus-only")
OBSERVABLES = ("nucleus", "max-degree", "degree-rank:2", "degree-count:2", "diameter")
REFERENCE = json.loads((Path(__file__).parents[1] / "enumerate/reference.json").read_text())

FORCED_SIZE = 20
LARGE_SIZES, LARGE_RUNS = (10_000, 100_000), 5000


@cache
def exact_laws(size, model):
    joint = irnet.joint_law(size, OBSERVABLES, model=model, workers=1)
    return [joint.marginal(name).distribution for name in OBSERVABLES]


def misfits(sizes, model=None, *, grown_by=None, runs, classes=False, sampler=None):
    """Return what departs from the exact laws of `model` in one pass through the sizes."""
    model = model or Model()
    options = {"observables": OBSERVABLES, "keep_values": True, "classes": classes, "rng": 1}
    result = simulate(sizes, runs=runs, model=grown_by or model, sampler=sampler, **options)
    found = []
    for size, values in zip(result.sizes, result.values.transpose(1, 2, 0), strict=True):
        laws = zip(OBSERVABLES, values, exact_laws(size, model), strict=True)
        found += [(size, name) for name, seen, law in laws if not fits(tally(seen), law)]
        if classes:
            weights = {
                c.graph6: c.probability for c in irnet.ensemble(size, model=model, workers=1)
            }
            found += [(size, "classes")] * (not fits(result.class_counts[size], weights))
    return found


def sizes_from(model, most_added):
    added = st.sets(st.integers(0, most_added), min_size=1, max_size=2)
    return added.map(lambda steps: [model.start.size + step for step in steps])


@given(strategies.models(), st.data())
def test_node_by_node_fits_every_model(model, data):
    sizes = data.draw(sizes_from(model, 5 if model.links == 1 else 2))
    assert misfits(sizes, model, runs=20_000, classes=True, sampler="node-by-node") == []


def growing(together):
    """Have the nucleus-only sampler grow its trees together, or else one after another."""
    return mock.patch.object(nucleus_only, "FEWEST_TOGETHER", 1 if together else math.inf)


@given(st.none() | strategies.trees(most=6), st.booleans(), st.data())
def test_nucleus_only_fits_from_any_tree(start, together, data):
    model = Model(start=start)
    sizes = data.draw(sizes_from(model, 7))
    with growing(together):
        assert misfits(sizes, model, runs=20_000, classes=True, sampler="nucleus-only") == []


def test_runs_grown_together_do_not_favour_the_first_to_finish():
    sampler, stream = NucleusOnly(Model(), (FORCED_SIZE,)), new_stream(1)
    with growing(together=True):
        counts = [sampler.draw(5, stream, keep_graphs=False).nucleus for _ in range(500)]
    assert fits(tally(np.ravel(counts)), exact_laws(FORCED_SIZE, Model())[0])


@pytest.fixture
def no_small_kernel(monkeypatch):
    """Send small networks through the kernels that grow large ones."""
    monkeypatch.setattr(small_networks, "LARGEST_SIZE", 0)


@pytest.mark.parametrize("start", [None, nx.star_graph(5), nx.cycle_graph(4)])
def test_the_kernels_for_large_networks_fit(start, no_small_kernel):
    model = Model(start=start)
    assert misfits([6, 8], model, runs=200_000, classes=True, sampler="node-by-node") == []


def force_leaps(monkeypatch, smallest_batched):
    """Leap to an expected 8.7 nodes of 20, which overshoots in too few runs to see (1e-4)."""
    monkeypatch.setattr(one_tree, "LOG_ODDS", 1.4)
    monkeypatch.setattr(one_tree, "SMALLEST_BATCHED", smallest_batched)


@pytest.mark.parametrize(("smallest_batched", "together"), [(1, False), (99, False), (99, True)])
def test_forced_leaps_fit(monkeypatch, smallest_batched, together):
    force_leaps(monkeypatch, smallest_batched)
    with growing(together):
        assert misfits(FORCED_SIZE, runs=800_000, sampler="nucleus-only") == []


def large_values(sampler, runs, model=None):
    """The observables at N = 1e5, and the nucleus less its forecast from 1e4, which varies less."""
    options = {"sampler": sampler, "keep_values": True, "model": model}
    early, late = simulate(LARGE_SIZES, runs=runs, rng=2, **options).values[:, :, 0].T
    others = simulate(LARGE_SIZES[1], runs=runs // 8, observables=OBSERVABLES[1:], rng=3, **options)
    return [late, *others.values[:, 0].T, late - 10**0.566 * early]


@cache
def plain_values():
    return large_values("node-by-node", LARGE_RUNS)


def large_misfits(values):
    plain = plain_values()
    names = (*OBSERVABLES, "growth")
    return [name for name, *both in zip(names, values, plain, strict=True) if not same_law(*both)]


@pytest.mark.parametrize("together", [False, True])
def test_the_samplers_agree_at_a_hundred_thousand_nodes(together):
    with growing(together):
        assert large_misfits(large_values("nucleus-only", 4 * LARGE_RUNS)) == []


@pytest.mark.parametrize(
    ("size", "runs", "sampler"),
    [(1000, 50_000, "node-by-node"), (1000, 200_000, "nucleus-only"), (3000, 100_000, None)],
)
def test_rare_families_have_their_derived_probabilities(size, runs, sampler):
    families = ["star", "one-defect", "two-hub:2"]
    result = simulate(size, runs=runs, families=families, sampler=sampler, rng=3)
    for family in families:
        chance = irnet.derive(family, at=size).value
        assert chance * runs > 15
        assert occurs_with(chance, result.estimate(family).mean, runs), family


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_published_mean_nucleus_sizes(sampler):
    """The figures are Can Uzay's, from github.com/uzay-eth/friend-tree-exponent."""
    exact = REFERENCE["mean_nucleus_published_by_uzay"]
    published = {int(size): (Fraction(mean), 0) for size, mean in exact.items()}
    published |= {100: (9.5984, 0.0048), 1000: (35.791, 0.018)}
    result = simulate(published, runs=200_000, sampler=sampler, rng=4)
    for size, (target, their_error) in published.items():
        mean, stderr = result.estimate(n=size)
        assert agrees(mean, np.hypot(stderr, their_error), target), size


def test_a_trillion_nodes_continue_the_power_law():
    """Given its size at 1e8, a nucleus grows by (1e4)^μ to within a few percent."""
    names = ["nucleus", "degree-count:1"]
    result = simulate([1e8, 1e12], runs=2, observables=names, keep_values=True, rng=5)
    early, late = result.values.swapaxes(0, 1)
    assert late[:, 0] / early[:, 0] == pytest.approx(1e4**0.565724, rel=0.1)
    assert late.sum(axis=1).tolist() == [1e12, 1e12]


@pytest.mark.parametrize("together", [False, True])
def test_a_nucleus_that_outgrows_its_room_changes_no_number(monkeypatch, together):
    def values(sampler):
        options = {"observables": OBSERVABLES, "keep_values": True, "rng": 6}
        with growing(together):
            return simulate([2000, 20_000], runs=20, sampler=sampler, **options).values

    def from_little_room(self, stream, usual, attempt):
        rooms = (4**power for power in range(1, 10))
        with_room(self, stream, usual, lambda _: attempt(next(rooms)))
        assert next(rooms) > 4**2

    roomy, with_room = list(map(values, SAMPLERS)), Sampler._with_room
    monkeypatch.setattr(Sampler, "_with_room", from_little_room)
    assert np.array_equal(list(map(values, SAMPLERS)), roomy)


# Negative controls: the same comparisons must notice a bias of 1% in the growth rule.


def rewritten(module, old="", new="", **names):
    """Return the names of a copy of a module, with a piece of its source or some names replaced."""
    source, namespace = inspect.getsource(module), {"__name__": "biased"}
    assert old in source
    exec(compile(source.replace(old, new), "<biased>", "exec"), namespace)
    namespace.update(names)
    return namespace


@cache
def eager_nucleus():
    """The nucleus-only kernel, with nucleus nodes that are targets 1% too often."""
    wait = "batch.exponentials[WAIT + event]"
    biased = rewritten(events, wait, f"{wait} / 1.01")
    names = {name: biased[name] for name in ("leap", "complete")}
    return rewritten(one_tree, **names)["grow_nuclei"]


def test_a_biased_node_by_node_sampler_fails():
    slack = Model(redirect="0.99")
    found = misfits(10, grown_by=slack, runs=200_000, classes=True)
    assert {(10, "classes"), (10, "nucleus")} <= set(found)
    assert "growth" in large_misfits(large_values("node-by-node", 200, slack))


def test_a_biased_nucleus_only_sampler_fails(monkeypatch):
    monkeypatch.setattr(nucleus_only, "FEWEST_TOGETHER", math.inf)
    monkeypatch.setattr(one_tree, "grow_nuclei", eager_nucleus())
    assert "growth" in large_misfits(large_values("nucleus-only", 4 * LARGE_RUNS))
    force_leaps(monkeypatch, 1)
    assert (FORCED_SIZE, "nucleus") in misfits(FORCED_SIZE, runs=800_000, sampler="nucleus-only")
