"""Grow networks by any rule, node by node, with the rule's function inlined into one loop.

The random word behind each draw's first node is made `AHEAD` draws early. So in a large network the
processor can fetch that node from memory while it works on the newcomers before.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.model.backends.values import AGAIN, allocate_guard, reset_guard
from irnet.model.compiling import as_net
from irnet.model.moves import NEVER_ENDS, MoveError
from irnet.model.rules import Rule
from irnet.model.sampling import MOST_MOVES, MOST_MOVES_FOR_A_NODE
from irnet.sim.random.draws import scaled, word
from irnet.sim.samplers import moves
from irnet.sim.samplers.hints import AHEAD, inline_generators, prefetch
from irnet.sim.samplers.moves import Adjacency
from irnet.support.jit import helper

LARGEST_IN_CACHE = 1 << 14


class Runs(NamedTuple):
    """What the loop is to grow, and where it records each run (row) at each size."""

    start_size: int
    start_edges: NDArray[np.int32]
    sizes: NDArray[np.int64]
    keeps_edges: bool  # one run's after another's
    early_words: NDArray[np.uint64]  # room for `AHEAD`
    nucleus: NDArray[np.int64]
    edge_counts: NDArray[np.int64]


def growth_loop(rule: Rule, links: int, function: Any, jit: Any) -> Any:
    """Return the helper that grows networks by a rule.

    Numba takes the variables of this function as constants, and drops the branches that they close.
    """
    yields = rule.yields
    draws, one_host = (1, False) if yields else (links, links == 1)
    draws_uniformly, draws_by_degree = "node" in rule.names, "node_by_degree" in rule.names

    @jit
    def draw(guard: Any, network: Adjacency, chosen: int) -> int:
        """Run the rule once, and return how many hosts are then chosen."""
        network.state[0].lent = 0
        if yields:
            repeats = _most_tries(network)
            for host in function(guard, as_net(network)):
                repeats = _one_fewer(repeats)
                if host == AGAIN:
                    return _forget_hosts(network, chosen)
                chosen = _choose(network, host, chosen)
            inline_generators()
            if chosen == 0:
                raise MoveError("it yields no node")
            return chosen
        host = function(guard, as_net(network))
        if host == AGAIN:
            return chosen
        if one_host:
            moves.add_leaf(network, np.uint64(host))
            return 1
        return _choose(network, host, chosen)

    @helper
    def add_newcomer(network: Adjacency, words: NDArray[np.uint64]) -> None:
        state, chosen, guard = network.state[0], 0, allocate_guard()
        for link in range(draws):
            # Newcomer n makes the draws numbered from n * draws.
            number = state.size * draws + link
            state.early_word, state.has_early_word = words[_slot(number)], 1
            words[_slot(number)] = word(network.stream)
            if state.size > LARGEST_IN_CACHE:
                if draws_uniformly:
                    _fetch_uniform_nodes(network, words, number, draws)
                if draws_by_degree:
                    _fetch_edge_ends(network, words, number, draws)
            tries = _most_tries(network)
            reset_guard(guard, state.size)
            while chosen <= link:
                tries = _one_fewer(tries)
                chosen = draw(guard, network, chosen)
        if not one_host:
            _join_hosts(network, chosen)

    @helper
    def grow(given: Adjacency, runs: Runs) -> None:
        network = moves.in_registers(given, links)
        state = network.state[0]
        for slot in range(AHEAD):
            runs.early_words[slot] = word(network.stream)
        for run in range(len(runs.nucleus)):
            moves.restart(network, runs.start_size, runs.start_edges)
            for index in range(len(runs.sizes)):
                for _ in range(state.size, runs.sizes[index]):
                    add_newcomer(network, runs.early_words)
                runs.nucleus[run, index] = state.nucleus
                runs.edge_counts[run, index] = state.next_edge - state.first_edge
            if runs.keeps_edges:
                state.first_edge = state.next_edge
        for place in range(len(given.stream)):
            given.stream[place] = network.stream[place]

    return grow


@helper
def _most_tries(network: Adjacency) -> int:
    return MOST_MOVES + MOST_MOVES_FOR_A_NODE * network.state[0].size


@helper
def _one_fewer(tries: int) -> int:
    if tries == 0:
        raise MoveError(NEVER_ENDS)
    return tries - 1


@helper
def _slot(draw: int) -> np.uint64:
    return np.uint64(draw) % np.uint64(AHEAD)


@helper
def _fetch_uniform_nodes(
    network: Adjacency, words: NDArray[np.uint64], draw: int, draws: int
) -> None:
    """Fetch the record of the last draw's target, and the list of the one that is half as far."""
    last, middle = draw + AHEAD, draw + AHEAD // 2
    prefetch(network.nodes, scaled(words[_slot(last)], last // draws))
    target = min(scaled(words[_slot(middle)], middle // draws), network.state[0].size - 1)
    prefetch(network.pool, network.nodes[np.uint64(target)].offset)


@helper
def _fetch_edge_ends(network: Adjacency, words: NDArray[np.uint64], draw: int, draws: int) -> None:
    """Fetch the edge of the last draw, and the record at the end of the one that is half as far."""
    last, middle, state = draw + AHEAD, draw + AHEAD // 2, network.state[0]
    edges = state.next_edge - state.first_edge
    by_last = edges + (last // draws - state.size) * network.links
    prefetch(network.edges, state.first_edge + scaled(words[_slot(last)], by_last))
    by_middle = edges + (middle // draws - state.size) * network.links
    end = min(scaled(words[_slot(middle)], 2 * by_middle), 2 * edges - 1)
    prefetch(network.nodes, moves.edge_end(network, end))


@helper
def _choose(network: Adjacency, host: Any, chosen: int) -> int:
    """Note a host in the row of its future edge, unless it is chosen already."""
    number = np.uint64(host)
    if network.nodes[number].is_host:
        return chosen
    network.nodes[number].is_host = True
    network.edges[moves.free_edge(network, chosen), 1] = number
    return chosen + 1


@helper
def _forget_hosts(network: Adjacency, chosen: int) -> int:
    for link in range(chosen):
        network.nodes[network.edges[moves.free_edge(network, link), 1]].is_host = False
    return 0


@helper
def _join_hosts(network: Adjacency, chosen: int) -> None:
    newcomer = moves.add_node(network)
    for _ in range(chosen):
        host = network.edges[np.uint64(network.state[0].next_edge), 1]
        network.nodes[np.uint32(host)].is_host = False
        moves.add_edge(network, newcomer, host)
