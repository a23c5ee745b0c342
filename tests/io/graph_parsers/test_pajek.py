import pytest

from irnet.errors import InputError
from irnet.io.graph_parsers import parse_graph

NETWORK = "*Network web\n*Vertices 2\n*Edges\n1 2\n"


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ("\n*Arcs\n1 2\n\n3 2\n*Edges\n\n", "1>2 3>2"),
        ("*Arcs\n*Edgeslist\n2 1 -3\n3", "2-1 2-3"),
        ("*Edges\n1 2\n*Arcs\n3 2 2.5\n", "1-2:1 3-2:2.5"),
        ("*Matrix\n0 1 0\n0 0 0\n0 4 0\n", "1>2:1 3>2:4"),
        ('*Edges :1 "likes"\n1: 1 2 c Blue\n2: 2 3 % "note\n', "1-2 2-3"),
        ("*edges\n1\t2\t-.5 w 3\n  % 2 3\n2 3 +1e2", "1-2:-0.5 2-3:100"),
        ('3 c 0.1 0.2\n1 "a b" ic "Red"\n*Edgeslist\n1 2 3', "a b-2 a b-c"),
        ('1 "say \\"hi\\""\n2 "C:\\"\n3 ""\n*Edgeslist\n1 2 3', 'say "hi"-C:\\ say "hi"-3'),
        ('1 "&#34;&amp;"\n2\n*Edges\n1 2', '"&amp;-2'),
        ('1 "x"\n2 "x"\n3 "y"\n*Edges\n1 3', "1-3"),
    ],
)
def test_parse_pajek_reads_sections(parse_edges, sections, expected):
    assert parse_edges(f"*Vertices 3\n{sections}", "pajek") == expected


def test_parse_pajek_reads_two_mode_matrix(parse_edges):
    assert parse_edges("*Vertices 3 1\n*Matrix\n2 3\n", "pajek") == "1-2:2 1-3:3"


@pytest.mark.parametrize("keyword", ["Partition", "Vector", "Permutation", "Cluster", "Hierarchy"])
@pytest.mark.parametrize("template", ["{0}{1}", "{1}{0}", "{0}{1}{0}"])
def test_parse_pajek_finds_network_among_other_objects(parse_edges, keyword, template):
    text = template.format(f"*{keyword} x\n*Vertices 3\n1\n1\n2\n", NETWORK)
    assert parse_edges(text, "pajek") == "1-2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*Vertices 2\n*Edges\n1 2\n1 7\n", "line 4 .* from 1 to 2"),
        ("*Vertices 2\n*Edges\n0 1\n", "line 3 .* from 1 to 2"),
        ("*Vertices 2\n*Edges\n1 2\n2 1\n1 b\n2 2\n", "line 5 .* from 1 to 2"),
        ("*Vertices 2\n*Edges\n1\n", "line 3 .* no target"),
        ("*Vertices 2\n*Edges\n1 2\n*Hyperedges\n1 2\n", "line 4 .* not a section"),
        ('*Vertices 2\n1 "a\n2 "b"\n', "line 2 .* no closing quote"),
        ("*Vertices 2\n1 a\n1 b\n", "line 3 .* repeats"),
        ("*Vertices 2\n*Matrix\n0 1 1\n", "2 × 2 entries; got 3"),
        ("*Edges\n1 2\n", "line 1 .* number of nodes"),
        ("1 2\n", "line 1 .* before"),
        ("*Vertices 99999999999\n", "memory"),
        ("*Partition p\n*Vertices 1\n1\n", "no graph"),
        ("*Partition p\n*Vertices 1\n1\n*Vertices 2\n*Edges\n1 2\n", "line 5 .* no .Network"),
        (NETWORK * 2, "several graphs"),
    ],
)
def test_parse_pajek_names_cause_of_error(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(text.encode(), "pajek")
