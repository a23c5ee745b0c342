import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.errors import InputError
from irnet.io.formats import decode_text, deduplicate_names, detect_format
from irnet.io.reading import read_network


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% project\r*Partition p\r*Vertices 1\r", "pajek"),
        ('Creator "x"\ngraph\n[', "gml"),
        ('<?xml version="1.0"?>\n<g:graphml >', "graphml"),
        ("(A,B);", "newick"),
        ("[&R] ('a);':1,(B,C));\n(A,B);", "newick"),
        ("(a,b)c;\n(d,e)f;\n", "newick"),
        pytest.param("(A," * 30_000 + "B" + ")" * 30_000 + ";", "newick", id="deep"),
        ("(0, 1);\n(1, 2);\n", "edgelist"),
        ("(0, 1)\n(1, 2)\n", "edgelist"),
        ("(0, 0) (0, 1);\n", "edgelist"),
        ("(a);b\nb;c\n", "edgelist"),
        ("(a b\nb c\n", "edgelist"),
        ("# first\n1 2\n# second\n2 3\n", "edgelist"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_detect_format_uses_contents(text, expected, encoding):
    assert detect_format(text.encode(encoding), "graph.txt") == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", '{"nodes": []}', "JSON"),
        ("a.txt", "digraph G { a -> b }", "DOT"),
        ("a.txt", "dl n=4", "UCINET"),
        ("a.txt", "c x\np edge 2 1\ne 1 2", "DIMACS"),
        ("a.tre", "#NEXUS\nbegin trees;", "NEXUS"),
        ("a.xlsx", "PK", "spreadsheet"),
        ("a.tar.gz", "x", "archive"),
    ],
)
def test_detect_format_names_unsupported_format(name, text, cause):
    with pytest.raises(InputError, match=cause):
        detect_format(text.encode(), name)


def test_detect_format_rejects_possible_lgl_and_hints_work(tmp_path):
    (path := tmp_path / "graph.txt").write_text("# a\nb 2.5\nc 1.5\n# b\nc 3.5\n")
    with pytest.raises(InputError, match="format='lgl' or format='edgelist'"):
        read_network(path)
    assert read_network(path, format="lgl").names == ["a", "b", "c"]
    assert read_network(path, format="edgelist").names == ["b", "2.5", "c", "1.5", "3.5"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_decode_text_hint_names_working_encoding(encoding):
    data = "é a\r\n".encode(encoding)
    with pytest.raises(InputError, match=f"encoding='{encoding}'"):
        decode_text(data, "utf-8")
    assert decode_text(data, encoding) == "é a\n"


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_decode_text_rejects_unknown_encoding(encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        decode_text(b"ab", encoding)


@given(st.lists(st.sampled_from(["a", "a_2", "a_3", "a_2_2", "b", "id"])))
def test_deduplicate_names_changes_only_later_duplicates(candidates):
    names = deduplicate_names(candidates, candidates, reserved=["id"])
    assert len(set(names) - {"id"}) == len(candidates)
    assert all(names[candidates.index(name)] == name for name in set(candidates) - {"id"})
