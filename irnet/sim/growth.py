"""One network of any model."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray
lazy import networkx as nx
lazy from scipy.sparse import csr_array

from irnet.errors import unknown_name
from irnet.io.network import Network
from irnet.model import Model
from irnet.model.nucleus import Nucleus
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers import NodeByNode, choose_sampler
from irnet.support.resources import require_memory
from irnet.support.seeds import seed_from

BYTES_PER_EDGE = {"networkx": 700, "edges": 0, "sparse": 64, "network": 0, "nucleus": 56}
"""What each kind of output takes for a stored edge, beyond the sampler's own memory."""
_BYTES_PER_NAME = 80

Size = int | float | str


@overload
def grow(
    size: Size, *, model: Model | None = ..., output: Literal["networkx"] = ..., rng: Any = ...
) -> nx.Graph: ...
@overload
def grow(
    size: Size, *, model: Model | None = ..., output: Literal["edges"], rng: Any = ...
) -> NDArray[np.integer[Any]]: ...
@overload
def grow(
    size: Size, *, model: Model | None = ..., output: Literal["sparse"], rng: Any = ...
) -> csr_array: ...
@overload
def grow(
    size: Size, *, model: Model | None = ..., output: Literal["network"], rng: Any = ...
) -> Network: ...
@overload
def grow(
    size: Size, *, model: Model | None = ..., output: Literal["nucleus"], rng: Any = ...
) -> Nucleus: ...
def grow(
    size: Size, *, model: Model | None = None, output: str = "networkx", rng: Any = None
) -> nx.Graph | NDArray[np.integer[Any]] | csr_array | Network | Nucleus:
    """Grow one network.

    Its nodes are numbered from 0 in order of arrival. Those of a starting graph keep their names,
    and the newcomers are then numbered on from above any number among them.

    Parameters
    ----------
    size
        The number of nodes.
    model
        The growth rule; isotropic redirection by default.
    output
        The form of the result.
    rng
        A seed or a NumPy generator. One seed gives the same network in every kind of output but
        ``"nucleus"``.

    Returns
    -------
    networkx.Graph
        For ``"networkx"``. It is directed if the model is, and its seed is in ``graph.graph``.
    numpy.ndarray
        For ``"edges"``, by far the fastest: the starting edges, then a row (newcomer, host) for
        each other. If the start's names are not all whole numbers, each is given by its place in
        ``model.start_names``.
    scipy.sparse.csr_array
        For ``"sparse"``: the adjacency matrix, with the nodes in the order of the networkx graph.
    irnet.io.network.Network
        For ``"network"``, which `write_graph` writes fastest.
    irnet.Nucleus
        For ``"nucleus"``: a tree as the parent and the leaf count of each nucleus node. For
        isotropic redirection its cost follows the nucleus, so N may be 10^12 or more.

    Examples
    --------
    >>> print(grow(100, rng=1))
    Graph with 100 nodes and 99 edges
    >>> grow(1e5, model=Model(links=2), output="edges").shape
    (199997, 2)
    >>> grow(1e9, output="nucleus").size
    1000000000
    """
    model = model or Model()
    n = model.checked_size(size)
    if output not in BYTES_PER_EDGE:
        raise unknown_name("output", str(output), BYTES_PER_EDGE)
    sampler = choose_sampler(model, [n], forms=["nucleus" if output == "nucleus" else "edges"])
    needed = sampler.memory + BYTES_PER_EDGE[output] * sampler.stored
    if output != "nucleus" and not _is_numbered(model.start_names):
        needed += _BYTES_PER_NAME * n
    require_memory(needed, f"a network of {n:,} nodes" + " in networkx" * (output == "networkx"))
    seed = seed_from(rng)
    if output == "nucleus":
        return sampler.draw(1, new_stream(seed), keep_graphs=True).snapshots(0).nucleus_of(0)
    edges = NodeByNode(model, (n,)).grow(1, new_stream(seed), keep_graphs=True).edges
    names, edges = _named(model.start_names, edges, n)
    if output == "edges":
        numbers = [_number(name) for name in model.start_names]
        is_renamed = None not in numbers and set(numbers) != set(range(len(numbers)))
        return np.array([int(str(name)) for name in names])[edges] if is_renamed else edges
    network = Network(names, edges, model.directed)
    if output == "networkx":
        graph = network.to_networkx()
        graph.graph["seed"] = seed
        return graph
    return network.to_sparse() if output == "sparse" else network


def _named(
    start: Sequence[Hashable], edges: NDArray[np.int32], size: int
) -> tuple[Sequence[Hashable], NDArray[np.int32]]:
    """Name every node, in text if the start does. A start named 0, 1, ... gets that order."""
    if _is_numbered(start):
        return range(size), edges
    numbers = [_number(name) for name in start]
    first = max(len(start), *(number + 1 for number in numbers if number is not None), 0)
    fresh: Any = range(first, first + size - len(start))
    if any(isinstance(name, str) for name in start):
        fresh = map(str, fresh)
    if set(numbers) == set(range(len(start))):
        edges = np.array([*numbers, *range(len(start), size)], np.int32)[edges]
        start = sorted(start, key=lambda name: int(str(name)))
    return [*start, *fresh], edges


def _is_numbered(names: Sequence[Hashable]) -> bool:
    return list(names) == list(range(len(names)))


def _number(name: Hashable) -> int | None:
    """Return the whole number that a name is, or is written as in a file."""
    return int(str(name)) if re.fullmatch(r"0|-?[1-9][0-9]{0,99}", str(name)) else None
