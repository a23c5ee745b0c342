import pickle
import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from irnet import InputError, Model, TooLargeError
from irnet.model import TwinGraph, sampling
from irnet.model.backends import watchdog
from irnet.model.sampling import GrowingNetwork
from irnet.model.shapes import Shape
from tests import histories
from tests.strategies import any_models
from tests.user_rules import dan

STEPS = 1


def twin_graph(shape, model):
    groups, neighbours = shape.twins(rooted=model.directed)
    label = {node: number for number, group in enumerate(groups) for node in group}
    return TwinGraph(neighbours, list(map(len, groups))), label


@st.composite
def grown(draw):
    model = draw(any_models() | st.just(Model(rule=dan)))
    shape = model.start
    for _ in range(draw(st.integers(0, 5))):
        options = sorted(map(sorted, histories.host_law(shape, model)))
        shape = shape.joined_to(draw(st.sampled_from(options)))
    return model, shape


@given(grown())
@settings(max_examples=8 * settings().max_examples)
def test_the_replay_gives_the_law_that_is_acted_out(case):
    model, shape = case
    graph, label = twin_graph(shape, model)
    attachment, by_group = model.attachment(graph), defaultdict(Fraction)
    for hosts, p in histories.host_law(shape, model).items():
        groups = tuple(sorted(map(label.get, hosts)))
        assert attachment(groups) == p
        by_group[groups] += p
    assert model.host_law(graph) == by_group


@given(grown())
def test_the_python_sampler_draws_from_that_law(case):
    model, shape = case
    law, stream, draws = histories.host_law(shape, model), random.Random(0), 400
    seen = Counter(
        frozenset(GrowingNetwork(shape, model.redirect, stream).add_node(model.rule, model.links))
        for _ in range(draws)
    )
    assert set(seen) <= set(law)
    cells = [[0, 0]]
    for hosts in sorted(law, key=sorted):
        cells += [[0, 0]] * (cells[-1][1] >= 20)
        cells[-1] = [cells[-1][0] + seen[hosts], cells[-1][1] + float(law[hosts]) * draws]
    if len(cells) > 1:
        last = cells.pop()
        cells[-1] = np.add(cells[-1], last)
    assert len(cells) == 1 or chisquare(*np.transpose(cells)).pvalue > 1e-7


@given(any_models())
def test_a_model_comes_back_from_its_record_and_from_a_pickle(model):
    assert pickle.loads(pickle.dumps(model)) == model
    if model.rule.kind == "user":
        with pytest.raises(InputError, match="only a name"):
            Model(**model.to_dict())
    else:
        assert Model(**model.to_dict()) == model


def test_no_name_loads_code(tmp_path):
    file = tmp_path / "rule.py"
    file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="only a name"):
        Model(rule=f"{file}:rule")
    assert not (tmp_path / "ran").exists()


def walk_by_global(net):
    return helper(net, net.node())


def helper(net, node):
    for _ in range(STEPS):
        node = net.neighbour(node)
    return node


def walk_by_keyword(net, steps=1):
    node = net.node()
    for _ in range(steps):
        node = net.neighbour(node)
    return node


def test_a_model_keeps_its_rule_as_it_stood(monkeypatch):
    path = TwinGraph([[1], [0]], [1, 2])
    one = Model(rule=walk_by_global)
    assert Model(rule=walk_by_global) == one
    monkeypatch.setitem(globals(), "STEPS", 2)
    two = Model(rule=walk_by_global)
    assert one != two
    assert one.host_law(path) == Model().host_law(path)
    assert two.host_law(path) == Model(rule="walk:2").host_law(path) != one.host_law(path)
    assert Model(rule=partial(walk_by_keyword, steps=2)).host_law(path) == two.host_law(path)


def spins(net):
    while True:
        pass


def walks_forever(net):
    node = net.node()
    while True:
        node = net.neighbour(node)


def yields_nothing(net):
    yield from ()


def forgets_to_yield_again(net):
    yield net.node()
    net.again()


