"""The default partition: in each component, blocks or macrohubs, whichever has more evidence.

Both kinds of evidence are description lengths saved against one reference, a random graph of the
same degrees. A component with evidence of neither is one module.
"""

import numpy as np

from irnet.modules.blocks.partition import component_blocks
from irnet.modules.graph import Array, Graph, compact, count_of
from irnet.modules.macrohubs.evidence import hub_evidence
from irnet.modules.macrohubs.partition import hub_partition


def default_partition(graph: Graph, is_hub: Array) -> tuple[Array, Array]:
    """Return the partition, and whether each component has the modules of its macrohubs."""
    components, for_hubs = graph.components, hub_evidence(graph, is_hub).clip(0)
    stars = hub_partition(graph, is_hub, tested=True) if for_hubs.any() else components
    # One hub that everything follows says nothing against the blocks among its followers.
    owners = np.empty(count_of(stars), np.int32)
    owners[stars] = components
    for_hubs *= np.bincount(owners) > 1
    blocks, for_blocks = component_blocks(graph, for_hubs)
    has_hubs = for_hubs > for_blocks.clip(0)
    if has_hubs.all():
        return stars, has_hubs
    return compact(np.where(has_hubs[components], stars, count_of(stars) + blocks)), has_hubs
