"""The steps of a proof that lead from the growth rule to a family's recurrences."""

from collections.abc import Iterable
from dataclasses import replace

import sympy
from sympy import Expr

from irnet.formulas.algebra.expressions import SIZE, expression_of
from irnet.formulas.deriving.proofs.documents import Equation, Lines, Sentence, Side, say
from irnet.formulas.deriving.skeletons import Arrival, FamilySystem


def renamed(system: FamilySystem, letter: str) -> FamilySystem:
    """Return the system with another letter in the place of P."""
    unknowns = {s: u._replace(name=letter + u.name[1:]) for s, u in system.unknowns.items()}
    return replace(system, unknowns=unknowns)


def last_node(system: FamilySystem) -> Lines:
    """List each way in which the last node can arrive, and add them up."""
    graphs, weights = renamed(system, "G"), renamed(system, "Q")
    yield say(
        "Let {} be the probability of a graph times the number of its automorphisms. It is a sum "
        "over the nodes that can have arrived last: {} of the graph without that node, times the "
        "probability that a newcomer there joins that node's neighbours.",
        *[sympy.Symbol("Q")] * 2,
    )
    for sequence in reversed(system.sequences):
        skeleton, _, _, arrivals = system.subfamilies[sequence]
        if skeleton is None:
            yield say("Let {} be the path of {} nodes.", graphs.written(sequence), SIZE)
        else:
            edges = ", ".join(f"{u}-{v}" for u, v in skeleton.shape.edges)
            yield say(
                f"Let {{}} be {system.unknowns[sequence].meaning}: "
                f"{_nodes(range(skeleton.shape.size))}{f', with the edges {edges}' * bool(edges)}, "
                f"and {{}} twins, each joined to {_nodes(skeleton.spine)}.",
                graphs.written(sequence),
                SIZE - skeleton.shape.size,
            )
        right: Side = []
        for arrival in arrivals:
            yield _arrival(arrival, graphs.written(sequence, SIZE + 1), graphs)
            if arrival.before is not None and arrival.probability:
                factors = map(expression_of, (arrival.ways, arrival.probability))
                right.append([*factors, weights.written(arrival.before)])
        if arrivals and arrivals[0].before is sequence:
            yield say("So for {},", sequence.base <= SIZE)
            yield Equation([[weights.written(sequence, SIZE + 1)]], right)
        else:
            yield say("It is not grown at {} nodes, and so never later.", sequence.base)


def symmetry(system: FamilySystem) -> Lines:
    """Give the factor between Q and the probability."""
    graphs, weights, scaled = (renamed(system, letter) for letter in "GQq")
    for sequence in reversed(system.sequences):
        skeleton, symmetries, ties, _ = system.subfamilies[sequence]
        count = symmetries * sympy.factorial(SIZE - skeleton.shape.size if skeleton else 0)
        but = " and ".join(f"{actual} at {size} nodes" for size, actual in ties.items())
        yield say(
            f"The automorphisms of {{}} number {{}}{f', but {but}' * bool(ties)}. "
            f"Put {{}}, which is its probability{' at every other size' * bool(ties)}.",
            graphs.written(sequence),
            count,
            Equation.of(scaled.written(sequence), weights.written(sequence) / count),
        )
    yield say("Dividing by these numbers gives the recurrences")


def _arrival(arrival: Arrival, later: Expr, graphs: FamilySystem) -> Sentence:
    node, ways, hosts, before, probability = arrival
    formulas = [later]
    if not hosts:
        who = "either end" if ways == 2 else "the end away from the root"
    elif node is None:
        who, formulas = "any of its {} twins", [later, expression_of(ways)]
    else:
        who = f"node {node}" if ways == 1 else f"any of the {ways} nodes like node {node}"
    opening = f"The last node of {{}} can be {who}."
    if before is None:
        return say(f"{opening} But the graph without it is never grown.", *formulas)
    if not probability:
        return say(f"{opening} But the rule never makes its links.", *formulas)
    return say(
        f"{opening} That leaves {{}}, where a newcomer joins "
        f"{_nodes(hosts) if hosts else 'that end'} with probability {{}}.",
        *formulas,
        graphs.written(before),
        expression_of(probability),
    )


def _nodes(nodes: Iterable[int]) -> str:
    *most, last = map(str, nodes)
    return f"nodes {', '.join(most)} and {last}" if most else f"node {last}"