def remembers(net, calls=[]):  # noqa: B006
    calls.append(1)
    return net.node() if len(calls) % 7 else net.neighbour(net.node())


generator = np.random.default_rng(1)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda net: None, "gives no node, but None"),
        (lambda net: [net.node(), net.node()], "yield each"),
        (yields_nothing, "yields no node"),
        (forgets_to_yield_again, "must yield net.again"),
        (lambda net: 0, "uses node numbers"),
        (lambda net: net.neighbour(0), "uses node numbers"),
        (lambda net: min(net.node(), net.node()), r"uses node numbers.*line \d+ of test_rules"),
        (lambda net: net.again() if net.node() == 0 else net.node(), "uses node numbers"),
        (lambda net: net.neighbours(net.node())[0], "order of net.neighbours"),
        (lambda net: random.choice(net.neighbours(net.node())), "randomness"),
        (lambda net: net.node() if generator.uniform() > 1e-9 else net.again(), "randomness"),
        (remembers, "a memory of its own"),
        (spins, "never ends"),
        (walks_forever, "never ends"),
        (lambda net: net.again(), "never ends"),
        (lambda net: net.coin(0.5, 1), "whole numbers"),
        (lambda net: net.coin(3, 2), "not a probability"),
        (lambda net: net.neighbor(net.node()), "no attribute 'neighbor'"),
        (lambda: None, "takes 0 positional"),
        (5, "a name or a plain function"),
    ],
)
def test_a_faulty_rule_gets_one_line(rule, cause, monkeypatch):
    monkeypatch.setattr(watchdog, "DRAW_TIMEOUT", 0.3)
    monkeypatch.setattr(sampling, "MOST_MOVES", 10**4)
    with pytest.raises(InputError, match=cause) as refusal:
        Model(rule=rule)
    assert "\n" not in str(refusal.value)


def loops(net):
    while True:
        if net.coin(1, 2):
            return net.node()


def calls_itself(net):
    return net.node() if net.coin(1, 2) else calls_itself(net)


@pytest.mark.parametrize("rule", [loops, calls_itself])
def test_a_loop_with_no_bound_has_no_exact_reading(rule):
    model = Model(rule=rule)
    with pytest.raises(TooLargeError, match=r"net\.again"):
        model.host_law(TwinGraph([[1], [0]], [1, 1]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rule": "preferential", "redirect": 1}, "does not use redirect="),
        ({"rule": dan, "redirect": "1/2"}, "does not use redirect="),
        ({"rule": "walk:2", "directed": True}, "does not use directed="),
        ({"rule": "copy", "links": 2}, "does not use links="),
        ({"rule": "enhanced", "links": 2}, "does not combine"),
        ({"links": 2, "redirect": "1/2"}, r"rule \(b\) does"),
        ({"rule": "preferential:-1"}, "above -1"),
        ({"rule": "walk"}, "walk:2"),
        ({"rule": "copy:2"}, "did you mean 'copy'"),
        ({"root": 5}, "is not directed"),
        ({"root": 5, "directed": True}, "no such start"),
        ({"root": 1, "start": nx.path_graph(3)}, "is not directed"),
        ({"directed": "no"}, "True or False"),
    ],
)
def test_an_option_is_used_or_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Model(**options)


def test_a_start_keeps_its_names():
    assert Model(start=[("1", "0"), ("2", "0")]).start == Shape.of([(0, 1), (0, 2)])
    model = Model(rule="enhanced", start=[("a", "b"), ("b", "c")], root="c")
    assert (model.start_names, model.start) == (("c", "a", "b"), Shape.of([(0, 2), (1, 2)]))


@given(st.fractions(0, 1, max_denominator=10**6))
def test_a_float_means_the_simplest_fraction_that_rounds_to_it(r):
    assert Model(redirect=float(r)).redirect == r


@given(st.floats(1e-9, 1))
def test_that_fraction_rounds_back(value):
    assert float(Model(redirect=value).redirect) == value


def test_a_short_float_does_too():
    assert Model(redirect=np.float32(1 / 3)).redirect == Fraction(1, 3)
