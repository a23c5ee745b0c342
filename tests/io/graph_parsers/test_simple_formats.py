import pytest

from irnet.errors import InputError
from irnet.io.graph_parsers import parse_graph
from irnet.io.reading import read_network

MTX = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("sif", "1 pp 2\n3 pd 2\n", "1-2 3-2"),
        ("sif", "a b\tbinds to\t1\t3\n1\n", "a b-1 a b-3"),
        ("lgl", "# a\nb 2.5\nc\n\n#b\nc 3\n# lone\n", "a-b:2.5 a-c:1 b-c:3"),
        ("mtx", MTX + "real general\n2 2 1\n1 2 0.5\n", "1>2:0.5"),
        ("mtx", MTX + "real symmetric\n2 2 1\n2 1 0.5\n", "2-1:0.5"),
        ("graph6", ">>graph6<<Ck\n", "0-1 1-2 0-3"),
    ],
)
def test_parse_graph_reads_simple_format(parse_edges, format, text, expected):
    assert parse_edges(text, format) == expected


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("sif", "a pp b\nc d\n", "line 2"),
        ("lgl", "# a\nb 1 2\n", "line 2"),
        ("mtx", MTX + "pattern general\n2 2 2\n1 2\n", "Truncated"),
        ("mtx", MTX + "pattern general\n2 3 1\n1 2\n", "square"),
        ("graph6", "Ck\nCs\n", "several graphs"),
        ("graph6", "Ckk\n", "2 characters, not 3"),
        ("graph6", "~\n", "characters"),
    ],
)
def test_parse_graph_names_cause_of_error(format, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(text.encode(), format)


def test_parse_lgl_hint_reads_edge_list(tmp_path):
    (path := tmp_path / "graph.lgl").write_text("1 2\n2 3\n")
    with pytest.raises(InputError, match="format='edgelist'"):
        read_network(path)
    assert read_network(path, format="edgelist").edges.tolist() == [[0, 1], [1, 2]]
