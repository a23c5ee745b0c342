"""Whole files, through the library and the command."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.errors import InputError, TooLargeError
from irnet.io.graph_parsers import PARSED_FORMATS, parse_graph
from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

SAMPLES = Path(__file__).parent / "samples"
PATH_FILES = {
    "gml": 'graph [ node [ id 1 label "é" ] node [ id 2 ] edge [ source 1 target 2 weight 2 ] ]',
    "graphml": '<graphml><key id="w" for="edge" attr.name="weight"/><graph><node id="é"/>'
    '<node id="2"/><edge source="é" target="2"><data key="w">2</data></edge></graph></graphml>',
    "gexf": '<gexf><graph><node id="1" label="é"/><node id="2"/>'
    '<edge source="1" target="2" weight="2"/></graph></gexf>',
    "pajek": '*Vertices 2\n1 "é"\n*Edges\n1 2 2\n*Arcslist\n*Matrix\n0 0\n0 0\n',
    "newick": "('é':1.5[x])2;",
    "sif": "é pp 2\n",
    "lgl": "# é\n2 2\n",
}


@pytest.mark.parametrize(
    ("name", "names", "edges"),
    [
        ("partition-first.paj", ["alga", "snail", "fish"], [[0, 1], [1, 2]]),
        ("weights.lgl", ["a", "b", "c", "d"], [[0, 1], [0, 2], [1, 2], [1, 3]]),
        ("groups.graphml", ["g", "a", "b", "c"], [[1, 2], [2, 3]]),
        ("latin1.graphml", ["Zoé", "b"], [[0, 1]]),
    ],
)
def test_read_network_reads_sample(name, names, edges):
    network = read_network(SAMPLES / name)
    assert (network.names, network.edges.tolist()) == (names, edges)


@pytest.mark.parametrize(
    ("name", "cause", "edge_count"),
    [
        ("nan-weight.net", "finite", 2),
        ("skew.mtx", "negative weight", 2),
        ("dynamic-weight.gexf", "several values of 'Weight'", 1),
    ],
)
def test_modules_rejects_invalid_weights_and_hint_works(command, name, cause, edge_count):
    outcome = command("modules", SAMPLES / name)
    assert outcome.is_refusal(cause) and "--no-weights" in outcome.err
    network = read_network(SAMPLES / name, weights=False)
    assert (len(network.edges), network.weights) == (edge_count, None)
    outcome = command("modules", SAMPLES / name, "--no-weights", "--format", "json")
    assert outcome.status == 0 and "modules" in json.loads(outcome.out)


@pytest.mark.parametrize("format", ["gml", "graphml", "gexf", "pajek", "lgl"])
@pytest.mark.parametrize("value", ["NaN", "inf", "-Inf", "NA", "heavy", "0,5"])
def test_read_network_rejects_weight_that_is_not_finite(tmp_path, format, value):
    text = re.sub(r'(?<=weight )2|(?<=>)2|(?<=weight=")2|(?<=2 )2', value, PATH_FILES[format])
    (path := tmp_path / f"graph.{format}").write_text(text)
    with pytest.raises(InputError, match="weights=False"):
        read_network(path)
    network = read_network(path, weights=False)
    assert (network.names, len(network.edges), network.weights) == (["é", "2"], 1, None)


@pytest.mark.parametrize("format", PATH_FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1252", "\r")])
def test_read_network_accepts_saved_variants(tmp_path, format, encoding, newline):
    path = tmp_path / f"graph.{format}"
    path.write_text(f"\n{PATH_FILES[format]}\n\n", encoding, newline=newline)
    options = {}
    if encoding == "cp1252":
        with pytest.raises(InputError, match="encoding='cp1252'"):
            read_network(path)
        options = {"encoding": "cp1252"}
    network = read_network(path, **options)
    assert (set(network.names), len(network.edges)) == ({"é", "2"}, 1)


@pytest.mark.parametrize("format", PATH_FILES)
@given(data=st.data())
def test_parse_graph_raises_only_input_error_for_damaged_file(format, data):
    text = PATH_FILES[format]
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    inserted = data.draw(st.text("[]()\"'#*:;,<>/\\\n 019-a", max_size=2))
    try:
        listing = parse_graph((text[:start] + inserted + text[end:]).encode(), format)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(set(listing.names)) == len(listing.names) > listing.edges.max(initial=-1)


@pytest.mark.parametrize("format", PARSED_FORMATS)
def test_parse_graph_checks_memory_before_parsing(monkeypatch, format):
    monkeypatch.setattr("irnet.support.resources.free_memory", lambda: 10**6)
    with pytest.raises(TooLargeError, match=f"MB of {format} needs"):
        parse_graph(b"?" * 10**6, format)


def test_parse_graph_imports_neither_numba_nor_pandas():
    script = (
        "import sys\nfrom irnet.io.graph_parsers import parse_graph\n"
        f"for format, text in {PATH_FILES!a}.items(): parse_graph(text.encode(), format)\n"
        "print({'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
