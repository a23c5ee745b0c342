"""Round trips of each format, through irnet and through networkx, igraph and SciPy."""

import gzip
from dataclasses import replace

import igraph
import networkx as nx
import numpy as np
import pandas
import pytest
import scipy.io
from hypothesis import example, given
from hypothesis import strategies as st

from irnet import read_graph, write_graph
from irnet.errors import InputError, Notice, TooLargeError
from irnet.io.network import Network
from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

NAMED_SUFFIXES = ["txt", "csv", "tsv", "gml", "graphml", "gexf", "net"]
SPECIAL_NAMES = [
    "007",
    "7",
    "NA",
    "José",
    "a b",
    "a,b;c",
    'say "hi"',
    "#tag",
    "%",
    "a\\n",
    "&amp;",
    "<b>",
]
SPECIAL_NAMES += [
    "source",
    "target",
    "x # y",
    "{}",
    "(0, 1)",
    "*Edges",
    "1e3",
    "名前",
    "label 5",
    "4",
    "-",
    "(a",
]


def summarize_graph(graph):
    """Return the graph with its names as text, in a form that compares equal."""
    edge = tuple if graph.is_directed() else frozenset
    return graph.is_directed(), set(map(str, graph)), {edge(map(str, e)) for e in graph.edges}


def get_weights(graph):
    return {frozenset(map(str, (u, v))): w for u, v, w in graph.edges(data="weight", default=1)}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


@pytest.mark.parametrize("suffix", NAMED_SUFFIXES)
@given(
    edges=st.lists(
        st.lists(st.sampled_from(SPECIAL_NAMES), min_size=2, max_size=2, unique=True), min_size=1
    ),
    directed=st.booleans(),
    gzip_suffix=st.sampled_from(["", ".gz"]),
)
@example(edges=[["007", "7"], ["7", "NA"]], directed=True, gzip_suffix="")
def test_write_graph_round_trips_special_names(directory, suffix, edges, directed, gzip_suffix):
    graph = (nx.DiGraph if directed else nx.Graph)(map(tuple, edges))
    path = directory / f"graph.{suffix}{gzip_suffix}"
    write_graph(graph, path)
    try:
        restored = read_graph(path, directed=directed)
    except InputError as error:
        # A plain list has no header, and its first edge may have nothing to show that it is one.
        assert suffix == "txt" and "header=False" in str(error)
        restored = read_graph(path, directed=directed, header=False)
    assert summarize_graph(restored) == summarize_graph(graph)


