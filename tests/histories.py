"""The plain enumerator that everything else is tested against.

It follows every labelled history, and acts out each random choice as the manual words it. It
shares no formula with `irnet.model`.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations

from tests.user_rules import LAWS


def parents_of(shape):
    depth = shape.distances(0)
    return [0] + [min(around, key=depth.get) for around in shape.neighbours[1:]]


def walked(shape, node, steps):
    """The law of the end of a random walk."""
    law = {node: Fraction(1)}
    for _ in range(steps):
        earlier, law = law, defaultdict(Fraction)
        for here, p in earlier.items():
            for there in shape.neighbours[here]:
                law[there] += p / len(shape.neighbours[here])
    return law


def from_target(shape, model, target):
    """Yield each node that one link can land on, with its chance, once the target is drawn."""
    kind, r = model.rule.kind, model.redirect
    steps = int(model.rule.name.partition(":")[2] or 1)
    if kind in ("isotropic", "walk"):
        yield target, 1 - r
        yield from ((node, r * p) for node, p in walked(shape, target, steps).items())
        return
    parents, lineage = parents_of(shape), [target]
    while lineage[-1] != 0:
        lineage.append(parents[lineage[-1]])
    if kind in ("directed", "ancestor"):
        yield from [(target, 1 - r), (lineage[min(steps, len(lineage) - 1)], r)]
    elif kind == "any-ancestor":
        yield from ((node, Fraction(1, len(lineage))) for node in lineage)
    else:
        assert kind == "enhanced"
        stay = Fraction(1, len(shape.neighbours[parents[target]]))
        yield from [(target, stay), (parents[target], 1 - stay)]


def single_draw(shape, model):
    """The law of the node that one link lands on."""
    if model.rule.kind == "user":
        return {node: p for (node,), p in acted_out(shape, model).items()}
    if model.rule.kind == "preferential":
        shift = Fraction(model.rule.name.partition(":")[2] or 0)
        rates = [len(around) + shift for around in shape.neighbours]
        return {node: rate / sum(rates) for node, rate in enumerate(rates)}
    law = defaultdict(Fraction)
    for target in range(shape.size):
        for node, p in from_target(shape, model, target):
            law[node] += Fraction(p) / shape.size
    return law


def host_law(shape, model):
    """The law of the set of nodes that the newcomer joins."""
    law, kind, r = defaultdict(Fraction), model.rule.kind, model.redirect
    if kind == "user" and model.rule.yields:
        return acted_out(shape, model)
    if kind == "one-target":
        for around in shape.neighbours:
            choices = list(combinations(around, model.links))
            for hosts in choices:
                law[frozenset(hosts)] += Fraction(1, shape.size * len(choices))
        return law
    if kind == "copy":
        for target, around in enumerate(shape.neighbours):
            for count in range(len(around) + 1):
                if p := r**count * (1 - r) ** (len(around) - count):
                    for copied in combinations(around, count):
                        law[frozenset((target, *copied))] += p / shape.size
        return law
    draw = single_draw(shape, model)
    law[frozenset()] = Fraction(1)
    for _ in range(model.links):
        earlier, law = law, defaultdict(Fraction)
        for hosts, weight in earlier.items():
            fresh = {node: p for node, p in draw.items() if node not in hosts and p}
            for node, p in fresh.items():
                law[hosts | {node}] += weight * p / sum(fresh.values())
    return law


def acted_out(shape, model):
    """The law of the hosts under one of the rules in `tests.user_rules`."""
    return LAWS[model.rule.name.removeprefix("user:")](shape, model.redirect)


def grow_once(weights, model):
    """Apply one growth step to a mapping from shapes to weights."""
    return {
        shape.joined_to(hosts): weight * p
        for shape, weight in weights.items()
        for hosts, p in host_law(shape, model).items()
    }


def by_class(weights, model):
    """Add up the weights of isomorphic shapes."""
    classes = defaultdict(Fraction)
    for shape, weight in weights.items():
        classes[shape.canonical(rooted=model.directed)] += weight
    return dict(classes)


@cache
def class_weights(size, model):
    """The probability of each class, as a mapping from canonical shapes."""
    histories = {model.start: Fraction(1)}
    for _ in range(model.start.size, size):
        histories = grow_once(histories, model)
    return by_class(histories, model)
