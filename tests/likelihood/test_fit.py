"""Fits, against sums over histories in exact fractions."""

import json
import math
from collections import defaultdict
from fractions import Fraction
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import irnet
from irnet import Model
from irnet.model import TwinGraph
from irnet.plot.fits import fit as draw_fit

TREE = nx.Graph([(1, 0), (2, 0), (3, 1), (4, 0), (5, 3), (6, 1)])


def history_weight(graph, order, model):
    """Return ∏ p for nodes that arrive in this order, by the model's exact reader."""
    weight = Fraction(1)
    for size in range(model.start.size, len(order)):
        place = {node: index for index, node in enumerate(order[:size])}
        rows = [[place[u] for u in graph[node] if u in place] for node in order[: size + 1]]
        weight *= model.attachment(TwinGraph(rows[:-1], [1] * size))(rows[-1])
    return weight


def orders_of(tree):
    for order in permutations(tree):
        if all(not set(tree[node]).isdisjoint(order[:i]) for i, node in enumerate(order) if i):
            yield order


def with_two_friends(net):
    target = net.node()
    yield target
    if net.degree(target) > 1 and net.redirects():
        for friend in net.distinct_neighbours(target, 2):
            yield friend if net.degree(friend) < 6 else net.again()


def write(path, rows, header="child,parent"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"redirect": "9/10"},
        {"redirect": "1/3", "directed": True},
        {"rule": "preferential:1"},
        {"redirect": "2/3", "rule": "ancestor:2"},
    ],
)
def test_the_first_node_and_the_likelihood_are_those_of_a_sum_over_histories(options):
    model, weights = Model(**options), defaultdict(int)
    for order in orders_of(TREE):
        weights[order[0]] += history_weight(TREE, order, model)
    total = sum(weights.values())
    found = irnet.fit(TREE, model=model, effort=2, rng=1, workers=1)
    assert found.interval is None
    assert abs(found.log_likelihood - math.log(total / 2)) < 4 * found.stderr + 1e-9  # |Aut| = 2
    assert [each.probability for each in found.first] == pytest.approx(
        [weights[each.node] / total for each in found.first], abs=0.015 if found.stderr else 1e-9
    )
    rooted = irnet.fit(TREE, model=model, root=2, rng=1, workers=1)
    assert abs(rooted.log_likelihood - math.log(weights[2])) < 4 * rooted.stderr + 1e-9
    assert rooted.first == [(2, 1.0, None)]


def test_the_peak_and_the_interval_are_those_of_the_exact_polynomial():
    tree = irnet.grow(22, model=Model(redirect=0.6), rng=4)
    polynomial = irnet.probability(tree, model=Model(redirect="r")).probability.as_poly()
    grid = np.linspace(0, 1, 501)
    exact = np.log([float(polynomial.eval(Fraction(r))) for r in grid])
    inside = grid[exact > exact.max() - 1.9207]
    found = irnet.fit(tree, rng=1, workers=1)
    assert abs(found.redirect - grid[exact.argmax()]) < 0.002 + 4 * found.redirect_stderr < 0.03
    assert found.interval == pytest.approx(inside[[0, -1]], abs=0.01)
    assert abs(found.log_likelihood - exact.max()) < 4 * found.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"redirect": "1/2"},
        {"redirect": "1/2", "directed": True},
        {"redirect": "2/3", "rule": "ancestor:2"},
        {"redirect": "1/3", "rule": "copy"},
        {"redirect": "1/2", "rule": with_two_friends},
        {"links": 2},
        {"links": 3},
        {"links": 3, "rule": "b", "redirect": "3/4"},
        {"links": 2, "rule": "preferential:-1/2"},
        {"links": 2, "start": nx.wheel_graph(5)},
        {"redirect": "1/2", "start": nx.cycle_graph(4)},
        {"redirect": "1/2", "start": nx.path_graph(3), "directed": True},
    ],
)
def test_a_known_order_has_the_exact_product_of_its_steps(options):
    model = Model(**options)
    edges = irnet.grow(14, model=model, output="edges", rng=3)
    exact = math.log(history_weight(nx.Graph(edges.tolist()), range(14), model))
    for order in ("rows", "names"):
        found = irnet.fit(edges, model=model, order=order)
        assert (found.log_likelihood, found.stderr) == (pytest.approx(exact, abs=1e-9), 0)


