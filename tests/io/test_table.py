"""Headers, column lookup and numeric values of a parsed table."""

import numpy as np
import pytest

from irnet.errors import InputError
from irnet.io.delimited import parse_table


def test_split_header_shifts_the_names_over_row_names():
    table = parse_table('"s1" "s2"\n"g" 1 2\n').split_header(has_row_names=True)
    assert [column.label for column in table.columns] == ["1", "s1", "s2"]


def test_find_column_prefers_the_exact_letter_case():
    table = parse_table("k,K,Ab,AB,To\n1,2,3,4,5").split_header()
    assert [table.find_column(name).index for name in ("K", "to", 3)] == [1, 4, 2]
    with pytest.raises(InputError, match="unknown column 'ab'"):
        table.find_column("ab")


def test_to_matrix_reads_missing_values_infinities_and_decimal_commas():
    table = parse_table("0,5;NA;-Inf\n1,200;−2;\n", separator=";")
    expected = [[0.5, np.nan, -np.inf], [1.2, -2, np.nan]]
    np.testing.assert_array_equal(table.to_matrix(table.columns, "hint"), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1;2\n1;high", "'high'"), ("1;950\n2;1,200", "thousands"), ("0,5;1\n1;1.2", "decimal comma")],
)
def test_to_matrix_rejects_a_cell_by_its_line(text, cause):
    table = parse_table(text, separator=";")
    with pytest.raises(InputError, match=f"line 2 .*{cause}.*; hint"):
        table.to_matrix(table.columns, "hint")
