"""What a user gives and gets: the command, the kinds of graph, and the audit."""

import csv
import io
import json
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irnet
from irnet import Notice, audit, find_modules
from irnet.modules import METHODS
from irnet.verify import CLAIMS, module_claims
from tests.modules.judges import as_sets, planted, shuffled, small_graphs

pytestmark = pytest.mark.filterwarnings("ignore:the graph has too few cycles")

TRIANGLES = "a b\nb c\nc a\nc x\nx y\ny z\nz x\n"


@pytest.fixture
def file_of(tmp_path):
    def write(text, name="graph.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("method", sorted({*METHODS} - {"macrohubs"}))
def test_json(command, file_of, method):
    outcome = command("modules", file_of(TRIANGLES), "--method", method, "--format", "json")
    record = json.loads(outcome.out)
    assert (record["nodes"], record["edges"], record["method"]) == (6, 7, method)
    assert record["modules"] == [["a", "b", "c"], ["x", "y", "z"]]
    assert (Fraction(record["phi"]), record["hierarchy"]) == (Fraction(10, 3), [0, 1])
    assert [pair["probability"] for pair in record["probabilities"]] == ["1", "1/9", "1"]


@pytest.mark.parametrize("format", ["table", "markdown", "latex"])
@pytest.mark.parametrize(("text", "said"), [(TRIANGLES, "blocks"), ("a b\nb c\n", "macrohub")])
def test_the_output_names_the_method(command, file_of, format, text, said):
    assert said in command("modules", file_of(text), "--format", format).out


def test_csv_assigns_every_node_and_keeps_names_as_text(command, tmp_path):
    graph = nx.Graph([("=1+1", "@x"), ("@x", 'a,"b"')])
    graph.add_node("alone")
    irnet.write_graph(graph, tmp_path / "graph.graphml")
    outcome = command("modules", tmp_path / "graph.graphml", "--format", "csv")
    assert list(csv.reader(io.StringIO(outcome.out))) == [
        ["node", "module"],
        ["'=1+1", "0"],
        ["'@x", "0"],
        ['a,"b"', "0"],
        ["alone", "1"],
    ]


@given(small_graphs, st.sampled_from([None, *METHODS]), st.data())
def test_the_order_of_a_small_graph_does_not_matter(graph, method, data):
    k = None if method == "macrohubs" else data.draw(st.none() | st.integers(1, len(graph)))
    first, second = (find_modules(g, k, method=method) for g in (graph, data.draw(shuffled(graph))))
    assert (first.modules, first.hierarchy) == (second.modules, second.hierarchy)


@pytest.mark.parametrize("options", [[], ["-k", 5], ["--method", "phi"], ["--method", "published"]])
@pytest.mark.parametrize(
    "build", [lambda: nx.grid_2d_graph(18, 18), lambda: nx.random_labeled_tree(400, seed=1)]
)
def test_the_order_of_a_files_lines_does_not_matter(command, file_of, options, build):
    edges, rng = list(nx.convert_node_labels_to_integers(build()).edges), random.Random(0)
    found = []
    for _ in range(2):
        lines = ("{} {}\n".format(*rng.sample(edge, 2)) for edge in rng.sample(edges, len(edges)))
        outcome = command("modules", file_of("".join(lines)), *options, "--format", "json")
        record = json.loads(outcome.out)
        found.append((list(map(set, record["modules"])), record["hierarchy"]))
    assert found[0] == found[1]


def test_every_kind_of_graph_gives_the_same_modules():
    drawn = planted([20, 15, 10], 0.7, 0.02)
    for graph in (drawn.network, drawn.graph(), drawn.network.to_sparse()):
        assert find_modules(graph).modules == drawn.modules
    with pytest.warns(Notice, match="direction"):
        assert find_modules(drawn.graph().to_directed()).modules == drawn.modules


def test_names_of_mixed_types_are_kept():
    groups = [{1, "1", (0, 1)}, {2.5, "two", frozenset()}]
    graph = nx.union_all(map(nx.complete_graph, groups))
    assert as_sets(find_modules(graph).modules) == as_sets(groups)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", [], "empty"),
        (TRIANGLES, ["-k", 0], "at least 1"),
        (TRIANGLES, ["-k", -3], "at least 1"),
        (TRIANGLES, ["-k", 7], "at most the number of nodes, 6"),
        (TRIANGLES, ["-k", "two"], "must be a number"),
        (TRIANGLES, ["--method", "block"], "did you mean 'blocks'"),
        ("a b\n", ["--min-share", "2"], "from 0 to below 1"),
        ("a b\n", ["--min-share", "0.1", "-k", 2], "no K"),
        ("".join(f"0 {n}\n" for n in range(1, 21)), ["--method", "exact"], "at most 20 nodes"),
    ],
)
def test_bad_input_gets_one_line(command, file_of, text, options, cause):
    assert command("modules", file_of(text), *options).is_refusal(cause)


def test_the_library_refuses_an_empty_graph():
    with pytest.raises(irnet.InputError, match="empty"):
        find_modules(nx.Graph())


def test_every_claim_is_registered_and_gets_its_verdict():
    assert set(module_claims.CLAIMS) <= set(CLAIMS)
    assert audit(module_claims.CLAIMS).unexpected == []


def test_a_simulator_of_another_model_fails_the_cross_check(monkeypatch):
    def grow(size, *, model, **options):
        return irnet.grow(size, model=irnet.Model(redirect="3/4"), **options)

    monkeypatch.setattr(module_claims, "ENSEMBLES", module_claims.ENSEMBLES[:1])
    monkeypatch.setattr(module_claims, "grow", grow)
    (entry,) = audit("expected-best-phi").claims
    assert (entry.verdict, "against" in entry.evidence) == ("failed", True)


def test_a_clustering_that_ignores_the_graph_fails_the_relaxation(monkeypatch):
    def halves(graph, count):
        return np.arange(graph.order) % count

    monkeypatch.setattr(module_claims, "LARGEST_OPTIMISED", 4)
    monkeypatch.setattr("irnet.modules.finder.published_partition", halves)
    assert audit("phi-relaxation").claims[0].verdict == "failed"
