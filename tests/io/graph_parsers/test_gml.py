import pytest

from irnet.errors import InputError
from irnet.io.graph_parsers import parse_graph

NODES = "node [ id 1 ] node [ id 2 ]"
EDGE = "edge [ source 1 target 2 ]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"graph [ {EDGE} {NODES} directed 1 ]", "1>2"),
        ('graph[node[id 1 label"a [#] b"]node[id"2"]edge[source 1 target 2]]', "a [#] b-2"),
        (f'# 5" disk\ngraph [ # [ "\n{NODES} {EDGE} ] # end', "1-2"),
        (f"graph [ node [ id 1 graphics [ id 9 label 5 ] ] node [ id 2 ] {EDGE} ]", "1-2"),
        (f"meta [ node [ id 1 ] ] Graph [ {NODES} {EDGE} ] other [ {EDGE} directed 1 ]", "1-2"),
        (f"graph [ node [ id 1 label 007 ] node [ id 2 label C# ] {EDGE} ]", "007-C#"),
        (f"graph [ {NODES} edge [ source 1 target 2 value 1.E-05 ] {EDGE} ]", "1-2:1e-05 1-2:1"),
        ('graph [ node [ id "&#233;" ] node [ id 2 ] edge [ source "é" target 2 ] ]', "é-2"),
        ("graph [ ]", ""),
    ],
)
def test_parse_gml_reads_variants(parse_edges, text, expected):
    assert parse_edges(text, "gml") == expected


def test_parse_gml_types_attributes_by_quoting():
    listing = parse_graph(b'graph [ node [ id 0 a 7 b "7" c 0.5 source "x\ny" ] ]', "gml")
    assert repr(listing.attributes) == "{'a': [7], 'b': ['7'], 'c': [0.5], 'source': ['x\\ny']}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("graph [ node [ id 0 ]\nedge [ source 0 target 5 ] ]", "edge 1 ends at '5'"),
        (f"graph [ {NODES} ] graph [ ]", "several graphs"),
        ("# only a comment", "no graph"),
        ("graph [\nnode [ id 0 ] ] ]", "line 2 has a stray ']'"),
        ("graph [\nnode [ id ] ]", "line 2 has no value for 'id'"),
        ('graph [\nnode [ id 0 "a" ] ]', "line 2 has a stray"),
        ('graph [\nnode [ id "0 ] ]', "line 2 has a string with no closing quote"),
        ("graph [ node [ id 0 ]", "ends inside a list"),
        ("graph [ node [ id 0 ] node [ label 1 ] ]", "node 2 has no id"),
        (f"graph [ {NODES} edge [ source 1 source 2 target 2 ] ]", "more than one source"),
        (f"graph [ {NODES} edge [ source 1 target 2 weight 1 weight 2 ] ]", "several values"),
    ],
)
def test_parse_gml_names_cause_of_error(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(text.encode(), "gml")