def test_a_known_order_gives_the_root_of_the_score():
    # The steps have n p = 1, 1 + r and 1 - 2r/3, whose product peaks at r = 1/4.
    found = irnet.fit([(1, 0), (2, 0), (3, 0), (4, 1)], order="rows")
    assert found.redirect == pytest.approx(1 / 4, abs=1e-9)
    assert [each[:2] for each in found.first] == [(0, 0.5), (1, 0.5)]


def test_tied_times_are_averaged_over_whatever_the_order_of_the_rows(tmp_path):
    times = {0: 1, 1: 1, 2: 1, 3: 2, 4: 2, 5: 2, 6: 2}
    model = Model(redirect="4/5")
    allowed = (order for order in orders_of(TREE) if sorted(order, key=times.get) == list(order))
    exact = math.log(np.mean([float(history_weight(TREE, order, model)) for order in allowed]))
    rows = [(max(edge), min(edge), f"2024-01-0{times[max(edge)]}") for edge in TREE.edges]
    for listed in (rows, rows[::-1]):
        path = write(tmp_path / "tied.csv", listed, "child,parent,day")
        found = irnet.fit(path, model=model, order="day", rng=1, workers=1)
        assert abs(found.log_likelihood - exact) < 4 * found.stderr < 0.02
        assert {each.node for each in found.first} == {"0", "1", "2"}


def test_with_several_links_a_tie_puts_hosts_first(tmp_path):
    edges = [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (4, 3), (4, 0)]
    rows = [(*edge, int(edge[0] > 2)) for edge in edges]
    path = write(tmp_path / "tied.csv", rows[::-1], "source,target,time")
    with pytest.warns(irnet.Notice, match="nodes that tie"):
        found = irnet.fit(path, model=Model(links=2), order="time")
    exact = history_weight(nx.Graph(edges), range(5), Model(links=2))
    assert found.log_likelihood == pytest.approx(math.log(exact))


def test_many_trees_share_one_r(tmp_path, command):
    model = Model(redirect=0.6)
    trees = [irnet.grow(10 + k, model=model, output="edges", rng=k) for k in range(30)]
    rows = [(f"t{k}", *edge) for k, edges in enumerate(trees) for edge in edges.tolist()]
    path = write(tmp_path / "forum.csv", rows, "thread,child,parent")
    found = json.loads(
        command("fit", path, "--by", "thread", "--order", "rows", "--format=json").out
    )
    parts = [irnet.fit(edges, redirect=found["redirect"], order="rows") for edges in trees]
    assert found["log_likelihood"] == pytest.approx(sum(each.log_likelihood for each in parts))
    assert found["first"][0] == {"node": "0", "probability": 0.5, "tree": "t0"}
    joint = irnet.fit(trees[:4], rng=1, workers=1)
    exact = [irnet.probability(edges, model=joint.model).probability for edges in trees[:4]]
    assert abs(joint.log_likelihood - math.log(math.prod(exact))) < 4 * joint.stderr < 0.05


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({"redirect": 0.8}, ("a", False, 1)),
        ({"redirect": 0.8, "directed": True}, ("a", True, 1)),
        ({"rule": "preferential"}, ("preferential", False, 0)),
        ({"redirect": 0}, ("a", False, 0)),
    ],
)
def test_a_comparison_mostly_picks_the_true_rule_and_accepts_it(options, best, monkeypatch):
    monkeypatch.setattr("irnet.fitting.checks.WORK", 0)
    picked = accepted = 0
    for seed in range(4):
        # A few hundred nodes often leave isotropic and directed redirection level.
        edges = irnet.grow(1500, model=Model(**options), output="edges", rng=seed)
        found = irnet.fit(edges, order="rows", compare=True, rng=1, workers=1)
        first, _, _, _ = json.loads(found.render("json"))["models"]
        picked += (first["rule"], first["directed"], first["parameters"]) == best
        accepted += found.rejected is False
    assert min(picked, accepted) >= 3


def test_the_best_of_bad_models_is_called_bad():
    found = irnet.fit(nx.balanced_tree(2, 6), compare=True, rng=1, workers=1)
    assert found.rejected
    assert "fits badly" in found.render()


