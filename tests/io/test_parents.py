"""Roots and ids in a table of parents."""

import re

import pytest

from irnet.errors import InputError
from irnet.io.reading import read_listing

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


@pytest.mark.parametrize("header", ["parent_id,id", "infector,case"])
@pytest.mark.parametrize("marker", ["", "NULL", "-1"])
def test_read_listing_reads_a_root_as_a_node_with_no_edge(write_table, header, marker):
    text = f"{header}\n{marker},a\na,b\n{marker},c\nb,d\n"
    for spelling in text, re.sub("(.*),(.*)", r"\2,\1", text):
        listing = read_listing(write_table(spelling), header=True)
        assert (listing.names, listing.edges.tolist()) == (list("badc"), [[0, 1], [2, 0]])
        assert listing.line_numbers.tolist() == [3, 5]


@pytest.mark.parametrize(
    ("text", "name"),
    [("id,parent\nNA,\nb,NA", "NA"), ("id,parent\n-1,\n2,-1", "-1"), ("a,b\na,NA\nb,a", "NA")],
)
def test_read_listing_keeps_a_node_that_is_named_like_a_marker(write_table, text, name):
    listing = read_listing(write_table(text))
    assert listing.names.index(name) in listing.edges


def test_read_listing_needs_ids_to_be_unique_only_within_a_group(write_table):
    rows = [f"{tree},x,{link}" for tree in "st" for link in (",a", "a,b", "b,c")]
    path = write_table("\n".join(["tree,note,reply_to,post", *rows]))
    listing = read_listing(path, group_column="tree")
    assert listing.used_columns == {"source": "post", "target": "reply_to"}
    assert listing.columns["tree"].cells.to_pylist() == list("sstt")


def test_read_listing_rejects_parents_that_were_rounded(write_table):
    with pytest.raises(InputError, match=r"line 3 .* rounded"):
        read_listing(write_table("id,parent_id\n1600000000000000001,\n1600000000000000002,1.6e+18"))


def test_read_listing_finds_parents_that_begin_after_the_sample(write_table):
    rows = [f"x,p{n}," for n in range(1500)] + [f"x,c{n},p{n // 2}" for n in range(99)]
    listing = read_listing(write_table("\n".join(["note,post,reply_to", *rows])), header=True)
    assert (listing.used_columns["target"], len(listing.edges)) == ("reply_to", 99)
