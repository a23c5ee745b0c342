"""Edge lists as people save them: the same graph as the clean file, or a question."""

import csv
import gzip
import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.errors import InputError, Notice
from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

NUMBERED = [("1", "2"), ("2", "3"), ("2", "4")]
NAMED = [("Ann", "Bob"), ("Bob", "Cy"), ("Bob", "Di")]
SPACED = [("Ann Lee", "007"), ("007", "NA"), ("NA", "José Ñ")]


def list_edges(network):
    return [(network.names[u], network.names[v]) for u, v in network.edges]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "edges.txt"

    def read_edges(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list_edges(read_network(path, **options))

    return read_edges


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n2 4",
        "  1   2 \n\n2\t3\n \n2 4\n",
        "1\t2\n2 3\n2\t4\n",
        "1, 2\n2, 3\n2, 4\n",
        "1|2\n2|3\n2|4\n",
        "1 2 0,5\n2 3 1,5\n2 4 2,5\n",
        "1;2;0,5\n2;3;1,5\n2;4;2,5\n",
        "1,2,a;b\n2,3,c;d\n2,4,e;f\n",
        "% sym weighted\n1 2\t1\t99\n2 3\t1\t98\n2 4\t1\t97\n",
        "1 2\n2 3 0.5\n2 4\n",
        "1 2 {}\n2 3 {'weight': 4, 'colour': 'red'}\n2 4 {}\n",
        "1 2 # first\n#2 9\n2 3\n2 4 # last, really\n",
        "1,2 # first\n2,3\n2,4\n",
        "1,2,,\n,,,\n2,3,,\n2,4,,\n",
        "u v\n1 2\n2 3\n2 4\n",
        "Node A Node B\n1 2\n2 3\n2 4\n",
        "My network\nsource target\n1 2\n2 3\n2 4\n",
        "Source data\nSource Target\n1 2\n2 3\n2 4\n",
        "Survey, 2024\n\nFrom,To\n1,2\n2,3\n2,4\n",
        "sep=;\nuser;item\n1;2\n2;3\n2;4\n",
        ",0,1\n0,1,2\n1,2,3\n2,2,4\n",
        "\tsource\ttarget\n0\t1\t2\n1\t2\t3\n2\t2\t4\n",
        '"","from","to"\n"1",1,2\n"2",2,3\n"3",2,4\n',
        "Id,Target,Source\n7,2,1\n8,3,2\n9,4,2\n",
        "1 2;\n2 3;\n2 4;\n",
        "time,u,v\n3,1,2\n4,2,3\n2,2,4\n",
        '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 2 4\n',
        "0.5,1,2\n0.25,2,3\n3,2,4\n",
        "parent,child\n2,1\n3,2\n4,2\n",
        "source,target\n1,2\nsource,target\n2,3\n2,4\n",
        'source,target,note\n1,2,"two\nlines"\n2,3,\n2,4,"a ""b"""\n',
    ],
)
def test_read_network_reads_numbered_variants_alike(read, text):
    assert read(text) == NUMBERED


@pytest.mark.parametrize(
    "text",
    [
        "Ann Bob\nBob Cy\nBob Di\n",
        "Ann Bob 0,5\nBob Cy 1,5\nBob Di 2,5\n",
        "Who knows whom here\nAnn Bob\nBob Cy\nBob Di\n",
        "Friends,,\nAnn,Bob,\nBob,Cy,\nBob,Di,\n",
        "person,friend,years\nAnn,Bob,1\nBob,Cy,2\nBob,Di,3\n",
        "Ann,Bob,kin\nBob,Cy,work\nBob,Di,kin\n",
        "Ann knows Bob\nBob likes Cy\nBob knows Di\n",
        "2024-01-01,Ann,Bob\n2024-01-02,Bob,Cy\n2024-01-02,Bob,Di\n",
        "id,buyer,seller\n1,Ann,Bob\n2,Bob,Cy\n3,Bob,Di\n",
        "Ann Bob\n#Ann Cy\nBob Cy\nBob Di\n",
    ],
)
def test_read_network_reads_named_variants_alike(read, text):
    assert read(text) == NAMED


