"""Hypothesis strategies for models and graphs."""

from fractions import Fraction

import networkx as nx
from hypothesis import strategies as st

from irnet import Model
from irnet.model.shapes import Shape
from tests import user_rules

NAMED_KINDS = ("b", "walk", "preferential", "ancestor", "any-ancestor", "enhanced", "copy")

redirects = st.sampled_from([0, 1]) | st.fractions(0, 1, max_denominator=20)


@st.composite
def trees(draw, least=2, most=12):
    size = draw(st.integers(least, most))
    return Shape.of((draw(st.integers(0, node - 1)), node) for node in range(1, size))


@st.composite
def models(draw):
    """Each model of the paper, from the default start or from another."""
    kind = draw(st.sampled_from(["isotropic", "directed", "a", "b"]))
    if kind == "directed":
        return Model(redirect=draw(redirects), directed=True, start=draw(st.none() | trees(most=4)))
    if kind == "isotropic":
        others = st.sampled_from([nx.cycle_graph(3), nx.cycle_graph(4), nx.Graph([(0, 1), (2, 3)])])
        return Model(redirect=draw(redirects), start=draw(st.none() | trees(most=4) | others))
    links = draw(st.integers(2, 3))
    others = st.sampled_from([nx.complete_bipartite_graph(links, links), nx.wheel_graph(5)])
    return Model(links=links, rule=kind, start=draw(st.none() | others))


@st.composite
def named_models(draw):
    """The rules beyond the paper's own."""
    kind = draw(st.sampled_from(NAMED_KINDS))
    directed = kind in ("ancestor", "any-ancestor", "enhanced")
    links = 2 if kind == "b" else draw(st.integers(1, 2 if kind in ("walk", "preferential") else 1))
    options = {"rule": kind, "links": links}
    if kind in ("walk", "ancestor"):
        options["rule"] = f"{kind}:{draw(st.integers(1, 3))}"
    if kind == "preferential":
        shifts = st.just(0) | st.fractions(Fraction(1, 4) - links, 3, max_denominator=4)
        options["rule"] = f"{kind}:{draw(shifts)}"
    if kind in ("b", "walk", "ancestor", "copy"):
        options["redirect"] = draw(redirects)
    others = st.sampled_from([nx.cycle_graph(3), nx.cycle_graph(4)])
    starts = trees(most=4) if directed else others if links > 1 else trees(most=4) | others
    return Model(**options, start=draw(st.none() | starts))


@st.composite
def drawn_rule_models(draw, several_hosts=None):
    """A small random program of moves, as a user's rule."""
    yields = draw(st.booleans()) if several_hosts is None else several_hosts
    directed = not yields and draw(st.booleans())
    actions = ["neighbour", "node", "node_by_degree", "target", "stop", "again"]
    actions += ["yield"] * 2 * yields + ["parent"] * 2 * directed
    step = st.tuples(st.sampled_from(list(user_rules.CONDITIONS)), st.sampled_from(actions))
    steps = draw(st.lists(step, min_size=1, max_size=4))
    uses_redirect = any(condition == "redirects" for condition, _ in steps)
    return Model(
        rule=user_rules.program(tuple(steps)),
        redirect=draw(redirects) if uses_redirect else None,
        start=draw(st.none() | trees(most=4)),
    )


def any_models():
    return models() | named_models() | drawn_rule_models()


@st.composite
def models_and_sizes(draw, kinds=None):
    """A model, and a size at which its labelled histories can still be listed."""
    model = draw(models() if kinds is None else kinds)
    most = 3 if model.links_vary else 4 if model.links == 1 else 2
    return model, model.start.size + draw(st.integers(0, most))


@st.composite
def relabelled(draw, shape, rooted=False):
    fixed = [0] if rooted else []
    number = fixed + draw(st.permutations(range(len(fixed), shape.size)))
    return Shape.of(((number[u], number[v]) for u, v in shape.edges), shape.size)
