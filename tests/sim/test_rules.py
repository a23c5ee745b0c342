"""The sampler of any rule, against labelled histories, and on rules that misbehave."""

import math
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from irnet import InputError, Model, grow, simulate
from irnet.errors import Notice
from irnet.model.shapes import Shape
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers import NodeByNode, Sampler
from tests import histories, strategies
from tests.sim.fit import agrees, fits, same_law
from tests.user_rules import dan

STAR, WHEEL = nx.star_graph(4), nx.wheel_graph(6)
NAMED = [
    Model(),
    Model(redirect="1/2", start=STAR),
    Model(redirect="2/3", directed=True, start=nx.path_graph(3)),
    Model(links=2),
    Model(links=3, start=WHEEL),
    Model(links=2, rule="b", redirect="1/2"),
    Model(rule="walk:2", redirect="3/4"),
    Model(rule="preferential", links=2),
    Model(rule="preferential:-1/2"),
    Model(rule="ancestor:2", redirect="1/2"),
    Model(rule="any-ancestor"),
    Model(rule="enhanced"),
    Model(rule="copy", redirect="1/3"),
    Model(rule=dan),
]


def fits_histories(model, like=None, runs=20_000):
    """Each labelled history has its own probability, which class frequencies cannot show."""
    added = 4 if model.start.size == 2 and not model.links_vary else 2 + (model.start.size < 4)
    weights = {model.start: 1}
    for _ in range(added):
        weights = histories.grow_once(weights, like or model)
    sampler = NodeByNode(model, (model.start.size + added,))
    grown = sampler.grow(runs, new_stream(1), keep_graphs=True)
    ends, flat = 2 * grown.edge_counts[:, 0].cumsum(), grown.edges.ravel().tolist()
    listed = Counter(tuple(flat[a:b]) for a, b in zip([0, *ends], ends, strict=False))
    seen = Counter()
    for edges, count in listed.items():
        seen[Shape.of(np.reshape(edges, (-1, 2))).edges] += count
    return fits(seen, {shape.edges: weight for shape, weight in weights.items() if weight})


@pytest.mark.parametrize("model", NAMED, ids=str)
def test_each_rule_fits_its_labelled_histories(model):
    assert fits_histories(model)


@settings(max_examples=settings().max_examples // 5)
@given(strategies.drawn_rule_models())
def test_a_random_rule_compiles_and_fits(model):
    assert not NodeByNode(model, (9,)).in_python
    assert fits_histories(model)


def test_another_rule_does_not_fit():
    assert not fits_histories(Model(redirect="1/2"), like=Model(redirect="5/9"), runs=100_000)


def test_large_networks_have_their_known_means():
    """These pass the size from which nodes are fetched early, and their lists move many times."""
    n = 20_000
    result = simulate(n, runs=100, model=NAMED[7], observables="degree-count:2", rng=1, workers=1)
    assert agrees(*result.estimate()[:2], n / 2)
    edges = 1.0
    for size in range(2, n):
        edges = edges * (1 + 2 / 3 / size) + 1
    result = simulate(n, runs=100, model=NAMED[12], observables="edges", rng=1, workers=1)
    assert agrees(*result.estimate()[:2], edges)


def test_more_room_changes_no_number(monkeypatch):
    model, with_room = Model(rule="copy", redirect="9/10"), Sampler._with_room
    roomy = grow(700, model=model, output="edges", rng=1)
    monkeypatch.setattr(Sampler, "_with_room", lambda *given: with_room(*given[:2], 1, given[3]))
    assert np.array_equal(grow(700, model=model, output="edges", rng=1), roomy)
    assert len(grow(300, model=Model(rule="copy"), output="edges")) == math.comb(300, 2)


def with_a_list(net):
    target = net.node()
    around = [node for node in net.neighbours(target)]  # noqa: C416
    return net.neighbour(target) if len(around) else target


def with_a_fraction(net):
    target = net.node()
    half = Fraction(1, 2)
    return net.neighbour(target) if net.coin(half.numerator, half.denominator) else target


def with_recursion(net, times=1):
    return with_recursion(net, times - 1) if times else net.node()


def test_a_rule_that_builds_a_list_compiles():
    model = Model(rule=with_a_list)
    assert not NodeByNode(model, (9,)).in_python
    assert fits_histories(model, like=Model())
    # At this size most nodes are leaves, for which `neighbour` takes a short cut.
    options = {"runs": 5000, "observables": "max-degree", "keep_values": True, "rng": 1}
    assert same_law(*(simulate(200, model=m, **options).values.ravel() for m in (model, Model())))


@pytest.mark.parametrize(
    ("rule", "offset", "redirect"), [(with_a_fraction, 2, "1/2"), (with_recursion, 1, 0)]
)
def test_a_rule_that_cannot_be_compiled_runs_in_python(rule, offset, redirect):
    model, line = Model(rule=rule), rule.__code__.co_firstlineno + offset
    with pytest.warns(Notice, match=f"line {line} of test_rules.py"):
        assert len(grow(50, model=model, output="edges")) == 49
    assert fits_histories(model, like=Model(redirect=redirect), runs=4000)


ODDS = (1,) * 100


def faulty(net):
    """The degree of its target, in a large start, picks the fault."""
    target = net.node()
    fault = net.degree(target) if net.size > 100 else 0
    while fault == 2:
        pass
    if fault == 3:
        return net.again()
    if fault == 4:
        return None
    if fault == 5:
        net.coin(fault, 1)
    if fault == 6:
        net.coin(1, ODDS[net.size])
    if fault == 7:
        net.distinct_neighbours(target, 8)
    if fault == 8:
        net.coin(1, 1 + 1 // (fault - 8))
    if fault == 9:
        net.degree(net.size)
    if fault == 11:
        while True:
            pass
    return target


@pytest.mark.parametrize(
    ("degree", "cause"),
    [
        (2, "never ends"),
        (3, "never ends"),
        (4, "no node"),
        (5, "not a probability"),
        (6, "IndexError"),
        (7, "distinct neighbours"),
        (8, "ZeroDivisionError"),
        (9, "node numbers"),
        (11, "never ends"),
    ],
)
def test_a_rule_that_fails_only_at_a_large_size_gets_one_line(degree, cause):
    model = Model(rule=faulty)
    vars(model)["start"] = Shape.of(nx.random_regular_graph(degree, 102, seed=1).edges)
    assert not NodeByNode(model, (103,)).in_python
    with pytest.raises(InputError, match=f"cannot follow the rule faulty: .*{cause}"):
        NodeByNode(model, (103,)).grow(1, new_stream(1), keep_graphs=False)


FROM_THE_CACHE = """
from irnet import Model, grow
from irnet.sim.samplers.node_by_node import _kernel
for model in Model(links=2), Model(links=3):
    print(grow(40, model=model, output="edges", rng=1).tolist())
    assert not _kernel(model.rule, model.links).dispatcher.stats.cache_misses
"""


def test_named_rules_are_compiled_once():
    expected = [grow(40, model=Model(links=m), output="edges", rng=1).tolist() for m in (2, 3)]
    printed = subprocess.check_output([sys.executable, "-c", FROM_THE_CACHE], text=True)
    assert printed.splitlines() == list(map(str, expected))
