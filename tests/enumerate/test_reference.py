"""Values found elsewhere; reference.json gives their sources."""

import json
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest

import irnet
from irnet import Model
from irnet.families import parse_family

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


def entries(name):
    return [(int(size), value) for size, value in REFERENCE[name].items()]


@pytest.mark.parametrize(("name", "links"), [("tree_classes", 1), ("two_link_rule_a_classes", 2)])
def test_class_weights(name, links):
    for size, listed in entries(name):
        classes = irnet.ensemble(size, model=Model(links=links))
        assert len(classes) == len(listed)
        for each in listed:
            assert classes.weight(nx.Graph(each["edges"])) == Fraction(each["p"])


@pytest.mark.parametrize(
    ("size", "mean"), entries("mean_nucleus") + entries("mean_nucleus_published_by_uzay")
)
def test_mean_nucleus(size, mean):
    assert irnet.law(size, "nucleus").mean == Fraction(mean)


@pytest.mark.parametrize(
    ("name", "observable"), [("nucleus_law", "nucleus"), ("max_degree_law", "max-degree")]
)
def test_laws(name, observable):
    for size, law in entries(name):
        assert irnet.law(size, observable).record()["distribution"] == law


def test_redirect_one_half():
    model = Model(redirect="1/2")
    for size, values in entries("redirect_one_half"):
        classes = irnet.ensemble(size, model=model)
        assert classes.weight(nx.star_graph(size - 1)) == Fraction(values["star"])
        assert classes.weight(nx.path_graph(size)) == Fraction(values["path"])
        assert irnet.law(size, "degree-count:1", model=model).mean == Fraction(
            values["mean_leaves"]
        )


@pytest.mark.parametrize(
    ("rule", "counts"), [("a", [1, 1, 3, 10, 45, 276, 2109]), ("b", [1, 1, 3, 11, 61, 499])]
)
def test_two_links(rule, counts):
    model = Model(links=2, rule=rule)
    assert [len(each) for each in irnet.ensembles(len(counts) + 2, model=model)] == counts
    for size, mean in REFERENCE["mean_nucleus_two_links"][rule].items():
        assert irnet.law(size, "nucleus", model=model).mean == Fraction(mean)


@pytest.mark.parametrize(
    ("family", "links"), [("one-defect", 1), ("book-defect-b", 2), ("book-defect-c", 2)]
)
def test_families(family, links):
    for size, p in entries(family.replace("-", "_")):
        found = irnet.probability(parse_family(family).shape(size), model=Model(links=links))
        assert found.probability == Fraction(p)


def test_two_hubs():
    for leaves, p in REFERENCE["two_hub"].items():
        m, n = map(int, leaves.split(","))
        graph = nx.Graph([("a", "b"), *((hub, leaf) for leaf, hub in enumerate("a" * m + "b" * n))])
        assert irnet.probability(graph).probability == Fraction(p)


def test_preferential_attachment():
    model = Model(rule="preferential")
    leaves = irnet.law(10, "leaves", model=model)
    assert (leaves.mean, leaves.variance) == (Fraction(51297, 8192), Fraction(68365119, 67108864))
    # A leaf is joined with probability 1/(2(n - 1)), and the newcomer is a leaf.
    mean = leaves.mean
    for n in range(10, 17):
        mean += 1 - mean / (2 * (n - 1))
    assert irnet.law(17, "leaves", model=model).mean == mean


@pytest.mark.parametrize(("rule", "p"), [("preferential", "1/720"), ("walk:2", "9/2240")])
def test_the_path_of_eight_nodes(rule, p):
    model, path = Model(rule=rule), nx.path_graph(8)
    assert irnet.probability(path, model=model).probability == Fraction(p)
    assert irnet.ensemble(8, model=model).weight(path) == Fraction(p)


def test_copying_adds_links_at_the_known_rate():
    r, mean = Fraction(1, 3), Fraction(1)
    for n in range(2, 7):
        mean = mean * (1 + 2 * r / n) + 1
    assert irnet.law(7, "edges", model=Model(rule="copy", redirect=r)).mean == mean


def test_a_symbolic_r_reaches_the_published_mean():
    size, mean = entries("mean_nucleus_published_by_uzay")[0]
    assert irnet.law(size, "nucleus", model=Model(redirect="r")).mean.subs("r", 1) == Fraction(mean)
