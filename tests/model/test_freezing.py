"""A `Model` keeps all that its rule reads, and takes its traits from the moves that it makes."""

import importlib
import pickle
import sys
from fractions import Fraction
from functools import partial
from pathlib import PurePath

import pytest

from irnet import InputError, Model, fit, grow, law
from irnet.model import TwinGraph

STAR = TwinGraph([[1], [0]], [1, 3])

SETTINGS_MODULE = """
import dataclasses, enum, functools, threading, types
import numba

LOCK = threading.Lock()  # It cannot be pickled, and no rule reads it.
PERCENT = 0
TABLE = {"percent": 0}
NAMESPACE = types.SimpleNamespace(percent=0)

class Level(enum.Enum):
    LOW = 0

@dataclasses.dataclass
class Options:
    level: Level = Level.LOW
    percent = 0

    def get_percent(self):
        return PERCENT + self.level.value

OPTIONS = Options()

def get_percent():
    return PERCENT

@functools.cache
def get_cached_percent(depth=1):
    return get_cached_percent(depth - 1) if depth else PERCENT

get_jitted_percent = numba.njit(get_percent)
"""


@pytest.mark.parametrize(
    "expression",
    [
        "settings.PERCENT",
        "getattr(settings, 'PERCENT')",
        "(lambda module: module.PERCENT)(settings)",
        "settings.TABLE['percent']",
        "settings.NAMESPACE.percent",
        "settings.Options.percent",
        "settings.OPTIONS.get_percent()",
        "settings.get_percent()",
        "settings.get_cached_percent()",
        "settings.get_jitted_percent()",
        "0; import frozen_settings; percent = frozen_settings.PERCENT",
        "0; from frozen_settings import PERCENT as percent",
    ],
)
def test_model_freezes_value_from_imported_module(expression, tmp_path, monkeypatch):
    (tmp_path / "frozen_settings.py").write_text(SETTINGS_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("frozen_settings", None)
    settings = importlib.import_module("frozen_settings")
    scope = {"__name__": "generated", "settings": settings}
    exec(
        f"def rule(net):\n    percent = {expression}\n    target = net.node()\n"
        "    return net.neighbour(target) if net.coin(percent, 100) else target",
        scope,
    )
    before = Model(rule=scope["rule"])
    assert Model(rule=scope["rule"]) == before
    settings.PERCENT = settings.TABLE["percent"] = 50
    settings.NAMESPACE.percent = settings.Options.percent = 50
    after = Model(rule=scope["rule"])
    assert before != after
    assert pickle.loads(pickle.dumps(before)) == before
    assert before.host_law(STAR) == Model(redirect=0).host_law(STAR)
    assert after.host_law(STAR) == Model(redirect="1/2").host_law(STAR)
    assert settings.Options.percent == 50


def test_changed_module_constant_compiles_new_kernel(rule_cases, monkeypatch, recwarn):
    before = Model(rule=rule_cases.read_module_constant)
    monkeypatch.setattr(rule_cases.rule_helpers, "PERCENT", 50)
    after = Model(rule=rule_cases.read_module_constant)
    assert law(15, "nucleus", model=before).mean == 15 - Fraction(15, 2) - Fraction(1, 14)
    assert round(law(15, "nucleus", model=after).mean, 9) == Fraction("5.899586471")
    assert not recwarn


def test_partial_keeps_keyword_only_argument(rule_cases):
    model = Model(rule=partial(rule_cases.walk_keyword_only, steps=2))
    assert law(7, "nucleus", model=model).mean == Fraction(23731, 7776)


def walk_recursively(net, steps=0, **options):
    if options.get("twice"):
        return net.neighbour(net.neighbour(net.node()))
    return net.neighbour(net.neighbour(walk_recursively(net))) if steps else net.node()


@pytest.mark.parametrize("keywords", [{"steps": 2}, {"twice": True}])
def test_partial_applies_to_outer_call_only(keywords):
    model = Model(rule=partial(walk_recursively, **keywords))
    assert model.host_law(STAR) == Model(rule="walk:2").host_law(STAR)


def test_partial_with_unknown_keyword_raises(rule_cases):
    with pytest.raises(InputError, match="unexpected keyword argument 'step'"):
        Model(rule=partial(rule_cases.walk_keyword_only, step=2))


def test_parent_in_imported_helper_makes_rule_directed(rule_cases):
    model = Model(rule=rule_cases.call_parent_via_module)
    assert law(7, "nucleus", model=model).mean == Fraction(469, 192)


def test_redirects_in_imported_helper_is_fitted(rule_cases):
    edges = grow(60, model=Model(redirect="1/2"), output="edges", rng=1)
    result = fit(edges, model=Model(rule=rule_cases.call_redirects_via_module), order="rows")
    assert 0 < result.redirect == pytest.approx(fit(edges, order="rows").redirect, abs=1e-6)


def test_traits_follow_observed_moves_not_names():
    assert Model(rule=lambda net: getattr(net, "par" + "ent".lower())(net.node())).directed
    assert not Model(rule=lambda net: net.node() if PurePath("a").parent else None).directed
    assert Model(rule=lambda net: net.parent(net.node()) if net.size > 99 else net.node()).directed


def get_parent(graph, node):
    return graph.parent(node)


def call_parent_late(net):
    return get_parent(net, net.node()) if net.size > 60 else net.node()


def test_undeclared_move_raises_in_both_back_ends():
    model = Model(rule=call_parent_late)
    with pytest.raises(InputError, match=r"write the call as net\.parent"):
        grow(100, model=model)
    with pytest.raises(InputError, match=r"write the call as net\.parent"):
        model.host_law(TwinGraph([[1], [0]], [1, 70]))
