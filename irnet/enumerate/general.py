"""The enumerator for every model: each class passes its weight on to those that it can become.

    P(G') = Σ P(G) · p(hosts | G),  over the classes G and their sets of hosts that give G'.

A level maps the canonical keys of one size to their weights.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from operator import add
from time import thread_time
from typing import Any

from irnet.enumerate.exact import arithmetic_of, as_weight, check_total, in_pairs
from irnet.enumerate.host_sets import check_links, host_sets
from irnet.enumerate.outlook import Outlook, rising_spans
from irnet.enumerate.trees.sizes import LARGEST_SIZE
from irnet.model import Model, canonical
from irnet.model.shapes import Shape
from irnet.support import imports
from irnet.support.parallel import map_on_processes
from irnet.support.progress import track

CLASSES_PER_TASK = 500
# Below these, starting processes costs more than they save.
FEWEST_CLASSES_TO_SHARE = 4000
FEWEST_SECONDS_TO_SHARE = 0.3  # for the level before

Level = dict[Any, Any]
Describe = Callable[[Shape, Model], Callable[[Sequence[int]], Hashable]]
"""Given a shape, returns the function from hosts to what is kept of the grown shape."""


def class_weights(size: int, model: Model, workers: int) -> dict[str, Any]:
    """Return the weight of each class that can occur, by canonical key."""
    return _weights(size, model, workers, _grown_key)


def degree_weights(size: int, model: Model, workers: int) -> dict[tuple[int, ...], Any]:
    """Return the law of the degree sequence, for which the last level needs no canonical forms."""
    if size == model.start.size:
        return {model.start.degrees: as_weight(1, model)}
    return _weights(size, model, workers, _grown_degrees)


def map_classes(
    job: Callable[[Any], Any],
    entries: Sequence[Any],
    workers: int,
    per_task: int = CLASSES_PER_TASK,
    *,
    is_slow: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Apply a job to consecutive slices of `entries`; yield each slice's length and outcome."""
    slices = list(rising_spans(len(entries), per_task))
    tasks = (entries[span.start : span.stop] for span in slices)
    shared = workers > 1 and (is_slow or len(entries) >= FEWEST_CLASSES_TO_SHARE)
    outcomes = map_on_processes(job, tasks, workers) if shared else map(job, tasks)
    return zip(map(len, slices), outcomes, strict=True)


def _weights(size: int, model: Model, workers: int, describe_last: Describe) -> Level:
    check_links(model)
    # Past the sizes that are compiled, a refusal should still name the largest of those that fits.
    compiled, keeps_last = model.grows_trees and size > LARGEST_SIZE, describe_last is _grown_key
    outlook = Outlook(size, model, workers, keeps_last=keeps_last, compiled=compiled)
    level: Level = {model.start.key(rooted=model.directed): as_weight(1, model)}
    for n in range(model.start.size, size):
        is_slow = outlook.seconds >= FEWEST_SECONDS_TO_SHARE
        outlook.begin_level(len(level))
        job = partial(_grow, model, describe_last if n + 1 == size else _grown_key)
        entries, level = list(level.items()), {}
        with track(f"Growing {len(entries):,} classes of {n} nodes", len(entries)) as advance:
            outcomes = map_classes(job, entries, workers, is_slow=is_slow)
            for done, (grown, children, seconds) in outcomes:
                started = thread_time()
                for key, weight in grown.items():
                    level[key] = level[key] + weight if key in level else weight
                outlook.advance(done, children, seconds + thread_time() - started)
                advance(done)
    check_total(in_pairs(add, list(level.values())))
    return level


def _grow(
    model: Model, describe: Describe, entries: Iterable[tuple[str, Any]]
) -> tuple[Level, int, float]:
    """Return what some classes become, how many graphs that made, and the seconds that it took."""
    if not model.grows_trees:
        imports.igraph()  # so that loading it is not timed
    arithmetic, grown, children, started = arithmetic_of(model), Level(), 0, thread_time()
    for key, weight in entries:
        shape = Shape.from_key(key)
        outcome_of = describe(shape, model)
        for hosts, probability in host_sets(shape, model, arithmetic):
            outcome, share = outcome_of(hosts), weight * probability
            grown[outcome] = grown[outcome] + share if outcome in grown else share
            children += 1
    return grown, children, thread_time() - started


def _grown_key(shape: Shape, model: Model) -> Callable[[Sequence[int]], Hashable]:
    newcomer, is_tree = shape.size, shape.is_tree

    def key(hosts: Sequence[int]) -> str:
        if is_tree and len(hosts) == 1:
            neighbours = [*shape.neighbours, hosts]
            neighbours[hosts[0]] = [*neighbours[hosts[0]], newcomer]
            return canonical.tree_key(neighbours, model.directed)
        edges = [*shape.edges, *[(host, newcomer) for host in hosts]]
        if len(edges) == newcomer:  # the newcomer may have joined a forest into a tree
            return shape.joined_to(hosts).key()
        return canonical.graph_key(newcomer + 1, edges)

    return key


def _grown_degrees(shape: Shape, _: Model) -> Callable[[Sequence[int]], Hashable]:
    before = list(map(len, shape.neighbours))

    def degrees(hosts: Sequence[int]) -> tuple[int, ...]:
        after = [*before, len(hosts)]
        for host in hosts:
            after[host] += 1
        return tuple(sorted(after, reverse=True))

    return degrees