@pytest.mark.parametrize(
    ("rows", "arguments", "cause"),
    [
        (["ab", "bc", "ca"], [], "has cycles, and this model grows trees"),
        (["ab", "bc", "ca"], ["--links", "2"], "needs a fit with --order"),
        (["ab", "cd"], [], "no node is in both"),
        (["ba", "dc", "cb"], ["--order", "rows"], "line 3: impossible order"),
        (["ca", "bc"], ["--order", "names"], "line 3: impossible order"),
        (["ba", "cb"], ["--order", "rows", "--root", "c"], "line 2: impossible order"),
        (["ba", "ca", "cb", "da"], ["--order", "rows", "--links", "2"], "line 5: impossible"),
        (["ba", "ca"], ["--root", "z"], "the root 'z' is not a node"),
        (["ba", "cb", "dc"], ["--directed", "--redirect", "1"], "the likelihood is 0"),
        (["ba", "ca"], ["--effort", "0"], "--effort must lie"),
    ],
)
def test_refusals_take_one_line(rows, arguments, cause, tmp_path, command):
    assert command("fit", write(tmp_path / "edges.csv", rows), *arguments).is_refusal(cause)


def test_a_directed_graph_gives_its_root_whichever_way_the_edges_run():
    tree = nx.DiGraph([("b", "a"), ("c", "a"), ("d", "b")])
    for graph in (tree, tree.reverse()):
        assert irnet.fit(graph, model=Model(directed=True)).first == [("a", 1.0, None)]


def test_the_figure_shows_the_curve_and_the_chances():
    found = irnet.fit(TREE, model=Model(directed=True))
    curve, tree = draw_fit(found).figure.axes[:2]
    assert curve.lines[0].get_ydata().max() == pytest.approx(0, abs=0.01)
    shades = tree.collections[1].get_array()
    assert list(shades) == pytest.approx(sorted(each.probability for each in found.first))


def test_fit_splits_a_forest_into_its_trees():
    trees = [[(1, 0), (2, 0), (3, 0), (4, 1)], [(6, 5), (7, 6), (8, 6)]]
    forest, listed = (irnet.fit(data, order="rows") for data in (trees[0] + trees[1], trees))
    assert (forest.titles, forest.log_likelihood) == ([0, 5], listed.log_likelihood)


def test_fit_leaves_out_a_root_with_no_replies(tmp_path):
    path = write(tmp_path / "posts.csv", [("a", ""), "ba", ("z", ""), "cb"])
    with pytest.warns(irnet.Notice, match=r"no edge \(1\)"):
        assert irnet.fit(path, order="rows").data.size == 3


def test_fit_names_the_option_for_a_forest_of_stars(tmp_path, command):
    path = write(tmp_path / "stars.csv", ["ba", "ca", "ed", "fd"])
    assert command("fit", path).is_refusal("give --by the column of parents")
    assert irnet.fit(path, by="parent", order="rows").titles == ["a", "d"]


def test_fit_reports_invalid_groups_together_and_can_skip_them(tmp_path, command):
    valid = ["gba", "gca", "gda", "geb"]
    cyclic = [group + edge for group in "xyz" for edge in ("ba", "cb", "ac")]
    path = write(tmp_path / "forum.csv", [*valid, "pba", "pdc", *cyclic], "thread,child,parent")
    arguments = ["fit", path, "--by", "thread", "--order", "rows"]
    outcome = command(*arguments)
    for part in "4 of 5", "line 7) is apart", "line 10) closes", "1 more", "--skip-invalid":
        assert outcome.is_refusal(part)
    result = json.loads(command(*arguments, "--skip-invalid", "--format=json").out)
    assert (result["networks"], result["skipped"]) == (1, list("pxyz"))
    assert result["redirect"] == pytest.approx(1 / 4, abs=1e-9)


def test_fit_names_the_option_for_ambiguous_dates(tmp_path, command):
    dates = ["01/01/2024", "02/01/2024", "03/01/2024", "01/02/2024"]
    rows = [(*edge, date) for edge, date in zip(["ba", "ca", "da", "eb"], dates, strict=True)]
    arguments = ["fit", write(tmp_path / "dated.csv", rows, "child,parent,day"), "--order", "day"]
    assert command(*arguments).is_refusal("--date-order dmy or --date-order mdy")
    result = json.loads(command(*arguments, "--date-order", "dmy", "--format=json").out)
    assert result["redirect"] == pytest.approx(1 / 4, abs=1e-9)
