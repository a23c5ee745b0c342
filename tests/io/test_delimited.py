"""The parser returns the cells that were written, whatever they contain."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet.errors import InputError, TooLargeError
from irnet.io.delimited import MAX_COLUMN_COUNT, parse_table


def parse_rows(text, **options):
    table = parse_table(text, **options)
    return [table.get_row(index) for index in range(len(table))]


@given(
    st.lists(st.tuples(*[st.text('a ,;"#\n', max_size=4).map("z{}z".format)] * 2), min_size=1),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(",;\t "),
)
def test_parse_table_returns_the_fields_that_csv_wrote(rows, quoting, delimiter):
    stream = io.StringIO()
    csv.writer(stream, quoting=quoting, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert parse_rows(stream.getvalue(), separator=delimiter) == list(map(list, rows))


@pytest.mark.parametrize(
    ("text", "format", "last_row"),
    [
        ("a,b\nA;B,C\nC,D;E", "csv", ["C", "D;E"]),
        ("a;b\nLee, A;Ray, B\nRay, B;Fox, C", "csv", ["Ray, B", "Fox, C"]),
        ("g;1,5;2,5\nh;0,5;3,5", "csv", ["h", "0,5", "3,5"]),
        ("a\tb\nb\tc", "csv", ["b", "c"]),
        ("1 2\t3 4\n3 4\t5 6", "tsv", ["3 4", "5 6"]),
        ("1 2\t3\n3 4\t5", None, ["3", "4", "5"]),
        ("Ann Lee\tBob Ray", None, ["Ann Lee", "Bob Ray"]),
        ("Homo sapiens A,Homo sapiens B", None, ["Homo sapiens A", "Homo sapiens B"]),
        ('x "c,d"', None, ["x", "c,d"]),
        ('"a", "b"', None, ["a", "b"]),
        ("  a    b   c # note", None, ["a", "b", "c"]),
        ('"#a",b', None, ["#a", "b"]),
        ('!Series_title\t"A\n"ID"\t"S1"\n"g"\t1\n!series_matrix_table_end', None, ["g", "1"]),
    ],
)
def test_parse_table_chooses_the_delimiter(text, format, last_row):
    assert parse_rows(text, format=format)[-1] == last_row


def test_parse_table_rejects_two_delimiters_that_both_fit():
    with pytest.raises(InputError, match="separator='comma' or separator='semicolon'"):
        parse_table("A;B,C\nC,D;E", format="csv")
    assert parse_rows("A;B,C\nC,D;E", separator="comma")[0] == ["A;B", "C"]
    assert parse_rows("A;B,C\nC,D;E", separator="semicolon")[0] == ["A", "B,C"]


def test_parse_table_counts_lines_across_comments_and_quoted_line_breaks():
    table = parse_table('# a\n1,"x\n#y"\n\n# wide,b,c,d\n2,z\n#b\n3,z\n', format="csv")
    assert table.line_numbers.tolist() == [2, 6, 8]
    assert table.comment_line_numbers.tolist() == [1, 5, 7]


@pytest.mark.parametrize("row_count", [3, 300])
def test_parse_table_splits_a_space_delimited_row_among_tabs(row_count):
    rows = parse_rows("1\t2\n" * row_count + "3 4\n5\t6\n")
    assert rows == [["1", "2"]] * row_count + [["3", "4"], ["5", "6"]]


@pytest.mark.parametrize(
    ("last_row", "options"),
    [
        (["Ann Lee", "6"], {}),
        (["5", "", "6"], {}),
        (["5", "6"], {"format": "tsv"}),
        (["5", "6"], {"separator": "tab"}),
    ],
)
def test_parse_table_keeps_tabs_that_are_declared_or_significant(last_row, options):
    text = "1\t2\n" * 300 + "3 4\n" + "\t".join(last_row)
    assert parse_rows(text, **options)[-2:] == [["3 4"], last_row]


def test_parse_table_keeps_a_wide_row_after_the_sample():
    assert parse_rows("1,2\n" * 300 + "1,2,3,4,5\n")[-2:] == [["1", "2"], list("12345")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('1,2\n2,"3\n3,4\n', "line 2 .* never closes"), ('1,2\n#a,"b\n2,"3"\n', "line 2 .* comment")],
)
def test_parse_table_rejects_a_quote_that_hides_rows(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_table(text, format="csv")


@pytest.mark.parametrize(
    ("row_count", "width"), [(1, MAX_COLUMN_COUNT + 1), (10_000, MAX_COLUMN_COUNT // 2)]
)
def test_parse_table_rejects_a_row_past_the_limits(row_count, width):
    with pytest.raises(TooLargeError, match="fields"):
        parse_table("1,2\n" * row_count + ",".join("1" * width))
