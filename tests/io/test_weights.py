"""Which column contains the weights, and how it is read."""

import pytest

from irnet.errors import InputError
from irnet.io.reading import read_network

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("a b 2\nb c 0.5", [2, 0.5]),
        ("a;b;2\nb;c;0,5", [2, 0.5]),
        ('a,b,"1,200"\nb,c,"0,5"', [1.2, 0.5]),
        ("a b −2\nb c +1e-3", [-2, 0.001]),
        ("a b\nb c 0.5", [1, 0.5]),
        ("a b {'colour': 'red', 'weight': np.float64(2.0)}\nb c {}", [2, 1]),
        ("from,to,calls\na,b,2\nb,c,7", [2, 7]),
        ("from,to,kind,score\na,b,kin,0.5\nb,c,work,7", [0.5, 7]),
        ("from,to,year,Weight,age\na,b,1999,2000,4\nb,c,1998,2001,5", [2000, 2001]),
        (",from,to,calls\n0,a,b,2\n1,b,c,7", [2, 7]),
        ("% sym positive\n1 2 5 1200000000\n2 3 6 1300000000", [5, 6]),
        ("a b 2\nb a 3\nb c 4\nc d 0", [5, 4]),
        ("a b 1\nb c 1", None),
        ("a b 1999\nb c 2004", None),
        ("a b 1200000000\nb c 1700000000", None),
        ("a,b,2024-01-31\nb,c,2024-02-01", None),
        ("from,to,time\na,b,0\nb,c,0.5", None),
        ("".join(f"{n} {n // 2} {n - 1}\n" for n in range(1, 20)), None),
        ("thread,child,parent\n0,a,b\n7,b,c", None),
        ("from,to,directed,calls\na,b,1,0.5\nb,c,1,7", [0.5, 7]),
        ("a,b,{'weight': 0.5, 'n': 2}\nb,c,{}", [0.5, 1]),
    ],
)
def test_read_network_finds_the_weights(write_table, text, weights):
    actual = read_network(write_table(text)).weights
    assert weights == (None if actual is None else actual.tolist())


def test_read_network_uses_the_requested_weights(write_table):
    path = write_table("from,to,age,weight\na,b,2,0\nb,c,7,8")
    for choice in "age", 3:
        network = read_network(path, weights=choice)
        assert (network.weights.tolist(), network.weight_source) == ([2, 7], "column 'age'")
    unweighted = read_network(path, weights=False)
    assert (unweighted.weights, len(unweighted.edges)) == (None, 2)


def test_probability_keeps_an_edge_of_weight_0(write_table, command):
    assert "2/3" in command("probability", write_table("1 0 0\n2 0 5\n3 0 7")).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("from,to,weight\na,b,2\nb,c,", "line 3 .* lacks column 'weight'"),
        ("a b 2\nb c NA\nc d 3", "line 2 .* lacks column 3"),
        ("a,b,2\nb,c,many\nc,d,3", "line 2 .* 'many'"),
        ("a b 2\nb c inf\nc d 3", "line 2 "),
        ("a;b;0,5\nb;c;1.200", "line 2 .* decimal comma"),
        ("a;b;950\nb;c;1,200", "line 2 .* thousands"),
    ],
)
def test_read_network_rejects_a_bad_weight_by_its_line(write_table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_network(write_table(text))


@pytest.mark.parametrize("name", ["distance", "Length_km", "p.value", "pvalue", "FDR"])
def test_read_network_rejects_a_lone_distance(write_table, name):
    path = write_table(f"from,to,{name}\na,b,0.5\nb,c,2")
    with pytest.raises(InputError, match=r"may be a distance.*weights=False, or weights="):
        read_network(path)
    assert read_network(path, weights=False).weights is None
    assert read_network(path, weights=name).weights.tolist() == [0.5, 2]


def test_read_network_rejects_weights_that_cancel(write_table):
    path = write_table("a b 1\nb a -1\nb c 2")
    with pytest.raises(InputError, match=r"'a' and 'b' add up to 0.*weights=False"):
        read_network(path)
    assert len(read_network(path, weights=False).edges) == 2
