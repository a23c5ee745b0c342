"""A user's rule makes the same draws in compiled code as in Python, or is not compiled."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from irnet import InputError, Model, grow, law
from irnet.errors import Notice
from irnet.model import named_rules
from irnet.model.backends.values import FallbackError
from irnet.model.shapes import Shape
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers import NodeByNode
from irnet.sim.tails import population
from irnet.sim.tails.steering import unsteered
from tests.user_rules import dan

EXPRESSION_COUNT = 32

# The size selects an expression, and all the bits of its value set the number of further draws.
RULE_TEMPLATE = """
import math
TABLE = (3, -1, 4, 1, -5, 9, 2, 6, -5, 3)

def compute_digest(value):
    magnitude = abs(value)
    while 0 < magnitude < 2**52:
        magnitude *= 2
    return int(magnitude) % 61 + (value < 0) + 2 * (abs(value) > 1)

def evaluate_expression(net):
    target = net.node_by_degree()
    k, j, n = net.degree(target), net.degree(net.neighbour(target)), net.size
    case, digest = n % {count} if n > 100 else -1, 0
{branches}
    for _ in range(digest):
        target = net.neighbour(target)
    return target
"""

EDGE_CASES = [
    "k ** -1",
    "pow(4, k) > 1",
    "int(k * 1e17)",
    "k + 2**62 + 2**62",
    "-k // 7 + -k % 7 + k % -7",
    "-k // 2.5 + k % -0.3",
    "k / j",
    "k ** (j - 2)",
    "k**0.5 + k**2.0 + 2.0 ** -j",
    "(-k) ** 0.5",
    "round(k / 2) + round(-k / 2)",
    "(k > 1) + (j > 1) - (k == j)",
    "-(k > 1)",
    "k << j",
    "-k >> 3",
    "2**53 + k > 2.0**53",
    "(2**53 + k) / 3",
    "(2**53 + k if j else 0.5) % 2",
    "(k if j else 0.5) ** 5 % 7",
    "min(k, math.inf) + max(k, j, 2.5)",
    "math.exp(k)",
    "math.log(k) + math.log2(n) + math.log10(n) + math.tanh(1 / k) + math.sqrt(k)",
    "math.log(k - 1)",
    "math.floor(-k / 3) * math.ceil(-k / 3)",
    "1 // (j - 1)",
    "TABLE[-(k % 10) - 1] + sum(TABLE) + min(TABLE) + len(TABLE)",
    "TABLE[k]",
    "(k in (1, 2, 3)) + (j not in TABLE)",
    "(k and j) + (0 or k) + (not k)",
    "sum([net.degree(v) for v in net.neighbours(target)])",
    "max([1 / net.degree(v) for v in net.neighbours(target)])",
    "(target in net.neighbours(net.neighbour(target))) + (target is net.node())",
]


def combine(templates, *operands):
    return st.builds(str.format, st.sampled_from(templates), *operands)


@cache
def create_strategies(depth):
    """Return the strategies of integer expressions, and of expressions that may be floats."""
    if depth == 0:
        constants = st.integers(-9, 9) | st.sampled_from([1000, 2**31, 2**53 + 1, 2**62])
        integers = st.sampled_from("kjn") | constants.map("({})".format)
        return integers, integers | st.floats(-100, 100).map("({!r})".format)
    integers, numbers = create_strategies(depth - 1)
    arithmetic = [f"({{}} {symbol} {{}})" for symbol in ("+", "-", "*", "//", "%")]
    arithmetic += ["min({}, {})", "max({}, {})", "({} if k > j else {})", "({} or {})"]
    bitwise = [f"({{}} {symbol} {{}})" for symbol in ("<<", ">>", "&", "|", "^")]
    comparisons = [f"({{}} {symbol} {{}})" for symbol in ("<", "<=", "==", "!=", ">", ">=")]
    conversions = ["int({})", "round({})", "math.floor({})", "math.ceil({})", "(not {})"]
    functions = ["float({})", "abs({})", "(-{})", "math.tanh({})", "math.exp({} % 9)"]
    functions += [f"math.{name}(abs({{}}))" for name in ("sqrt", "log", "log2", "log10")]
    new_integers = st.one_of(
        combine([*arithmetic, *bitwise, "pow({}, abs({}) % 7)"], integers, integers),
        combine(comparisons, numbers, numbers),
        combine(conversions, numbers),
    )
    return new_integers, st.one_of(
        combine([*arithmetic, "({} / {})", "({} ** {})", "math.pow({}, {})"], numbers, numbers),
        combine(functions, numbers),
        new_integers,
    )


def create_rule(source, name):
    scope = {"__name__": "generated"}
    exec(source, scope)
    return scope[name]


@cache
def create_two_hub_tree(size):
    """Its degrees are 1, 2, 3, about 1,000 and about 2,000."""
    edges = [(0, 1), (1, 2), (2, 3), (2, 4), (4, 5)]
    return Shape.of(edges + [(int(node % 3 == 0), node) for node in range(6, size)])


def run_back_end(grow_networks, runs):
    """Return all that a back end gives, with its stream's final state, or the error's type."""
    stream = new_stream(1)
    try:
        return [array.tolist() for array in (*grow_networks(runs, stream, True), stream)]
    except InputError as error:
        return type(error.__cause__)


def compare_back_ends(model, size, runs=3):
    sampler = NodeByNode(model, (size,))
    assert not sampler.in_python
    compiled = run_back_end(sampler._grow_compiled, runs)
    assert compiled == run_back_end(sampler._grow_in_python, runs)
    return compiled


# Shrinking would compile hundreds of rules. A failure names its one expression instead.
@settings(max_examples=settings().max_examples // 10, phases=[Phase.explicit, Phase.generate])
@example(EDGE_CASES)
@given(
    st.lists(
        create_strategies(2)[1], min_size=EXPRESSION_COUNT, max_size=EXPRESSION_COUNT, unique=True
    )
)
def test_compiled_expressions_match_python_draw_for_draw(expressions):
    branches = "\n".join(
        f"    if case == {case}:\n        digest = compute_digest({expression})"
        for case, expression in enumerate(expressions)
    )
    source = RULE_TEMPLATE.format(count=EXPRESSION_COUNT, branches=branches)
    model, compared_count = Model(rule=create_rule(source, "evaluate_expression")), 0
    for case, expression in enumerate(expressions):
        size = 100 * EXPRESSION_COUNT + case
        vars(model)["start"] = create_two_hub_tree(size)
        try:
            with suppress(FallbackError):
                compare_back_ends(model, size + 1, runs=6)
                compared_count += 1
        except AssertionError as error:
            error.add_note(expression)
            raise
    assert compared_count >= EXPRESSION_COUNT // 4


WEIGHTS = np.arange(1, 1001)


def count_neighbours(net, node, *, degree=1):
    count = 0
    for neighbour in net.neighbours(node):
        count += 1 if net.degree(neighbour) == degree else 0
    return count


def use_every_move(net, *, offset=2):
    """It also uses a helper with keywords, None, `enumerate`, unpacking and a NumPy array."""
    target, host = net.node(), None
    for index, node in enumerate(net.neighbours(target)):
        if index < 3 and net.coin(1, index + 1) and net.degree(target) < 4:
            host = node
    if host is None:
        first, second = net.distinct_neighbours(target, 2)
        host = first if net.coin(1, 2) else second
    if net.coin(count_neighbours(net, target, degree=2), WEIGHTS[net.size] + offset):
        return net.again()
    return host if net.redirects() else net.node_by_degree()


@pytest.mark.parametrize(
    "options",
    [
        {"rule": dan},
        {"rule": partial(use_every_move, offset=3), "redirect": "2/3", "links": 2},
        {"rule": named_rules.copy, "redirect": "1/3"},
        {"rule": "any-ancestor"},
    ],
    ids=["dan", "every move", "yields", "directed"],
)
def test_back_ends_grow_the_same_networks(options):
    assert isinstance(compare_back_ends(Model(**options), 300), list)


def test_tail_back_ends_give_the_same_estimate(monkeypatch):
    model, steering = Model(rule=dan), unsteered(2, 30, 4)
    compiled = population.grow_population(model, steering, 20, new_stream(1), 3)
    monkeypatch.setattr(population, "get_fallback_reason", lambda _: "forced")
    python = population.grow_population(model, steering, 20, new_stream(1), 3)
    assert -math.inf < compiled.log_probability == pytest.approx(python.log_probability, rel=1e-12)


@pytest.mark.parametrize(
    "statement",
    [
        "len(net.neighbours(target) + net.neighbours(target))",
        "sum([1 / net.size, 0.1])",
        "math.gamma(net.size)",
        "net.size is net.degree(target)",
        "net.size > 100 and net.neighbours(target).size",
        "net.size > 100 and net.coin(net.size / 2, net.size)",
        "(ARRAY[0] > 0) + (ARRAY[1] > 0)",
        "SMALL_ARRAY[0] * 100",
        "if net.size < 100: bound = 1\n    bound += 1",
        "try: net.size // 0\n    except Exception: pass",
    ],
)
def test_unlisted_operation_sends_rule_to_python(statement):
    source = f"""import math, numpy
