"""Rules as users write them, each with its law worked out apart from the moves."""

import hashlib
from collections import defaultdict
from fractions import Fraction

LAWS = {}
"""By a rule's name: the function from a shape and r to the law of the set of hosts."""


def dan(net):
    target = net.node()
    if net.degree(target) == 1:
        return net.neighbour(target)
    leaves = 0
    for node in net.neighbours(target):
        leaves += net.degree(node) == 1
    for node in net.neighbours(target):
        if net.degree(node) == 1:
            if net.coin(1, leaves):
                return node
            leaves -= 1
    return target


def _dan_law(shape, _r):
    law = defaultdict(Fraction)
    for target, around in enumerate(shape.neighbours):
        leaves = [node for node in around if len(shape.neighbours[node]) == 1]
        hosts = around if len(around) == 1 else leaves or [target]
        for host in hosts:
            law[frozenset([host])] += Fraction(1, shape.size * len(hosts))
    return law


LAWS["dan"] = _dan_law

# A step of a program is a condition and an action. A condition stands as source, and as its
# probability given r, the size, the current node's degree, and whether that node is the target.
CONDITIONS = {
    "always": ("True", lambda r, n, k, home: 1),
    "redirects": ("net.redirects()", lambda r, n, k, home: r),
    "coin": ("net.coin(2, 3)", lambda r, n, k, home: Fraction(2, 3)),
    "inverse degree": ("net.coin(1, net.degree(node))", lambda r, n, k, home: Fraction(1, k)),
    "degree share": ("net.coin(net.degree(node), net.size)", lambda r, n, k, home: Fraction(k, n)),
    "leaf": ("net.degree(node) == 1", lambda r, n, k, home: k == 1),
    "hub": ("net.degree(node) > 2", lambda r, n, k, home: k > 2),
    "home": ("node == target", lambda r, n, k, home: home),
}
_ACTIONS = {
    "neighbour": "node = net.neighbour(node)",
    "parent": "node = net.parent(node)",
    "node": "node = net.node()",
    "node_by_degree": "node = net.node_by_degree()",
    "target": "node = target",
    "yield": "yield node",
    "stop": "{give} node{leave}",
    "again": "if net.coin(1, 2):\n            {give} net.again(){leave}",
}


def program(steps):
    """Write a rule that draws a target, takes these steps from it, and joins where it ends."""
    name = "drawn_" + hashlib.sha256(repr(steps).encode()).hexdigest()[:8]
    yields = any(action == "yield" for _, action in steps)
    words = {"give": "yield", "leave": "; return"} if yields else {"give": "return", "leave": ""}
    lines = [f"def {name}(net):", "    target = node = net.node()"]
    for condition, action in steps:
        lines += [f"    if {CONDITIONS[condition][0]}:", " " * 8 + _ACTIONS[action].format(**words)]
    scope = {"__name__": "drawn"}
    exec("\n".join([*lines, f"    {words['give']} node"]), scope)
    LAWS[name] = lambda shape, r: _program_law(steps, shape, r)
    return scope[name]


def _program_law(steps, shape, r):
    n, law = shape.size, defaultdict(Fraction)
    states = {(node, node, frozenset()): Fraction(1, n) for node in range(n)}
    for condition, action in steps:
        earlier, states = states, defaultdict(Fraction)
        for (target, node, hosts), p in earlier.items():
            acts = p * CONDITIONS[condition][1](r, n, len(shape.neighbours[node]), node == target)
            states[target, node, hosts] += p - acts
            if action == "stop":
                law[hosts | {node}] += acts
            elif action == "again":
                states[target, node, hosts] += acts / 2
            elif action == "yield":
                states[target, node, hosts | {node}] += acts
            else:
                ends = _ends(shape, action, target, node)
                for end in ends:
                    states[target, end, hosts] += acts / len(ends)
    for (_, node, hosts), p in states.items():
        law[hosts | {node}] += p
    kept = sum(law.values())
    return {hosts: p / kept for hosts, p in law.items() if p}


def _ends(shape, action, target, node):
    """The equally likely nodes that an action moves to."""
    if action == "parent":
        return [min(shape.neighbours[node], key=shape.distances(0).get) if node else 0]
    return {
        "neighbour": shape.neighbours[node],
        "node": range(shape.size),
        "node_by_degree": [end for edge in shape.edges for end in edge],
        "target": [target],
    }[action]
