"""Square tables, read as adjacency matrices."""

import numpy as np
import pytest

from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0", "abc"),
        ("Friends\n\nname;a;b;c\na;0;2,0;0\nb;2,0;0;3\nc;0;3;0", "abc"),
        ('"a" "b" "c"\n"a" 0 2 0\n"b" 2 0 3\n"c" 0 3 0', "abc"),
        (",c,a,b\na,0,0,2\nb,3,2,0\nc,0,0,3", "abc"),
        (",a,b,c\na,,,\nb,2,,\nc,,3,", "abc"),
        (",a,b,c\na,0,,0\nb,2,0,3\nc,0,3,0", "abc"),
        ("a,b,c\n0,2,0\n2,0,3\n0,3,0", "abc"),
        ("a,0,2,0\nb,2,0,3\nc,0,3,0", "abc"),
        (",0,1,2\n0,0,2,0\n1,2,0,3\n2,0,3,0", "012"),
        ("0 2 0\n2 0 3\n0 3 0", "123"),
    ],
)
def test_read_network_recognizes_a_matrix(write_table, text, names):
    network = read_network(write_table(text))
    assert network.names == list(names)
    assert network.to_sparse().toarray().tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]


def test_read_network_keeps_the_first_row_of_an_unlabelled_matrix(write_table):
    matrix = np.add.outer(np.arange(5), np.arange(5)) * (1 - np.eye(5))
    np.savetxt(path := write_table(""), matrix, delimiter=",")
    assert (read_network(path).to_sparse().toarray() == matrix).all()


def test_read_network_reads_three_weighted_edges_as_a_matrix_only_on_request(write_table):
    path = write_table("1 2 5\n2 3 6\n3 4 7")
    assert read_network(path).weights.tolist() == [5, 6, 7]
    assert len(read_network(path, directed=True, format="matrix").edges) == 6
