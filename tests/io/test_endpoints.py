"""The columns of nodes are the right ones, or the error names the option that selects them."""

import csv
import io
import random
import re
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irnet.errors import InputError
from irnet.io.reading import read_listing
from irnet.io.times import parse_times

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

PARENTS = [None, 0, 1, 0, 3, 3, 2, 2, 0, 3, 9, 3, 0, 12, 3, 9, 9, 16, 0, 3]
ID_FORMATS = {
    "from 0": str,
    "from 1": lambda node: str(node + 1),
    "large": lambda node: str(5000 + 7 * node),
    "snowflake": lambda node: str(1_600_000_000_000_000_001 + 4_194_304_017 * node),
    "text": "k{}x".format,
}
COLUMN_NAMES = [
    ("id", "parent_id"),
    ("comment_id", "parent_id"),
    ("child", "parent"),
    ("status_id", "in_reply_to_status_id"),
    ("case", "infector"),
]
DATE_FORMATS = [
    "%s",
    "%Y-%m-%d %H:%M",
    "%d/%m/%Y %H:%M",
    "%m/%d/%y %I:%M %p",
    "%a %b %d %H:%M:%S +0000 %Y",
]
TEXTS = ["ok", "#spring", 'Nice, "very"\n#spring\n\n% 1,2;3', "a;b\tc", "", "# 1", "5", "NA"]


@st.composite
def draw_reply_table(draw):
    """Return the suffix and the text of a file of `PARENTS`, its names and its id columns."""
    format_id = ID_FORMATS[draw(st.sampled_from(list(ID_FORMATS)))]
    names = list(map(format_id, range(len(PARENTS))))
    child, parent = draw(st.sampled_from(COLUMN_NAMES))
    marker = draw(st.sampled_from([None, "", "NA", "NULL", "\\N", "-1", "nan"]))
    float_suffix = draw(st.sampled_from(["", ".0"])) if names[0] in ("0", "1", "5000") else ""
    date_format, rng = draw(st.sampled_from(DATE_FORMATS)), random.Random(draw(st.integers(0, 99)))
    step = timedelta(hours=draw(st.sampled_from([1, 49])))
    depths = [0]
    for node in PARENTS[1:]:
        depths.append(depths[node] + 1)

    columns = {
        child: names,
        parent: [marker, *(names[node] + float_suffix for node in PARENTS[1:])],
        "created": [
            (datetime(2023, 1, 30) + node * step).strftime(date_format)
            for node in range(len(names))
        ],
    }
    extras = {
        "thread_id": [names[0]] * len(names),
        "author": [rng.choice(["ann", "bob", "cy", "di"]) for _ in names],
        "text": [rng.choice(TEXTS) for _ in names],
        "score": [rng.randrange(-2, 30) for _ in names],
        "depth": depths,
        "sentiment": [round(rng.random(), 2) for _ in names],
    }
    columns |= {name: extras[name] for name in extras if draw(st.booleans())}
    header = draw(st.permutations(list(columns)))
    rows = [[columns[name][node] for name in header] for node in range(marker is None, len(names))]
    if draw(st.booleans()):
        rng.shuffle(rows)
    if draw(st.booleans()):
        header, rows = ["", *header], [[index, *row] for index, row in enumerate(rows)]
    suffix, delimiter = draw(
        st.sampled_from([("csv", ","), ("csv", ";"), ("tsv", "\t"), ("txt", ",")])
    )
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows([header, *rows])
    return suffix, stream.getvalue(), names, f"{child},{parent}"


def read_in_time_order(path, **options):
    listing = read_listing(path, ["created"], weights=False, **options)
    edges = listing.edges[np.argsort(parse_times(listing.columns["created"]))]
    return [{listing.names[u], listing.names[v]} for u, v in edges]


def test_read_listing_reads_a_tree_in_any_dialect_or_names_the_option(tmp_path):
    counts = Counter()

    @settings(max_examples=5 * settings().max_examples)
    @given(draw_reply_table())
    def check_dialect(drawn):
        suffix, text, names, columns = drawn
        path = tmp_path / f"replies.{suffix}"
        path.write_text(text, newline="")
        solutions = {"columns": columns, "comments": "none"}
        options = {}
        while True:
            try:
                edges = read_in_time_order(path, **options)
                break
            except InputError as error:
                hinted = [key for key in solutions if f"{key}={solutions[key]!r}" in str(error)]
                assert hinted, str(error)
                options[hinted[0]] = solutions.pop(hinted[0])
        assert edges == [{names[node], names[PARENTS[node]]} for node in range(1, len(names))]
        counts["rejected" if options else "accepted"] += 1

    check_dialect()
    assert counts["rejected"] < 0.15 * counts.total()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Id,Target,Source\n7,2,1\n8,3,2", ("Source", "Target")),
        ("at,infector,case\n5,NA,a\n6,a,b\n7,a,c", ("case", "infector")),
        ("post,comment,reply_to\n70,71,70\n70,72,71\n70,73,71", ("comment", "reply_to")),
        ("source,id,reply_to,n\nweb,a,,1\nweb,b,a,1\napp,c,a,1", ("id", "reply_to")),
        ("at,id,parent_id\n5,b,a\n6,c,a\n7,d,a", ("id", "parent_id")),
        ("id,infector,age\n1,,3\n2,1,1\n3,1,2\n4,2,2", ("id", "infector")),
        ("1 0 1\n2 0 1\n3 1 2\n4 1 1", ("1", "2")),
    ],
)
def test_read_listing_reports_the_columns_that_it_chose(write_table, text, expected):
    listing = read_listing(write_table(text), weights=False, header=text[0].isalpha())
    assert tuple(listing.used_columns.values()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,mother,father\na,,\nb,a,\nc,a,b\nd,c,b", ["id,mother", "id,father"]),
        ("id,reply_to,from,to\nm1,,a,b\nm2,m1,b,a\nm3,m1,c,a", ["id,reply_to", "from,to"]),
    ],
)
def test_read_listing_names_each_of_two_readings(write_table, text, expected):
    path = write_table(text)
    with pytest.raises(InputError) as raised:
        read_listing(path, header=True)
    assert re.findall("columns='(.*?)'", str(raised.value)) == expected
    for columns in expected:
        assert ",".join(read_listing(path, columns=columns).used_columns.values()) == columns
