"""enumerate, law and probability, as typed."""

import csv
import gzip
import io
import json
import math
from fractions import Fraction

import networkx as nx
import pytest

import irnet
from irnet.enumerate import plan

FIGURE_3 = [
    "1",
    "1",
    "2/3",
    "1/3",
    "1/2",
    "5/12",
    "1/12",
    "2/5",
    "37/120",
    "1/9",
    "11/120",
    "13/180",
    "1/60",
]


def test_figure_3_in_every_format(command):
    def table(form):
        return command("enumerate", 6, "--all-sizes", "--format", form).out

    assert [row["probability"] for row in json.loads(table("json"))["classes"]] == FIGURE_3
    assert [row["probability"] for row in csv.DictReader(io.StringIO(table("csv")))] == FIGURE_3
    assert "37/120" in table("table")
    assert "| 37/120 |" in table("markdown")
    assert r"\frac{37}{120}" in table("latex")


@pytest.mark.parametrize("size", [7, 14])
def test_json_rows_describe_their_graphs(command, size):
    record = json.loads(command("enumerate", size, "--format", "json").out)
    assert (record["version"], record["model"]["redirect"]) == (irnet.__version__, "1")
    for row in record["classes"]:
        graph = nx.from_graph6_bytes(row["graph6"].encode())
        assert row["degrees"] == sorted((k for _, k in graph.degree), reverse=True)
        assert row["n"] == size


def test_law(command):
    record = json.loads(command("law", "0.5e1", "nucleus", "--format", "json").out)
    assert record["distribution"] == {"1": "1/2", "2": "5/12", "3": "1/12"}
    assert (record["mean"], record["variance"]) == ("19/12", "59/144")
    joint = command("law", 4, "nucleus", "diameter", "--format", "csv").out
    assert joint.splitlines()[1] == "1,2,2/3,0.666667"


def test_start_and_probability_read_files(command, tmp_path):
    start, graph = tmp_path / "start.txt", tmp_path / "graph.txt"
    start.write_text("hub a\nhub b\nhub c\n")
    graph.write_text("1 2\n1 3\n1 4\n4 5\n")

    def found(*options):
        return json.loads(command("probability", graph, "--format", "json", *options).out)

    assert found()["probability"] == "5/12"
    assert found("--start", start)["probability"] == "1/4"
    assert found("--directed", "--redirect", 0, "--root", 5)["probability"] == "1/24"
    assert "3/4" in command("enumerate", 5, "--start", start).out


def test_a_tree_too_large_for_an_exact_answer_is_estimated(command, tmp_path):
    irnet.write_graph(nx.random_labeled_tree(150, seed=1), path := tmp_path / "tree.txt")
    assert command("probability", path).is_refusal("--estimate")
    options = [path, "--redirect", 0, "--format", "json"]
    exact = Fraction(json.loads(command("probability", *options).out)["probability"])
    estimate = json.loads(command("probability", *options, "--estimate", "--seed", 1).out)
    assert estimate["log_probability"] == pytest.approx(math.log(exact))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("enumerate -5", "at least 2"),
        ("enumerate 1", "at least 2"),
        ("enumerate 4.5", "whole number"),
        ("enumerate six", "must be a number"),
        ("enumerate 1e999999999", "out of range"),
        ("enumerate 40", "largest size that fits"),
        ("enumerate 1e6", "largest size that fits"),
        ("enumerate 40 --directed --redirect 1/2", "largest size that fits"),
        ("enumerate 20 --links 2", "largest size"),
        ("enumerate 40 --rule walk:2", "largest size that fits"),
        ("enumerate 20 --links 13 --rule b", "at most 12 links"),
        ("law 6 hub-birth", "order in which"),
        ("probability x.txt --seed 1", "only with --estimate"),
        ("enumerate 1e6 --directed", "at most 5,000"),
        ("enumerate 6 --top 0", "at least 1"),
        ("enumerate 6 --workers 0", "at least 1"),
        ("enumerate 6 --format jsno", "did you mean 'json'"),
        ("enumerate 6 --redirect 3/2", "between 0 and 1"),
        ("enumerate 6 --redirect -0.5", "between 0 and 1"),
        ("enumerate 6 --redirect 1/0", "must be a number"),
        ("enumerate 6 --links 2 --directed", "does not combine"),
        ("enumerate 6 --links 2 --redirect r", "does not combine"),
        ("enumerate 6 --links 2 --rule c", "unknown rule"),
        ("enumerate 6 --root a", "--root describes a graph file"),
        ("enumerate 6 --bogus", "No such option"),
        ("enumerate 26 -o /no/such/folder/out.csv", "cannot write"),
        ("law 6 nucleous", "did you mean 'nucleus'"),
        ("law 6 degree-rank", "needs a number"),
        ("law 6 degree-rank:7", "at least 7 nodes"),
        ("law 6", "Missing argument"),
        ("probability /no/such/file.txt", "file.txt"),
    ],
)
def test_bad_input(command, words, cause):
    outcome = command(*words.split())
    assert outcome.is_refusal(cause), outcome


def test_the_largest_size_named_does_fit(command, monkeypatch):
    monkeypatch.setattr(plan, "free_memory", lambda: 2 * 10**6)
    assert command("law", 30, "nucleus").is_refusal("N = 18")
    assert command("law", 18, "nucleus").status == 0
    assert command("law", 19, "nucleus").is_refusal("N = 18")


def test_a_failed_run_keeps_the_old_file(command, tmp_path):
    path = tmp_path / "out.csv"
    assert command("enumerate", 5, "-o", path).status == 0
    before = path.read_text()
    assert before.startswith("n,graph6,probability")
    assert command("enumerate", 99, "-o", path).status == 2
    assert (path.read_text(), list(tmp_path.iterdir())) == (before, [path])


def test_one_option_never_changes_two_files(command, tmp_path):
    (path := tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    assert command("probability", path, "--start", path, "--header").is_refusal("alike")


def test_a_table_is_gzipped_if_its_name_says_so(command, tmp_path):
    command("enumerate", 6, "-o", tmp_path / "six.csv.gz")
    unpacked = gzip.decompress((tmp_path / "six.csv.gz").read_bytes()).decode()
    assert unpacked == command("enumerate", 6, "--format", "csv").out
