"""Many copies of a growing network, and the steered step that `population` describes."""

from functools import lru_cache, partial
from inspect import unwrap
from itertools import accumulate
from math import inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.model.backends.compiler import RuleKernel, compile_kernel
from irnet.model.backends.values import AGAIN, allocate_guard, reset_guard
from irnet.model.compiling import as_net
from irnet.model.moves import NEVER_ENDS, MoveError
from irnet.model.rules import Rule
from irnet.model.sampling import MOST_MOVES, MOST_MOVES_FOR_A_NODE
from irnet.sim.random.draws import Stream, new_stream, uniform
from irnet.sim.running.moments import Floats
from irnet.sim.samplers import NodeByNode, moves
from irnet.sim.samplers.hints import borrowed
from irnet.sim.samplers.moves import Adjacency
from irnet.sim.samplers.node_by_node import check_order_once
from irnet.sim.samplers.python_network import StreamNetwork, WordReader
from irnet.sim.tails.states import STATE, States, event_of, new_states, record_join
from irnet.support.jit import helper, kernel

Indices = NDArray[np.intp]

_plain_event_of, _plain_record_join = unwrap(event_of), unwrap(record_join)


class Stage(NamedTuple):
    """A stretch of growth with the same steering, and the arrays that it updates.

    Attributes
    ----------
    first, stop, g, draws
        The sizes before and after, the preference for each event, and the hosts to draw at a step.
    log_weights, states
        For each copy. One whose weight is 0 has stopped growing.
    events
        How often each was drawn.
    """

    first: int
    stop: int
    g: Floats
    draws: int
    log_weights: Floats
    states: States
    events: Floats


class PlainCopies:
    """Copies in plain Python, which make the same draws as `CompiledCopies`."""

    def __init__(self, model: Model, size: int, count: int, stream: Stream) -> None:
        self._model, self._size, self._reader = model, size, WordReader(stream)
        self._start_edges = NodeByNode(model, (size,)).start_edges
        self._hosts: list[list[int]] = [[] for _ in range(count)]
        self._networks = [self._grown([]) for _ in range(count)]

    def advance(self, stage: Stage) -> None:
        """Grow each copy through a stage."""
        with self._reader.open():
            for copy, network in enumerate(self._networks):
                for newcomer in range(stage.first, stage.stop):
                    if stage.log_weights[copy] > -inf:
                        stage.log_weights[copy] += self._step(stage, copy, newcomer)
                if network.size == self._size:
                    check_order_once(self._model, self._size, network.get_neighbour_indices)

    def overwrite(self, targets: Indices, sources: Indices) -> None:
        """Make some copies the same as others."""
        for target, source in zip(targets, sources, strict=True):
            self._hosts[target] = self._hosts[source].copy()
            self._networks[target] = self._grown(self._hosts[source])

    def _step(self, stage: Stage, copy: int, newcomer: int) -> float:
        network, widest = self._networks[copy], stage.g.shape[2] - 1
        hosts = [network.choose_hosts(self._model.rule, 1)[0] for _ in range(stage.draws)]
        events = [_plain_event_of(stage.states, copy, host, widest) for host in hosts]
        for event in events:
            stage.events[event] += 1
        if not any(g := [stage.g[event] for event in events]):
            return -inf
        sums = list(accumulate(g))
        point = self._reader.draw_uniform() * sums[-1]
        taken = sum(partial_sum < point for partial_sum in sums)
        _plain_record_join(stage.states, copy, newcomer, hosts[taken])
        network.join([hosts[taken]])
        self._hosts[copy].append(hosts[taken])
        return log(sums[-1] / (stage.draws * g[taken]))

    def _grown(self, hosts: list[int]) -> StreamNetwork:
        network = StreamNetwork(self._model, self._start_edges, self._reader)
        for host in hosts:
            network.join([host])
        return network


class CompiledCopies:
    """The same in a kernel, into which the rule is inlined."""

    def __init__(self, model: Model, size: int, count: int, stream: Stream) -> None:
        self._model, self._rows = model, _new_rows(model, size, count, stream)
        _restart(self._rows, model.start.size, NodeByNode(model, (size,)).start_edges)

    def advance(self, stage: Stage) -> None:
        """Grow each copy through a stage."""
        rows = self._rows
        _kernel(self._model.rule)(rows, _with_room(stage))
        if stage.stop == rows.size and stage.log_weights[copy := stage.log_weights.argmax()] > -inf:
            lookup = partial(moves.get_neighbour_indices, rows.records[copy], rows.pools[copy])
            check_order_once(self._model, rows.size, lookup)

    def overwrite(self, targets: Indices, sources: Indices) -> None:
        """Make some copies the same as others."""
        _overwrite(self._rows, targets, sources)


