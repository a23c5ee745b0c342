import pytest

from irnet.errors import InputError
from irnet.io.graph_parsers import parse_graph

PAIR = '<node id="a"/><node id="名"/><edge source="a" target="名"/>'
GEXF_WEIGHT = '<attributes class="edge"><attribute id="weight" title="Weight"/></attributes>'


def create_graphml(body, keys=""):
    return f'<graphml>{keys}<graph edgedefault="undirected">{body}</graph></graphml>'.encode()


def create_gexf(edges, declarations=""):
    nodes = '<nodes><node id="a"><nodes><node id="b" label="B"/></nodes></node></nodes>'
    return f'<gexf><graph mode="dynamic">{declarations}{nodes}{edges}</graph></gexf>'.encode()


def test_parse_graphml_assigns_nested_data_to_its_owner():
    inner = '<graph><data key="k">0</data><node id="a"><data key="k">1</data></node></graph>'
    body = f'<node id="g">{inner}<data key="k">2</data></node><data key="k">3</data>'
    key = '<key id="k" for="all" attr.name="size" attr.type="int"><default>9</default></key>'
    listing = parse_graph(create_graphml(body + '<node id="c"/>', key), "graphml")
    assert (listing.names, listing.attributes) == (["g", "a", "c"], {"size": [2, 1, 9]})


def test_parse_graphml_scopes_edge_default_to_its_graph():
    group = f'<node id="g"><graph edgedefault="directed">{PAIR}</graph></node>'
    assert parse_graph(create_graphml(group), "graphml").directed
    mixed = parse_graph(create_graphml(group + '<edge source="g" target="a"/>'), "graphml")
    assert (mixed.directed, mixed.unread) == (False, "the direction of some edges")


def test_parse_graphml_reads_deep_nesting():
    body = "".join(f'<node id="{i}"><graph>' for i in range(3000)) + "</graph></node>" * 3000
    assert len(parse_graph(create_graphml(body), "graphml").names) == 3000


def test_parse_graphml_takes_first_label_of_yed_group():
    labels = "<y:NodeLabel> Open <y:Model/></y:NodeLabel><y:NodeLabel>Closed</y:NodeLabel>"
    body = f'<node id="g"><data key="d"><y:Group>{labels}<node id="x"/></y:Group></data></node>'
    listing = parse_graph(create_graphml(body), "graphml")
    assert (listing.names, listing.attributes) == (["Open"], {})


def test_parse_graphml_merges_keys_with_one_name(parse_edges):
    keys = '<key id="i" for="edge" attr.name="weight" attr.type="long"/>'
    keys += '<key id="f" for="edge" attr.name="weight" attr.type="double"/>'
    edge = '<edge source="a" target="a"><data key="{}">{}</data></edge>'
    body = '<node id="a"/>' + edge.format("f", 0.5) + edge.format("i", 3) + edge.format("f", 2.5)
    assert parse_edges(create_graphml(body, keys), "graphml") == "a-a:0.5 a-a:3 a-a:2.5"


def test_parse_graphml_accepts_namespace_prefix(parse_edges):
    text = create_graphml(PAIR).replace(b"<", b"<g:").replace(b"<g:/", b"</g:")
    assert parse_edges(text, "graphml") == "a-名"


@pytest.mark.parametrize(
    ("declared", "actual", "needs_option"),
    [("UTF-16", "utf-16", False), ("UTF-8", "utf-16", True), ("Shift_JIS", "shift_jis", True)],
)
def test_parse_graphml_decodes_as_declared_or_as_hinted(
    parse_edges, declared, actual, needs_option
):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + create_graphml(PAIR).decode()
    if needs_option:
        with pytest.raises(InputError, match="name its encoding"):
            parse_graph(text.encode(actual), "graphml")
    else:
        assert parse_edges(text.encode(actual), "graphml") == "a-名"
    assert parse_edges(text.encode(actual), "graphml", encoding=actual) == "a-名"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<graphml><graph><node id='a'>", "invalid GraphML: no element found: line 1"),
        (b"<graphml><graph/><graph/></graphml>", "several graphs"),
        (b"<graphml/>", "no graph"),
        (create_graphml("\n<node/>"), "line 2 has no 'id'"),
        (create_graphml('<edge source="a"/>'), "line 1 has no 'target'"),
        (create_graphml("<node id='g'><graph><hyperedge/></graph></node>"), "hyperedges"),
        (create_graphml("<node id='g'><locator/></node>"), "another file"),
    ],
)
def test_parse_graphml_names_cause_of_error(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(data, "graphml")


@pytest.mark.parametrize("declarations", ["", GEXF_WEIGHT])
def test_parse_gexf_accepts_weight_only_if_constant(parse_edges, declarations):
    value = '<attvalue for="weight" value="{}" start="1"/>'
    edges = f'<edge source="a" target="b" weight="1"><attvalues>{value * 2}</attvalues></edge>'
    edges += '<edge source="b" target="a" weight="4"/>'
    constant, changing = (create_gexf(edges.format(9, last), declarations) for last in (9, 3))
    assert parse_edges(constant, "gexf") == "a-B:9 B-a:4"
    assert parse_graph(constant, "gexf").unread == "times"
    with pytest.raises(InputError, match=r"edge 1 has several values.*weights=False"):
        parse_graph(changing, "gexf")
    assert parse_edges(changing, "gexf", weights=False) == "a-B B-a"
