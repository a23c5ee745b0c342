"""Grow networks through their sizes, and write down what is measured."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.random.draws import Stream
from irnet.sim.samplers.twins import network as stored
from irnet.sim.samplers.twins.events import Scratch, grow_to
from irnet.sim.samplers.twins.network import NONE, SPARE_ENTRIES, Network
from irnet.support.jit import helper, kernel

STOP = np.dtype([(name, np.int64) for name in ("size", "measured", "followed")])
"""A size, with its place among those measured and its last arrival's among the followed nodes."""


class Plan(NamedTuple):
    """What each run does."""

    start_edges: NDArray[np.int32]
    start_degrees: NDArray[np.int64]
    stops: NDArray[Any]


class Measurements(NamedTuple):
    """The nucleus by run and size, and the fields of `Snapshots`, which may be empty."""

    nucleus: NDArray[np.int64]
    places: NDArray[np.int64]
    spans: NDArray[Any]
    degrees: NDArray[np.int64]
    twins: NDArray[np.int64]
    edges: NDArray[np.int32]


@kernel
def grow_runs(
    network: Network, plan: Plan, scratch: Scratch, stream: Stream, out: Measurements
) -> bool:
    """Fill in the measurements of every run. Return whether there was room."""
    totals, nodes, edges = network.totals[0], 0, 0
    for run in range(len(out.nucleus)):
        _begin(network, plan)
        for stop in plan.stops:
            if not (grow_to(network, stop.size, scratch, stream) and stored.has_room(network)):
                return False
            if stop.followed != NONE:
                # Twins are interchangeable, so any member of its class can be the last arrival.
                out.places[run, stop.followed] = stored.remove_member(
                    network, totals.newest, stream
                )
            if stop.measured == NONE:
                continue
            out.nucleus[run, stop.measured] = totals.nucleus
            if len(out.degrees):
                most = totals.nodes + totals.classes
                most_edges = len(plan.start_edges) + most * network.hosts.shape[1]
                if nodes + most > len(out.degrees) or edges + most_edges > len(out.edges):
                    return False
                span = out.spans[stop.measured, run]
                span.first_node, span.first_edge = nodes, edges
                _write_snapshot(network, span, out)
                nodes, edges = nodes + span.nodes, edges + span.edges
        if totals.full:
            return False
    return True


@helper
def _begin(network: Network, plan: Plan) -> None:
    totals, links = network.totals[0], network.hosts.shape[1]
    totals.nodes = totals.classes = totals.entries = totals.nucleus = totals.full = 0
    totals.weight, totals.intensity, totals.scale = 0, 0, 1
    totals.known, totals.undrawn = len(plan.start_degrees), NONE
    for degree in plan.start_degrees:
        node = stored.add_node(network, degree + SPARE_ENTRIES, NONE)
        network.in_nucleus[node] = degree > links
        totals.nucleus += degree > links
    for edge in range(len(plan.start_edges)):
        one, other = plan.start_edges[edge, 0], plan.start_edges[edge, 1]
        stored.append(network, one, other)
        stored.append(network, other, one)


@helper
def _write_snapshot(network: Network, span: Any, out: Measurements) -> None:
    """Write the stored nodes, and then one node for each class that has members."""
    totals, links = network.totals[0], network.hosts.shape[1]
    first, edge = span.first_node, span.first_edge
    for number in range(totals.nodes):
        node, degree = network.nodes[number], 0
        for place in range(node.first, node.first + node.length):
            neighbour = network.adjacency[place]
            degree += neighbour >= 0
            if 0 <= neighbour < number:
                out.edges[edge, 0], out.edges[edge, 1] = number, neighbour
                edge += 1
        out.degrees[first + number], out.twins[first + number] = degree, 1
    count = totals.nodes
    for number in range(totals.classes):
        members = network.classes[number].members
        if members:
            out.degrees[first + count], out.twins[first + count] = links, members
            for link in range(links):
                out.edges[edge, 0], out.edges[edge, 1] = count, network.hosts[number, link]
                out.degrees[first + network.hosts[number, link]] += members
                edge += 1
            count += 1
    span.nodes, span.edges = count, edge - span.first_edge