ARRAY, SMALL_ARRAY = numpy.ones(2), numpy.ones(2, numpy.int8)
def rule(net):
    target = net.node()
    {statement}
    return target"""
    with pytest.warns(Notice, match=r"runs in Python.* line [56] of <string> is not compiled"):
        assert len(grow(20, model=Model(rule=create_rule(source, "rule")), output="edges")) == 19


def test_law_with_negative_power_is_exact(rule_cases, recwarn):
    mean = law(15, "nucleus", model=Model(rule=rule_cases.use_negative_power)).mean
    assert round(mean, 9) == Fraction("6.535655461")
    assert not recwarn


@pytest.mark.parametrize("name", ["use_builtin_pow", "concatenate_neighbours"])
def test_fallback_grows_the_network_of_the_equivalent_rule(rule_cases, name):
    """Both rules are isotropic redirection. The first overflows only once a degree reaches 32."""
    isotropic = NodeByNode(Model(rule="walk:1"), (5000,))
    sampler = NodeByNode(Model(rule=getattr(rule_cases, name)), (5000,))
    assert sampler.in_python == (name == "concatenate_neighbours")
    with pytest.warns(Notice, match="runs in Python"):
        grow(5000, model=sampler.model, output="edges", rng=1)
        edges = sampler.grow(1, new_stream(1), keep_graphs=True).edges
    assert np.array_equal(edges, isotropic.grow(1, new_stream(1), keep_graphs=True).edges)
    assert np.bincount(edges.ravel()).max() > 1000
