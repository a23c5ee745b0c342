"""Columns of times give the right order, or an error."""

import numpy as np
import pytest

from irnet.errors import InputError
from irnet.io.delimited import parse_table
from irnet.io.times import parse_times

DAY = 86400


def compute_steps(cells, date_order=None):
    table = parse_table("\n".join(f"x;{cell}" for cell in cells), separator=";")
    return np.diff(parse_times(table.columns[1], date_order)).tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1700000000000000001", "1700000000000000002"], [1]),
        (["0,5", "2"], [1.5]),
        (["2024-01-01T02:00+01:00", "2024-01-01 00:30"], [-1800]),
        (["2024-01-02 10:00:00 UTC", "2024-02-01 10:00:00 UTC"], [30 * DAY]),
        (["2024/1/2", "2024/2/1"], [30 * DAY]),
        (["12/03/2024", "13/03/2024", "01/04/2024"], [DAY, 19 * DAY]),
        (["3/12/24 11:00 PM", "3/13/24 1:00 AM"], [7200]),
        (["31.01.2024 23:00", "01.02.2024 00:00"], [3600]),
        (["Wed Mar 01 00:00:00 +0000 2023", "Wed Mar 01 00:00:00 -0100 2023"], [3600]),
        (["31-Jan-24", "01-Feb-24"], [DAY]),
        (["1 March 2024 10:00 EST", "2 March 2024 10:00 EST"], [DAY]),
    ],
)
def test_parse_times_gives_the_intervals(cells, expected):
    assert compute_steps(cells) == expected


def test_parse_times_accepts_ambiguous_dates_that_sort_alike():
    assert min(compute_steps(["01/03/2024", "02/03/2024", "12/03/2024"])) > 0


def test_parse_times_rejects_a_swap_that_changes_the_order():
    cells = ["01/02/2024", "02/01/2024"]
    with pytest.raises(InputError, match=r"line 1 .* date_order='dmy' or date_order='mdy'"):
        compute_steps(cells)
    assert (compute_steps(cells, "dmy"), compute_steps(cells, "mdy")) == ([-30 * DAY], [30 * DAY])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["13/01/2024", "01/13/2024"], "not a date in the column's order"),
        (["2024-01-01", "soon"], "neither a number nor a date"),
        (["2024-01-01", "Jan 2"], "no year"),
        (["1", "NA"], "a time is required"),
        (["1 Nov 2024 01:30 EDT", "1 Nov 2024 01:10 EST"], "time zone"),
    ],
)
def test_parse_times_rejects_a_cell_by_its_line(cells, cause):
    with pytest.raises(InputError, match=f"line 2 .*{cause}"):
        compute_steps(cells)