@given(
    edges=st.sampled_from([NUMBERED, NAMED, SPACED]),
    separator=st.sampled_from(" \t,;"),
    header=st.sampled_from([(), ("source", "target"), ("Node 1", "Node 2"), ("FROM", "TO")]),
    title=st.sampled_from(["", "Network", "# a comment, with; marks", "%"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", "\n\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
    weighted=st.booleans(),
    quoted=st.booleans(),
    zipped=st.booleans(),
)
def test_read_network_reads_combined_variants_alike(
    read, edges, separator, header, title, ending, mark, weighted, quoted, zipped
):
    def line(cells, last):
        cells = [f'"{cell}"' if quoted or separator in cell else cell for cell in cells]
        return separator.join(cells + [last] * weighted)

    lines = [title, line(header, "weight") if header else "", *(line(e, "0.5") for e in edges)]
    data = (mark + ending.join(lines)).encode()
    assert read(gzip.compress(data) if zipped else data) == edges


@pytest.mark.parametrize(
    "text",
    [
        "a b",
        "8 9\n1 2\n2 3",
        "n8 n9\nn1 n2\nn2 n3",
        "node1 node2\nnode3 node4",
        "node1 node2\nnode2 node3",
        "nodeA nodeB\nnodeB nodeC",
        "hub 1\nhub 2\n2 3",
        "source a\na target",
        "a b\nb source\nsource target",
    ],
)
def test_read_network_keeps_a_first_edge_without_notice(read, text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read(text) == [tuple(line.split()) for line in text.split("\n")]


def test_read_network_keeps_a_first_edge_whose_name_recurs_late(read):
    text = "Ann Bob\n" + "".join(f"x{i} x{i + 1}\n" for i in range(3000)) + "x0 Bob\n"
    assert read(text)[0] == ("Ann", "Bob")


@pytest.mark.parametrize(
    ("text", "line", "options", "first"),
    [
        ("cat,dog\nAnn,Bob\nBob,Cy", 1, {"header": True}, ("Ann", "Bob")),
        ("cat,dog\nAnn,Bob\nBob,Cy", 1, {"header": False}, ("cat", "dog")),
        ("cat,dog,NA\nAnn,Bob,1\nBob,Cy,2", 1, {"header": False, "weights": False}, ("cat", "dog")),
        ("Pets\ncat,dog\nAnn,Bob\nBob,Cy", 2, {"header": True}, ("Ann", "Bob")),
        ("nodeA nodeB\nnodeC nodeD", 1, {"header": False}, ("nodeA", "nodeB")),
        ("source,target\nsource,a\na,target", 1, {"header": False}, ("source", "target")),
        ("Figure 3\n1 2\n2 3", 1, {"header": True}, ("1", "2")),
        ("4 3\n1 2\n2 3\n2 4", 1, {"header": True}, ("1", "2")),
        ("4 4 3\n1 2\n2 3\n2 4", 1, {"header": True}, ("1", "2")),
        ("id,buyer,seller\n0,1,2\n1,2,3", 2, {"columns": "buyer,seller"}, ("1", "2")),
        ("from to\n1 5 6\n2 6 7", 2, {"columns": (2, 3)}, ("5", "6")),
        ("a b\n\nb New York", 3, {"columns": "1,2"}, ("a", "b")),
        ("0 1 2\n1 3\n2 4", 1, {"columns": "1,2"}, ("0", "1")),
        ("1,2\n3,2.0", 2, {"columns": "1,2"}, ("1", "2")),
        ("1,12\n3,1.2E+01", 2, {"columns": "1,2"}, ("1", "12")),
        ("1;1200\n3;1,200", 2, {"columns": "1,2"}, ("1", "1200")),
        ("a\tpd\tx\na\tpp\ty\nb\tpd\tz", 1, {"columns": "1,3"}, ("a", "x")),
        ("a,Jos\xe9\na,Jose\u0301", 2, {"columns": "1,2"}, ("a", "Jos\xe9")),
        ("#a #b\nc #b\nc d", 1, {"comments": "none"}, ("#a", "#b")),
        ("1,2\n#N/A,2\n2,3", 2, {"comments": "#"}, ("1", "2")),
        ("Hall,Room # 5\nHall,Roof", 1, {"comments": "none"}, ("Hall", "Room # 5")),
        ("1 -> 2\n2 -> 3", 1, {"separator": "arrow"}, ("1", "2")),
        ("9 1 2\n9 2 3\n8 3 1\n8 1 3", 1, {"columns": "2,3"}, ("1", "2")),
        ("Ann Lee Bob Ray\nBob Ray Cy Lee\nCy Lee Di Fox", 1, {"columns": "1,3"}, ("Ann", "Bob")),
        ("1:2\n2:3", 2, {"separator": ":"}, ("1", "2")),
    ],
)
def test_read_network_names_the_line_and_option_of_an_ambiguity(read, text, line, options, first):
    with pytest.raises(InputError, match=f"line {line} ") as raised:
        read(text)
    assert any(f"{name}=" in str(raised.value) for name in options)
    assert read(text, **options)[0] == first


def test_read_network_accepts_a_name_with_one_spelling(read):
    assert read('a,"b\tc"\na,1.5E+00\na,7')[:2] == [("a", "b\tc"), ("a", "1.5E+00")]


@pytest.mark.parametrize(("name", "hint"), [("a.XLSX", "as CSV"), ("a.tar.gz", "unpack")])
def test_read_network_rejects_spreadsheets_and_archives(name, hint, tmp_path):
    (tmp_path / name).write_bytes(b"PK\x03\x04\xff")
    with pytest.raises(InputError, match=hint):
        read_network(tmp_path / name)


def test_read_network_ignores_skipped_lines(read):
    assert read("8 9\n\n1 2\n2 3\n2 4\n", skip_lines=1) == NUMBERED


def test_read_network_loses_no_edge_to_a_declared_header(read):
    assert read("Node A Node B\n1 2\n2 3\n2 4\n", header=True) == NUMBERED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "only comments"),
        (",,\n", "no edges"),
        ("1,2\n#REF!,9\n2,3\n", "line 2 .* spreadsheet's error"),
        ("a,b\nb,#N/A\n", "line 2 .* spreadsheet's error"),
        ("c by igraph\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("source,target\n", "no edges below"),
        ("1 2\n\n# c\n3\n2 4\n", "line 4 .* lacks a name"),
        ("1 2\r\r\n2 3\r\r\n4\r\r\n", "line 3 "),
        ("1,2\n,3\n2,3\n", "line 2 .* lacks a name"),
        ('1,2\n2,"3\n3,4\n', "line 2 .* quote"),
        ("(0, 0) (0, 1)\n(0, 0) (1, 0)\n", "line 1 .* brackets"),
        ("{1, 2}\n{2, 3}\n", "line 1 .* brackets"),
        ('{"nodes": []}', "JSON"),
        ("a b\nb José\n".encode("cp1252"), "line 2 .*encoding="),
        ("a b\n".encode("utf-16-le"), "encoding="),
        (gzip.compress(b"1 2\n" * 99)[:-9], "gzip"),
    ],
)
def test_read_network_names_the_cause_of_damage(read, content, cause):
    with pytest.raises(InputError, match=f"edges.txt: .*{cause}"):
        read(content)


@given(st.text('ab1 2,;\t"#%\n\n{}.-(', max_size=30))
def test_read_network_raises_only_one_line_errors(read, text):
    try:
        assert all(u and v and u != v for u, v in read(text))
    except InputError as error:
        assert "\n" not in str(error)


@given(st.lists(st.text('ab1 ,;"#%{}.(é', max_size=4).map("x{}y".format), min_size=2, unique=True))
def test_read_network_accepts_any_names_that_csv_wrote(read, names):
    expected = [(name, names[index // 2]) for index, name in enumerate(names[1:])]
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows([("source", "target"), *expected])
    assert read(stream.getvalue()) == expected


def test_read_network_uses_the_encoding(read):
    assert read("a José\n".encode("utf-16"), encoding="utf-16") == [("a", "José")]


def test_read_network_reads_gzipped_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"1 2\n2 3\n2 4"))))
    assert list_edges(read_network("-")) == NUMBERED


