import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet import InputError, Model
from irnet.families import family_and_model, parse_family


@pytest.mark.parametrize(
    ("name", "size", "degrees"),
    [
        ("star", 5, (4, 1, 1, 1, 1)),
        ("path", 5, (2, 2, 2, 1, 1)),
        ("One_Defect", 5, (3, 2, 1, 1, 1)),
        ("defects:2", 6, (3, 2, 2, 1, 1, 1)),
        ("two-hub:2", 7, (4, 3, 1, 1, 1, 1, 1)),
        ("book", 5, (4, 4, 2, 2, 2)),
        ("book-defect-b", 6, (4, 4, 3, 3, 2, 2)),
        ("book-defect-c", 6, (5, 4, 3, 2, 2, 2)),
        (" 10-20, 20-30 @ 30 ", 5, (3, 2, 1, 1, 1)),
    ],
)
def test_members_have_the_degrees_of_their_family(name, size, degrees):
    assert parse_family(name).shape(size).degrees == degrees


def test_a_book_follows_the_links_of_the_model():
    family, _ = family_and_model("book", Model(links=3))
    assert family.shape(7).degrees == (6, 6, 6, 3, 3, 3, 3)
    with pytest.raises(InputError, match="1 link"):
        family_and_model("star", Model(links=2))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stra", "did you mean 'star'"),
        ("star:3", "unknown family"),
        ("defects", "needs a number"),
        ("defects:1e9", "at most 30"),
        ("0-1,1-2", "at the end"),
        ("0-1,1+2@0", "character 6"),
        ("0-1,1-1@0", "joined to itself"),
        ("0-1,1-0@0", "given twice"),
        ("0-1@2", "in no edge"),
        ("0-1@0,0", "given twice"),
        ("0-1@0;", "character 6"),
        ("", "expected a node"),
        (",".join(f"{n}-{n + 1}" for n in range(12)) + "@0", "at most 12 nodes"),
        ("0-" + "9" * 5000 + "@0", "at most 1000 characters"),
    ],
)
def test_a_malformed_family_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_family(text)


PIECES = st.sampled_from([*"0123-,@: \n²٣", "0-1", "1-2,", "defects:", "two-hub", "book", "e9"])
ARBITRARY_TEXT = st.text(max_size=20) | st.lists(PIECES, max_size=12).map("".join)
VALID_TEXT = st.from_regex(
    r" ?(star|path|book|(defects|two-hub):[12]?[1-9]|0 ?- ?1(, ?[01]-2(,[0-2]-3)?)? ?@[01]) ?",
    fullmatch=True,
)


@given(valid_text=VALID_TEXT, texts=st.lists(ARBITRARY_TEXT, max_size=20))
def test_parse_family_accepts_valid_text_and_otherwise_raises_one_line(valid_text, texts):
    assert parse_family(valid_text).name == valid_text.replace(" ", "")
    for text in [valid_text, *texts]:
        try:
            family = parse_family(text)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert parse_family(family.name) == family


@given(st.lists(st.integers(0, 6), min_size=5, max_size=5), st.integers(0, 6))
def test_a_written_skeleton_is_read_back(code, hub):
    tree = nx.from_prufer_sequence(code)
    family = parse_family(",".join(f"{u}-{v}" for u, v in tree.edges) + f"@{hub}")
    tree.add_edges_from([(hub, 7), (hub, 8)])
    assert nx.utils.edges_equal(family.shape(9).edges, tree.edges)
