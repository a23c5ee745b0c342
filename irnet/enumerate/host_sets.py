"""The ways in which a newcomer can join one graph. Symmetric ways are weighed only once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from math import comb, prod
from time import thread_time
from typing import Any

from irnet.errors import TooLargeError
from irnet.model import Arithmetic, Model, TwinGraph
from irnet.model.closed_forms import attachment
from irnet.model.replay import selections
from irnet.model.shapes import Shape

MOST_SEPARATE_LINKS = 12  # the chance of a set of hosts is a sum over its subsets
MOST_HOST_SETS = 10**6
MOST_SECONDS = 60  # for one graph


def check_links(model: Model) -> None:
    """Refuse a rule whose single step is too costly to weigh exactly."""
    if not model.rule.yields and model.links > MOST_SEPARATE_LINKS:
        raise TooLargeError(
            f"exact weights under the rule {model.rule} need at most {MOST_SEPARATE_LINKS} links"
        )


def host_sets(
    shape: Shape, model: Model, arithmetic: Arithmetic
) -> Iterator[tuple[Sequence[int], Any]]:
    """Yield each possible set of hosts, with the chance of it or of a set symmetric to it."""
    twins, neighbours = shape.twins(rooted=model.directed)
    graph = TwinGraph(neighbours, list(map(len, twins)))
    if model.links_vary:
        for groups, probability in model.host_law(graph, arithmetic).items():
            taken = Counter(groups).items()
            yield [node for group, times in taken for node in twins[group][:times]], probability
        return

    chance, alike = attachment(model, graph, arithmetic), _interchangeable(graph)
    nodes = [node for groups in alike for group in groups for node in twins[group]]
    # Separate draws cannot tell interchangeable nodes apart, which spares most of their subsets.
    labels = [
        group if model.rule.yields else groups[0]
        for groups in alike
        for group in groups
        for _ in twins[group]
    ]
    counts = tuple(len(groups) * len(twins[groups[0]]) for groups in alike)
    choices, started = _choices(counts, model.links), thread_time()
    for done, (places, ways) in enumerate(choices, start=1):
        if probability := chance([labels[place] for place in places]):
            yield [nodes[place] for place in places], probability * ways
        if done % 16 == 0:
            seconds = thread_time() - started
            if seconds > 2 and seconds * len(choices) / done > MOST_SECONDS:
                raise _too_many_ways(shape.size, model.links)


def _interchangeable(graph: TwinGraph) -> list[list[int]]:
    """Gather the single nodes that are linked and have the same other neighbours: cliques."""
    alike: dict[object, list[int]] = {}
    for group, row in enumerate(graph.neighbours):
        # In a tree only a lone edge is such a clique, and one of its ends may be the root.
        in_clique = graph.counts[group] == 1 and len(row) > 1
        alike.setdefault(frozenset([group, *row]) if in_clique else group, []).append(group)
    return list(alike.values())


@lru_cache(maxsize=256)
def _choices(counts: tuple[int, ...], links: int) -> list[tuple[list[int], int]]:
    """List the ways to take nodes from sets of these sizes: their places in a row, and how many."""
    first, choices = list(accumulate(counts, initial=0)), []
    listed = list(islice(selections(counts, links), MOST_HOST_SETS + 1))
    if len(listed) > MOST_HOST_SETS:
        raise _too_many_ways(first[-1], links)
    for sets in listed:
        taken = Counter(sets).items()
        places = [first[index] + offset for index, times in taken for offset in range(times)]
        choices.append((places, prod(comb(counts[index], times) for index, times in taken)))
    return choices


def _too_many_ways(size: int, links: int) -> TooLargeError:
    return TooLargeError(
        f"there are too many ways to choose {links} of {size} nodes to weigh them all exactly; "
        f"N = {size} is the largest size within the limit"
    )