def get_fallback_reason(model: Model) -> str:
    """Return why the rule is not compiled, or an empty string."""
    return _kernel(model.rule).fallback_reason


def bytes_per_copy(model: Model, size: int) -> int:
    """Return the most memory that one copy takes."""
    edges = model.edge_count(size)
    lists = (
        400 * edges
        if get_fallback_reason(model)
        else 4 * moves.pool_length(size, edges) + 8 * edges
    )
    return lists + STATE.itemsize * size


class _Rows(NamedTuple):
    """The arrays of `Adjacency`, with a row for each copy. `records` is a view of `pools`."""

    size: int
    records: NDArray[Any]
    pools: NDArray[np.int32]
    edges: NDArray[np.int32]
    states: NDArray[Any]
    stream: Stream
    redirect: float


def _new_rows(model: Model, size: int, count: int, stream: Stream) -> _Rows:
    links = model.edge_count(size)
    pools = np.empty((count, moves.pool_length(size, links)), np.int32)
    edges, states = np.empty((count, links, 2), np.int32), np.zeros((count, 1), moves.STATE)
    return _Rows(size, pools.view(moves.NODE), pools, edges, states, stream, float(model.redirect))


def _with_room(stage: Stage) -> tuple[Stage, NDArray[np.int64], Floats]:
    """Add room for a step's hosts, and for the running sum of their g."""
    return stage, np.empty(stage.draws, np.int64), np.empty(stage.draws)


@lru_cache(maxsize=64)
def _kernel(rule: Rule) -> RuleKernel:
    model, table = Model(), np.zeros((1, 1, 1))
    stage = Stage(2, 2, table, 1, np.zeros(1), new_states(model.start, 2, 1), table)
    examples = _new_rows(model, 2, 1, new_stream(0)), _with_room(stage)
    return compile_kernel(rule, "tail", _steered_loop, *examples)


def _steered_loop(function: Any, jit: Any) -> Any:
    @jit
    def draw_host(network: Adjacency) -> np.uint64:
        guard = allocate_guard()
        reset_guard(guard, network.state[0].size)
        for _ in range(MOST_MOVES + MOST_MOVES_FOR_A_NODE * network.state[0].size):
            network.state[0].lent = 0
            host = function(guard, as_net(network))
            if host != AGAIN:
                return np.uint64(host)
        raise MoveError(NEVER_ENDS)

    @jit
    def advance(rows: _Rows, work: tuple[Stage, NDArray[np.int64], Floats]) -> None:
        stage, hosts, sums = work
        widest = stage.g.shape[2] - 1
        for copy in range(len(stage.log_weights)):
            network, weight = _network(rows, copy), stage.log_weights[copy]
            for newcomer in range(stage.first, stage.stop if weight > -inf else 0):
                total = 0.0
                for draw in range(stage.draws):
                    host = draw_host(network)
                    event = event_of(stage.states, copy, host, widest)
                    stage.events[event] += 1
                    total += stage.g[event]
                    hosts[draw], sums[draw] = host, total
                if total == 0:
                    weight = -inf
                    break
                host = np.uint64(hosts[_chosen(sums, network.stream)])
                g = stage.g[event_of(stage.states, copy, host, widest)]
                weight += log(total / (stage.draws * g))
                record_join(stage.states, copy, newcomer, host)
                moves.add_leaf(network, host)
            stage.log_weights[copy] = weight

    return advance


@helper
def _chosen(sums: Floats, stream: Stream) -> int:
    """Draw a place in proportion to the terms of which these are the running sums."""
    point, place = uniform(stream) * sums[-1], 0
    for draw in range(len(sums)):
        place += sums[draw] < point
    return place


@helper
def _network(rows: _Rows, copy: int) -> Adjacency:
    nodes, pool = borrowed(rows.records[copy, : rows.size]), borrowed(rows.pools[copy])
    edges, state = borrowed(rows.edges[copy]), borrowed(rows.states[copy])
    return Adjacency(nodes, pool, edges, state, borrowed(rows.stream), rows.redirect, 1)


@kernel
def _restart(rows: _Rows, size: int, edges: NDArray[np.int32]) -> None:
    for copy in range(len(rows.pools)):
        moves.restart(_network(rows, copy), size, edges)


@kernel
def _overwrite(rows: _Rows, targets: Indices, sources: Indices) -> None:
    for pair in range(len(targets)):
        moves.copy_network(_network(rows, sources[pair]), _network(rows, targets[pair]))
