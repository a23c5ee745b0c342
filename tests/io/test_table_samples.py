"""Tables as people publish them, through the commands."""

import json
from pathlib import Path

import pytest

from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

SAMPLES = Path(__file__).parent / "samples"


def run_json(command, subcommand, name, *options):
    outcome = command(subcommand, SAMPLES / name, *options, "--format", "json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        ("reply.csv", "id", "parent_id"),
        ("reply-post-id.csv", "comment_id", "parent_id"),
        ("reply-minus-one.csv", "id", "parent_id"),
        ("reply-multiline.csv", "child", "parent"),
        ("reply-other-title.csv", "status_id", "in_reply_to_status_id"),
        ("reply-float-parent.csv", "id", "parent_id"),
        ("reply-day-first.csv", "id", "parent_id"),
        ("reply-month-name.csv", "id", "parent_id"),
        ("reply-prefixes.csv", "id", "parent_id"),
    ],
)
def test_fit_reads_every_spelling_of_the_reply_tree(command, name, source, target):
    result = run_json(command, "fit", name, "--order", "created")
    assert (result["networks"], result["nodes"]) == (1, 30)
    assert result["redirect"] == pytest.approx(0.7757, abs=5e-5)
    assert result["log_likelihood"] == pytest.approx(-63.3466, abs=5e-5)
    assert result["columns"] == {"source": source, "target": target, "order": "created"}


@pytest.mark.parametrize("name", ["outbreaks.csv", "forest.csv"])
def test_fit_reads_each_component_as_a_tree(command, name):
    result = run_json(command, "fit", name, "--order", "created")
    assert (result["networks"], result["nodes"]) == (2, 42)
    assert result["log_likelihood"] == pytest.approx(-78.6324, abs=5e-5)
    assert {first["tree"] for first in result["first"]} == {"a0", "b0"}


def test_fit_names_the_separator_of_a_cascade(command):
    assert command("fit", SAMPLES / "reply-arrows.txt").is_refusal("--separator arrow")
    options = ["--separator", "arrow", "--order", "rows"]
    result = run_json(command, "fit", "reply-arrows.txt", *options)
    assert (result["nodes"], result["redirect"]) == (30, pytest.approx(0.7757, abs=5e-5))


@pytest.mark.parametrize("arguments", [["fit", "--order", "rows"], ["probability"]])
def test_command_reports_the_columns(command, arguments):
    subcommand, *options = arguments
    text = command(subcommand, SAMPLES / "reply-post-id.csv", *options).out
    assert "comment_id (source), parent_id (target)" in text
    result = run_json(command, subcommand, "reply-post-id.csv", *options)
    assert result["columns"] == {"source": "comment_id", "target": "parent_id"}


@pytest.mark.parametrize(
    ("name", "edge_count"), [("semicolon-names.csv", 4), ("spaces-in-names.tsv", 3)]
)
def test_read_network_takes_the_delimiter_from_the_suffix(name, edge_count):
    network = read_network(SAMPLES / name)
    assert (network.size, len(network.edges)) == (4, edge_count)


def test_modules_rejects_a_distance_as_the_weight(command):
    assert command("modules", SAMPLES / "distance.csv").is_refusal("--no-weights")
    assert len(read_network(SAMPLES / "distance.csv", weights=False).edges) == 153


def test_modules_asks_which_of_two_measurements_is_the_weight(command):
    assert command("modules", SAMPLES / "two-measures.csv").is_refusal("--weights cor")
    assert len(run_json(command, "modules", "two-measures.csv", "--weights", "cor")["modules"]) == 3
