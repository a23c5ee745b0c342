import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.errors import InputError, Notice
from irnet.io.graph_parsers import parse_graph


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(A,(B,C)D)E;", "A>E D>E B>D C>D"),
        ("(,(,));", "node_2>node_1 node_3>node_1 node_4>node_3 node_5>node_3"),
        ("(node_1,007);", "node_1>node_1_2 007>node_1_2"),
        ("('it''s (a), [b];',\"c:d\")r", "it's (a), [b];>r c:d>r"),
        ("(Homo sapiens , Mus_musculus,5'UTR)r;", "Homo sapiens>r Mus_musculus>r 5'UTR>r"),
        ("[&R] (\n A[it's (x)]:[&a=[1,2]]1e-3 [&&NHX:S=x],\n B:\n2)r:0;\n[end]\n", "A>r B>r"),
        ("(A,B)r;\n(C,D)s;\n", "A>r B>r C>s D>s"),
    ],
)
def test_parse_newick_reads_variants(parse_edges, text, expected):
    assert parse_edges(text, "newick") == expected


def test_parse_newick_stores_branch_lengths_as_attribute():
    listing = parse_graph(b"(A:0.5,(B:0,C):2);", "newick")
    assert listing.attributes == {"branch_length": [None, 0.5, 2, 0, None]}
    assert listing.weights is None


def test_parse_newick_keeps_nodes_with_repeated_labels_distinct():
    with pytest.warns(Notice, match="labels repeat"):
        listing = parse_graph(b"(A,B)100;(A,A_2)100;", "newick")
    assert listing.names == ["100", "A", "B", "100_2", "A_3", "A_2"]


def test_parse_newick_reads_deep_tree():
    depth = 20_000
    listing = parse_graph(b"(" * depth + b"A" + b")" * depth + b";", "newick")
    assert listing.edges.tolist() == [[node + 1, node] for node in range(depth)]


@given(st.lists(st.text("ab ,():;[]'\"é", min_size=1), min_size=2, unique=True), st.randoms())
def test_parse_newick_recovers_random_tree(names, random):
    parents = {child: random.choice(names[:i]) for i, child in enumerate(names[1:], start=1)}

    def format_subtree(name):
        children = ",".join(format_subtree(child) for child in parents if parents[child] == name)
        return (f"({children})" if children else "") + "'{}':1".format(name.replace("'", "''"))

    listing = parse_graph(f"{format_subtree(names[0])};".encode(), "newick")
    assert {listing.names[u]: listing.names[v] for u, v in listing.edges} == parents


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((A,B),\nC;", "line 2, column 2: 1 '.' not closed"),
        ("((A,B),C", "not closed"),
        ("(A,B));", "outside parentheses"),
        ("(A,B)\n(C,D)", "line 2, column 1: expected"),
        ("(A\nB,C);", "unexpected 'B'"),
        ("('A,B);", "unexpected"),
        ("(A[,B);", "unexpected"),
        ("(A:x,B);", "branch length 'x'"),
        ("[comment];", "no tree"),
    ],
)
def test_parse_newick_names_cause_of_error(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(text.encode(), "newick")


@pytest.mark.parametrize(
    ("arguments", "key"),
    [(["fit", "--order", "names"], "log_likelihood"), (["probability"], "probability")],
)
def test_directed_command_uses_root_of_newick_tree(command, tmp_path, arguments, key):
    (newick := tmp_path / "tree.nwk").write_text("((3,4,(6)5)2)1;")
    (edges := tmp_path / "tree.txt").write_text("2 1\n3 2\n4 2\n5 2\n6 5\n")
    actual, expected = (
        json.loads(command(*arguments, path, "--directed", "--format", "json").out)[key]
        for path in (newick, edges)
    )
    assert actual == expected
