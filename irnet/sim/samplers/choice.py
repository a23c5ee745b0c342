"""Choose the fastest sampler that can give what is asked for."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from irnet.errors import InputError, TooLargeError, unknown_name
from irnet.model import Model
from irnet.model.backends.compiler import notify_fallback
from irnet.model.observables import Observable
from irnet.sim.measures.values import nodes_read
from irnet.sim.random.draws import Stream
from irnet.sim.samplers.interface import Sampler
from irnet.sim.samplers.node_by_node import NodeByNode
from irnet.sim.samplers.nucleus.sampler import NucleusOnly
from irnet.sim.samplers.twins.sampler import TwinClasses

SAMPLERS: dict[str, type[Sampler]] = {
    each.name: each for each in (NodeByNode, NucleusOnly, TwinClasses)
}


def choose_sampler(
    model: Model,
    sizes: Sequence[int],
    name: str | None = None,
    *,
    observables: Iterable[Observable] = (),
    forms: Iterable[str] = (),
) -> Sampler:
    """Return the sampler that is named, or else the fastest.

    It can measure the `observables`, and give a network in each of the `forms`: ``"networkx"``,
    ``"edges"`` or ``"nucleus"``.

    >>> [choose_sampler(Model(), [size]).name for size in (100, 10**6)]
    ['node-by-node', 'nucleus-only']
    """
    read, forms = {each: nodes_read(each) for each in observables}, set(forms)
    if "nucleus" in forms and not model.grows_trees:
        raise InputError("only a tree can be given as its nucleus, and this model grows cycles")

    def unmet(kind: type[Sampler]) -> list[str]:
        """List what a sampler cannot give. Followed nodes would upset the order of a nucleus."""
        follows = kind.follows_nodes and "nucleus" not in forms
        wanted = [
            str(each) for each, nodes in read.items() if nodes is None or (nodes and not follows)
        ]
        wanted += ["a whole network"] * bool(forms - {"nucleus"})
        return [] if kind.stores_every_node else wanted

    if name is None:
        fastest = _fastest(model, sizes)
        kind = NodeByNode if unmet(fastest) else fastest
        if unmet(fastest) and sizes[-1] > kind.largest_size:
            raise TooLargeError(
                f"the network is too large: {unmet(fastest)[0]} needs the {kind.name} sampler, "
                f"which takes at most {kind.largest_size:,} nodes"
            )
    elif name not in SAMPLERS:
        raise unknown_name("sampler", name, SAMPLERS)
    elif unmet(kind := SAMPLERS[name]):
        raise InputError(f"{unmet(kind)[0]} needs the {NodeByNode.name} sampler")
    followed = sorted({node for nodes in read.values() for node in nodes or ()})
    sampler = kind(model, tuple(sizes), tuple(followed))
    if isinstance(sampler, NodeByNode) and sampler.in_python:
        notify_fallback(model.rule, sampler.fallback_reason)
    return sampler


def nucleus_sizes(
    model: Model, sizes: Sequence[int], runs: int, stream: Stream
) -> NDArray[np.int64]:
    """Return the size of the nucleus in each run (row) at each of the increasing sizes."""
    return _fastest(model, sizes)(model, tuple(sizes)).draw(runs, stream, keep_graphs=False).nucleus


def _fastest(model: Model, sizes: Sequence[int]) -> type[Sampler]:
    serving = (kind for kind in reversed(SAMPLERS.values()) if kind.serves(model))
    return next(kind for kind in serving if sizes[-1] > kind.faster_above(model))
