"""Small files of the kinds that people in this field have, each with its right result."""

import json
from pathlib import Path

import pytest

import irnet
from irnet.io.reading import read_matrix, read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

SAMPLES = Path(__file__).parent / "samples"


def spelled(network):
    """Return the edges as text such as ``a~b`` or ``a~b:0.5``, each with its names in order."""
    weights = [None] * len(network.edges) if network.weights is None else network.weights
    return {
        "~".join(sorted(network.names[node] for node in edge)) + (f":{weight:g}" if weight else "")
        for edge, weight in zip(network.edges, weights, strict=True)
    }


@pytest.mark.parametrize(
    ("name", "size", "edges"),
    [
        ("semicolon.txt", 4, "0~1 0~2 1~2 2~3"),
        ("remark.net", 4, "1~2 1~3 1~4"),
        (
            "konect-bip.txt",
            7,
            "left-1~right-1 left-1~right-2 left-2~right-2 left-2~right-3 left-3~right-3 "
            "left-3~right-4",
        ),
        ("biogrid.tab3.txt", 4, "11~12 12~13 11~13 13~14"),
        ("corr.csv", 4, "g1~g2:0.8 g1~g3:0.1 g1~g4:0.3 g2~g3:0.2 g2~g4:0.4 g3~g4:0.9"),
        ("id-attribute.graphml", 3, "a~b b~c"),
        ("mixed.graphml", 3, "a~b a~c"),
        ("yed.graphml", 2, "Ada~Ben"),
        ("binary.sif", 4, "gA~gB gB~gC gA~gC gC~gD"),
        ("rtable.tsv", 5, "otuA~ph1:0.85 otuB~ph2:0.81 otuB~ph3:0.83"),
        ("weight-first.csv", 4, "1~2:0.5 2~3:0.25 1~3:1.5 3~4:2"),
        ("fromR.csv", 4, "Ada~Ben Ada~Cai Ben~Cai Cai~Dov"),
        ("relations.net", 3, "a~b b~c"),
        ("letters.net", 4, "p~q q~r r~s"),
        ("small-weight.gml", 3, "0~1:1e-05 1~2:1e-05"),
        ("vector.graphml", 2, "a~b"),
        ("small.gexf", 2, "a~b"),
    ],
)
def test_the_graph_is_the_one_meant(name, size, edges):
    network = read_network(SAMPLES / name)
    assert (network.size, spelled(network)) == (size, set(edges.split()))


def test_direction_on_each_edge_gives_a_root():
    graph = irnet.read_graph(SAMPLES / "mixed.graphml", directed=True)
    assert list(graph.edges) == [("b", "a"), ("c", "a")]
    assert irnet.Model(directed=True, start=graph).start_names[0] == "a"


@pytest.mark.parametrize("options", [[], ["--header"]])
def test_expression_levels_are_no_edge_list(command, options):
    assert command("probability", SAMPLES / "expr.csv", *options).is_refusal("--expression")
    levels = read_matrix(SAMPLES / "expr.csv", header=bool(options) or None)
    assert (levels.rows, levels.columns) == (["YA", "YB", "YC"], ["40", "50", "60"])
    assert levels.values[0].tolist() == [-0.07, -0.23, -0.1]


@pytest.mark.parametrize(("name", "edges"), [("weights.csv", 28), ("zeros.csv", 12)])
def test_weights_hold_the_modules(command, name, edges):
    network = read_network(SAMPLES / name)
    assert (network.size, len(network.edges)) == (8, edges)
    found = json.loads(command("modules", SAMPLES / name, "--format", "json").out)
    assert sorted(map(sorted, found["modules"])) == [list("0123"), list("4567")]
