"""Where the edges of a table begin."""

import pytest

from irnet.io.delimited import parse_table
from irnet.io.header import split_edge_header

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


@pytest.mark.parametrize(
    ("text", "requested", "names", "first_line"),
    [
        ("100,\n101,100", [], [], 1),
        ("comment_id,parent_id\na,\nb,a", [], ["comment_id", "parent_id"], 2),
        ("Export\ncase,infector\na,\nb,a", ["CASE"], ["case", "infector"], 3),
        ("# FromNodeId ToNodeId\n1 2", [], ["FromNodeId", "ToNodeId"], 2),
        ("# two words\n1 2", [], [], 2),
        ('"u" "v"\n"1" 5 6\n"2" 6 7', [], ["", "u", "v"], 2),
    ],
)
def test_split_edge_header_finds_the_names_and_the_first_row(text, requested, names, first_line):
    table = split_edge_header(parse_table(text), None, requested)
    assert (list(table.column_names), table.line_numbers[0]) == (names, first_line)
