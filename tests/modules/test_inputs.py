"""`find_modules` reads a path, and its result names the columns that were used."""

import json

import networkx as nx
import pytest

from irnet import InputError, find_modules

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


@pytest.fixture
def path(tmp_path):
    rows = [f"{u},{v},{1 + (u == 0)},{u + v}" for u, v in nx.barbell_graph(5, 0).edges]
    (tmp_path / "edges.csv").write_text("\n".join(["from,to,calls,age", *rows]))
    return tmp_path / "edges.csv"


def test_find_modules_reads_path_with_options(path):
    result = find_modules(str(path), weights="calls", columns="from,to")
    assert sorted(map(sorted, result.modules)) == [list("01234"), list("56789")]
    assert set(result.network.weights) == {1, 2}


def test_command_reports_columns_of_edge_list(command, path):
    arguments = ("modules", path, "--weights", "calls")
    record = json.loads(command(*arguments, "--format", "json").out)
    assert record["columns"] == {"source": "from", "target": "to", "weight": "calls"}
    assert "from (source), to (target), calls (weight)" in command(*arguments).out


def test_find_modules_rejects_file_option_for_graph():
    with pytest.raises(InputError, match="columns= does not apply to a Graph"):
        find_modules(nx.path_graph(3), columns="1,2")