def test_read_network_reports_all_that_is_dropped_in_one_notice(read):
    with pytest.warns(Notice) as notices:
        assert read("1 2 5\n2 1 5\n3 3 1\n2 3 1\n1 2 7\n2 4 1\n") == NUMBERED
    (notice,) = notices
    assert "1 loop, 2 repeated edges (adding up their weights)" in str(notice.message)


def test_read_network_keeps_both_directions_if_directed(read):
    assert read("1 2\n2 1\n1 2\n", directed=True) == [("1", "2"), ("2", "1")]


@pytest.mark.parametrize(
    ("text", "notice"),
    [("u v\n1 2\n", "start on line 2"), ("1 2\n2 3\n3 4\n4 5\nTotal 4\n", "'Total'")],
)
def test_read_network_reports_an_inference(read, text, notice):
    with pytest.warns(Notice, match=notice):
        read(text)


def test_read_network_finds_a_column_in_any_letter_case(read):
    assert read("X,WHO,Whom\n7,Ann,Bob\n", columns=["who", "whom"]) == [("Ann", "Bob")]
    assert read("k,K,to\nAnn,Bob,Cy\n", columns=["K", "to"]) == [("Bob", "Cy")]
    with pytest.raises(InputError, match="unknown column 'ab'"):
        read("Ab,AB,to\nAnn,Bob,Cy\n", columns=["ab", "to"])


def test_read_network_names_an_unknown_column(read):
    with pytest.raises(InputError, match="unknown column 'calls'"):
        read("source,target\nAnn,Bob\nBob,Cy\n", weights="calls")


@pytest.mark.parametrize("spellings", [("Zoe\u0308", "Zo\xeb"), ("Zo\xeb", "Zoe\u0308")])
def test_read_network_rejects_two_unicode_forms_in_either_order(spellings, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("source,target\n{},Ann\n{},Bob\n".format(*spellings), encoding="utf-8")
    with pytest.raises(InputError, match="spell them alike"):
        read_network(path)
