import warnings

import pytest

from irnet.errors import Notice
from irnet.io.graph_parsers import parse_graph


@pytest.fixture(scope="session")
def parse_edges():
    """Parse text, and return its edges as ``a>b`` or ``a-b``, with any weight as ``:2.5``."""

    def parse_and_format(text, format, **options):
        data = text if isinstance(text, bytes) else text.encode()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Notice)
            listing = parse_graph(data, format, **options)
        separator = ">" if listing.directed else "-"
        edges = [separator.join(listing.names[node] for node in edge) for edge in listing.edges]
        if listing.weights is not None:
            edges = map("{}:{:g}".format, edges, listing.weights, strict=True)
        return " ".join(edges)

    return parse_and_format
