import numpy as np
import pytest

from irnet.errors import InputError, Notice
from irnet.io.graph_parsers.assembly import (
    SparseColumn,
    add_edge_weights,
    add_node_attributes,
    create_listing,
    resolve_endpoints,
    unescape_entities,
)
from irnet.io.graph_parsers.tokens import pack_strings

PATH = create_listing(["1", "2", "3"], np.array([[0, 1], [1, 2]]), arc_count=0)


def test_resolve_endpoints_compares_ids_as_text():
    assert resolve_endpoints(pack_strings(["7", "007", "007", "7"]), 2).tolist() == [[1, 0]]
    with pytest.raises(InputError, match="several nodes have the id 'a'"):
        resolve_endpoints(pack_strings(["a", "b", "a"]), 3)
    with pytest.raises(InputError, match="edge 2 ends at 'c'"):
        resolve_endpoints(pack_strings(["a", "b", "a", "b", "b", "c"]), 2)


def test_add_node_attributes_keeps_ids_when_labels_repeat():
    with pytest.warns(Notice, match="labels repeat"):
        listing = add_node_attributes(PATH, {"label": SparseColumn([0], ["2"])}, ["label"])
    assert (listing.names, listing.attributes) == (PATH.names, {"label": ["2", None, None]})


def test_add_node_attributes_drops_attribute_with_conflicting_values():
    columns = {"size": SparseColumn([1, 1], [4, 5]), "kind": SparseColumn([1, 1], ["x", "x"])}
    with pytest.warns(Notice, match="'size': node '2' has several values"):
        assert add_node_attributes(PATH, columns, []).attributes == {"kind": [None, "x", None]}


def test_add_edge_weights_counts_missing_value_as_one():
    columns = {"value": SparseColumn([1], [5]), "cost": SparseColumn([0], [2], default=3)}
    assert add_edge_weights(PATH, columns, True).weights.tolist() == [1, 5]
    assert add_edge_weights(PATH, columns, "cost").weights.tolist() == [2, 3]


def test_unescape_entities_leaves_other_ampersands():
    assert unescape_entities("&eacute;&#233;&#xe9; a?b&copy=1 &notes;") == "ééé a?b&copy=1 &notes;"