@pytest.mark.parametrize("suffix", [*NAMED_SUFFIXES, "mtx"])
@pytest.mark.parametrize("directed", [False, True])
def test_write_graph_round_trips_several_blocks(directory, suffix, directed, monkeypatch):
    monkeypatch.setattr("irnet.io.writing._BLOCK_LINES", 64)
    children = np.arange(1, 300, dtype=np.uint32)
    tree = Network(range(300), np.column_stack([children, children // 3]), directed)
    write_graph(tree, directory / f"tree.{suffix}")
    restored = read_network(directory / f"tree.{suffix}", directed=directed).to_networkx()
    restored = nx.relabel_nodes(restored, lambda name: int(name) - (suffix == "mtx"))
    assert summarize_graph(restored) == summarize_graph(tree.to_networkx())


@pytest.mark.parametrize("suffix", ["gml", "graphml", "gexf", "net", "mtx"])
def test_write_graph_stores_direction(directory, suffix):
    path = directory / f"pair.{suffix}"
    write_graph(nx.path_graph(2), path)
    assert not read_graph(path, directed=True).is_directed()
    write_graph(nx.DiGraph([(0, 1), (1, 0)]), path)
    assert read_graph(path, directed=True).number_of_edges() == 2
    with pytest.warns(Notice, match="direction, 1 repeated edge"):
        assert read_graph(path).number_of_edges() == 1


@pytest.mark.parametrize(
    ("format", "networkx_write", "networkx_read"),
    [
        ("edgelist", nx.write_edgelist, nx.read_weighted_edgelist),
        ("gml", nx.write_gml, nx.read_gml),
        ("graphml", nx.write_graphml, nx.read_graphml),
        ("gexf", nx.write_gexf, nx.read_gexf),
        ("pajek", nx.write_pajek, lambda path: nx.Graph(nx.read_pajek(path))),
    ],
)
def test_write_graph_agrees_with_networkx_without_suffix(
    directory, format, networkx_write, networkx_read
):
    graph = nx.relabel_nodes(nx.les_miserables_graph(), {"Javert": "Éponine", "Marius": "007"})
    path = directory / "nameless"
    networkx_write(graph, path)
    assert get_weights(read_graph(path)) == get_weights(graph)
    write_graph(graph, path, format)
    assert get_weights(networkx_read(path)) == get_weights(graph)


@given(size=st.sampled_from([1, 2, 5, 62, 63, 130]), seed=st.integers(0, 99))
def test_graph6_agrees_with_networkx(directory, size, seed):
    graph, path = nx.gnp_random_graph(size, 0.1, seed), directory / "graph.g6"
    write_graph(graph, path)
    assert path.read_bytes() == nx.to_graph6_bytes(graph, header=False)
    for code in (path.read_bytes(), nx.to_graph6_bytes(graph), nx.to_sparse6_bytes(graph)):
        (directory / "code").write_bytes(code)
        assert summarize_graph(read_graph(directory / "code")) == summarize_graph(graph)


def test_matrix_market_agrees_with_scipy(directory):
    graph, path = nx.karate_club_graph(), directory / "karate.mtx"
    adjacency = nx.to_scipy_sparse_array(graph, weight=None)
    write_graph(adjacency, path)
    assert (scipy.io.mmread(path, spmatrix=False) != adjacency).nnz == 0
    scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph))
    assert (read_network(path, weights=False).to_sparse() != adjacency).nnz == 0
    assert (read_network(path).to_sparse() != nx.to_scipy_sparse_array(graph)).nnz == 0


@pytest.mark.parametrize(
    ("graph", "name", "cause"),
    [
        (nx.empty_graph(2), "existing.csv", "no edges"),
        (nx.Graph([(1, "1")]), "existing.gml", "same name"),
        (nx.Graph([("a\nb", "c")]), "existing.net", "one line"),
        (nx.DiGraph([(0, 1)]), "existing.g6", "direction"),
        (nx.path_graph(2), "existing.xlsx", "unknown graph format"),
    ],
)
def test_write_graph_rejects_unrepresentable_graph_and_preserves_file(tmp_path, graph, name, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=cause):
        write_graph(graph, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_write_graph_rejects_large_graph6(directory):
    with pytest.raises(TooLargeError):
        write_graph(Network(range(10**6), np.array([[1, 0]])), directory / "large.g6")


def test_write_graph_gzips_edge_list_without_header(directory):
    write_graph(Network(range(3), np.array([[1, 0], [2, 0]])), directory / "bare.txt.gz")
    assert gzip.decompress((directory / "bare.txt.gz").read_bytes()) == b"1 0\n2 0\n"


def test_network_simplifies_multigraph_with_one_notice():
    with pytest.warns(Notice, match="direction, 1 loop, 1 repeated edge"):
        network = Network.of(nx.MultiDiGraph([(0, 1, {"weight": 2}), (1, 0), (1, 1), (2, 1)]))
    assert network.degrees.tolist() == [1, 2, 1]


def test_command_passes_options_to_reader(command, directory):
    path = directory / "pets.csv"
    path.write_bytes("Title\ncat:dog:é\nx:a:b\nx:b:c\n".encode("cp1252"))
    assert command("probability", path).is_refusal("--encoding")
    options = ["--encoding", "cp1252", "--separator", ":", "--skip-lines", 1, "--header"]
    options += ["--columns", "2,3", "--comments", "none", "--input-format", "edgelist"]
    outcome = command("probability", path, *options, "--format", "json")
    assert '"probability": "1"' in outcome.out


@pytest.mark.parametrize("suffix", [*NAMED_SUFFIXES, "mtx"])
def test_write_graph_round_trips_weights_exactly(directory, suffix):
    network = Network(range(4), np.array([[1, 0], [2, 0], [3, 2]]))
    for values in [1 / 3, 1e-5, -2e30], [1999, 2000, 2001]:
        write_graph(replace(network, weights=np.array(values)), directory / f"heavy.{suffix}")
        assert read_network(directory / f"heavy.{suffix}").weights.tolist() == values


@pytest.mark.parametrize(
    ("suffix", "networkx_read"),
    [("gml", nx.read_gml), ("graphml", nx.read_graphml), ("gexf", nx.read_gexf)],
)
def test_write_graph_preserves_attribute_types(directory, suffix, networkx_read):
    graph = nx.path_graph("abc")
    graph.nodes["a"].update(module=np.int64(3), code="007", fraction=1e-7, note='<"é" & {}>')
    graph.nodes["b"].update(module=0, code="1.2", fraction=2)
    write_graph(graph, path := directory / f"marked.{suffix}")
    for restored in networkx_read(path), read_graph(path):
        for node, record in graph.nodes.items():
            assert {key: restored.nodes[node].get(key) for key in record} == record
        assert type(restored.nodes["a"]["module"]) is int
        assert "module" not in restored.nodes["c"]


@pytest.mark.parametrize("suffix", ["gml", "graphml", "gexf"])
def test_write_graph_renames_reserved_attributes(directory, suffix):
    attributes = {"id": [5, 6], "name": ["x", "y"], "label": ["p", "q"]}
    network = Network(range(2), np.array([[0, 1]]), attributes=attributes)
    write_graph(network, directory / f"clash.{suffix}")
    restored = read_network(directory / f"clash.{suffix}")
    assert restored.names == ["0", "1"]
    assert all(values in restored.attributes.values() for values in attributes.values())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("suffix", "networkx_read", "igraph_read", "name_key"),
    [
        ("txt", nx.read_edgelist, igraph.Graph.Read_Ncol, "name"),
        ("gml", nx.read_gml, igraph.Graph.Read_GML, "label"),
        ("graphml", nx.read_graphml, igraph.Graph.Read_GraphML, "name"),
        ("net", nx.read_pajek, igraph.Graph.Read_Pajek, "name"),
    ],
)
def test_write_graph_names_are_read_by_networkx_and_igraph(
    directory, suffix, networkx_read, igraph_read, name_key
):
    names = ["R&D", "007", "a<b", "x/y", "50%", "&amp", *["Zoë"] * (suffix != "gml")]
    write_graph(nx.path_graph(names), path := directory / f"names.{suffix}")
    assert set(networkx_read(path)) == set(igraph_read(str(path)).vs[name_key]) == set(names)


def test_network_converts_graphs_of_every_library():
    matrix = np.array([[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]])
    graphs = [
        matrix,
        scipy.sparse.coo_array(matrix),
        pandas.DataFrame(matrix),
        nx.from_numpy_array(matrix),
        igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": [2, 0.5]}),
    ]
    for graph in graphs:
        assert (Network.of(graph).to_sparse().toarray() == matrix).all()
        assert (Network.of(graph, weights=False).to_sparse().toarray() == (matrix > 0)).all()
    assert (Network.of(np.array([[1, 0], [2, 1]])).to_sparse().toarray() == (matrix > 0)).all()
    with pytest.raises(InputError, match="did you mean 'weight'"):
        Network.of(graphs[-1], weights="wieght")


@pytest.mark.parametrize(
    ("suffix", "networkx_read"),
    [("gml", nx.read_gml), ("graphml", nx.read_graphml), ("gexf", nx.read_gexf)],
)
def test_write_graph_keeps_attribute_keys_distinct(directory, suffix, networkx_read):
    keys = ["my key", "my_key", "my_key_2", "名前", "年齢", "1st", "node_1st"]
    keys += ["id", "node_id", "name", "node_name", "label", "node_label"]
    attributes = {key: [100 + index, None] for index, key in enumerate(keys)}
    path = directory / f"keys.{suffix}"
    with pytest.warns(Notice, match="is written as"):
        write_graph(Network(["a", "b"], np.array([[0, 1]]), attributes=attributes), path)
    restored = read_network(path)
    assert restored.names == ["a", "b"]
    assert sorted(restored.attributes.values()) == list(attributes.values())
    for key in ("my_key", "my_key_2", "node_1st", "node_id", "node_name", "node_label"):
        assert restored.attributes[key] == attributes[key]
    assert set(range(100, 100 + len(keys))) <= set(networkx_read(path).nodes["a"].values())


@pytest.mark.parametrize(
    ("graph", "suffix", "hint"),
    [
        (nx.empty_graph(["a", "b"]), "csv", "GraphML or GML"),
        (nx.Graph([(" a", "b\tc")]), "txt", "GraphML or GML"),
        (nx.DiGraph([("a", "b")]), "g6", "another format"),
    ],
)
def test_write_graph_hint_names_working_format(directory, graph, suffix, hint):
    with pytest.raises(InputError, match=hint):
        write_graph(graph, directory / f"hint.{suffix}")
    for path in directory / "hint.graphml", directory / "hint.gml":
        write_graph(graph, path)
        assert summarize_graph(read_graph(path, directed=True)) == summarize_graph(graph)


def test_network_of_keeps_attributes_whose_keys_have_equal_strings():
    graph = nx.path_graph(2)
    graph.nodes[0].update({1: "integer", "1": "string"})
    with pytest.warns(Notice, match="attribute 1 is renamed '1_2'"):
        attributes = Network.of(graph).attributes
    assert attributes == {"1": ["string", None], "1_2": ["integer", None]}
