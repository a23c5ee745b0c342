"""The recurrence of a padded skeleton, read off the growth rule with N a symbol.

The node that arrived last is a twin, which leaves the same skeleton, or a skeleton node, which
leaves a smaller one. So each sub-skeleton has one first-order recurrence, fed by those below it.
It is written for Q = P |Aut| over the *generic* number of automorphisms, which is the class
probability except at a few small N with an extra symmetry.
"""

from collections import Counter
from dataclasses import dataclass, field
from math import factorial, prod
from typing import Any, NamedTuple

from flint import fmpq

from irnet.errors import TooLargeError
from irnet.families import LARGEST_INDEX, Family, parse_family
from irnet.formulas.algebra.rational import ONE, N, Number, RationalFunction
from irnet.formulas.algebra.sequences import Combination, Sequence, add_to, defined_from
from irnet.formulas.deriving.growth import Growth, without
from irnet.formulas.deriving.systems import System, Unknown
from irnet.model import TwinGraph
from irnet.model.shapes import Shape

MOST_SUBSKELETONS = 100
MOST_SYMBOLIC_SUBSKELETONS = 32


class Skeleton(NamedTuple):
    """A graph, and the spine to which its padding is joined."""

    shape: Shape
    spine: list[int]

    @classmethod
    def of(cls, family: Family, rooted: bool) -> Skeleton:
        """Return the least skeleton of a family that has one."""
        assert family.skeleton is not None
        return cls(family.skeleton, list(family.spine)).trimmed(rooted)

    def padded(self, size: int) -> Shape:
        """Return the member with this many nodes."""
        return Family("", self.shape, tuple(self.spine)).shape(size)

    def with_twins(self, size: Any) -> TwinGraph:
        """Return the member whose size may be a symbol."""
        twin = self.shape.size
        rows = [
            [*row, twin] if v in self.spine else row for v, row in enumerate(self.shape.neighbours)
        ]
        return TwinGraph([*rows, self.spine], [*[1] * twin, size - twin])

    @property
    def twin_counts(self) -> set[int]:
        """The sizes of the skeleton's own sets of twins, with which the padding can tie."""
        rows = enumerate(self.shape.neighbours)
        return set(Counter((node in self.spine, *row) for node, row in rows).values())

    def trimmed(self, rooted: bool) -> Skeleton:
        """Return the same family without the skeleton nodes that are twins of the padding."""
        rows = self.shape.neighbours
        twins = [v for v in range(int(rooted), self.shape.size) if sorted(rows[v]) == self.spine]
        return Skeleton(*without(self.shape, twins, self.spine))

    def __str__(self) -> str:
        edges = self.padded(self.shape.size + (not all(self.shape.neighbours))).edges
        return ",".join(f"{u}-{v}" for u, v in edges) + "@" + ",".join(map(str, self.spine))


class Arrival(NamedTuple):
    """One way to the member of N + 1 nodes: `node`, or one of `ways` alike, joins `hosts`.

    Without it, the graph is the member of N nodes that `before` describes, or is never grown.
    """

    node: int | None
    ways: RationalFunction
    hosts: list[int]
    before: Sequence | None
    probability: RationalFunction


class Subfamily(NamedTuple):
    """A family of the system. It has ``symmetries`` × (its twins)! automorphisms, but at `ties`."""

    skeleton: Skeleton | None
    symmetries: int
    ties: dict[int, int]
    arrivals: list[Arrival]

    def generic_automorphisms(self, size: int) -> int:
        """Return the number by which Q is divided."""
        twins = size - self.skeleton.shape.size if self.skeleton else 0
        return self.symmetries * factorial(twins)


@dataclass(frozen=True)
class FamilySystem(System):
    """The recurrences of a family, with the reason for each."""

    subfamilies: dict[Sequence, Subfamily] = field(default_factory=dict)


def skeleton_system(family: Family, growth: Growth) -> FamilySystem:
    """Derive the recurrences of a family that has a skeleton."""
    smallest = max(family.smallest, growth.model.start.size)
    found = _Subskeletons(growth)
    sequence, subfamily = found.of(Skeleton.of(family, growth.model.directed))
    exceptions: dict[int, Number] = {
        size: value * subfamily.generic_automorphisms(size) / actual
        for size, actual in subfamily.ties.items()
        if size >= smallest and (value := sequence.at(size))
    }
    for size in range(smallest, sequence.base):
        exceptions[size] = growth.probability(family.shape(size))
    system = FamilySystem(sequence, {}, smallest, exceptions, subfamilies=found.subfamilies)
    for index, each in enumerate(system.sequences, 1):
        skeleton, _, ties, _ = found.subfamilies[each]
        starts = [each.base, *(system.unknowns[source].start for source in each.sources)]
        start = max(*starts, 0, *(size + 1 for size in ties))
        name = f"P{len(system.sequences) - index or ''}"
        meaning = family.name if each is sequence else found.name_of(skeleton)
        system.unknowns[each] = Unknown(name, meaning, start)
    return system


class _Subskeletons:
    """The sub-skeletons met so far, one for each class."""

    def __init__(self, growth: Growth) -> None:
        self.growth = growth
        self.subfamilies: dict[Sequence, Subfamily] = {}
        self._known: dict[str, Sequence] = {}
        self._grown = 0

    def of(self, skeleton: Skeleton) -> tuple[Sequence, Subfamily]:
        """Return a trimmed skeleton's sequence, which is 0 if it is never grown."""
        member = self._generic_member(skeleton)
        key = self.growth.key(member)
        if key not in self._known:
            twins = member.size - skeleton.shape.size
            symmetries = self.growth.automorphisms(member) // factorial(twins)
            subfamily = Subfamily(skeleton, symmetries, {}, [])
            sequence = self._known[key] = self._derive(skeleton, subfamily)
            self.subfamilies[sequence] = subfamily
        return self._known[key], self.subfamilies[self._known[key]]

    def name_of(self, skeleton: Skeleton | None) -> str:
        """Return a family's own name, or else ``EDGES@SPINE``."""
        assert skeleton is not None
        size, model = skeleton.shape.size, self.growth.model
        names = ["book", "book-defect-b", "book-defect-c"]
        if model.links == 1:
            counts = (("defects", size // 2), ("two-hub", size - 2))
            names = [
                "star",
                "one-defect",
                *(f"{x}:{n}" for x, n in counts if 1 < n <= LARGEST_INDEX),
            ]
        key = self.growth.key(self._generic_member(skeleton))
        for name in names:
            named = Skeleton.of(parse_family(name, links=model.links), model.directed)
            if named.shape.size == size and self.growth.key(self._generic_member(named)) == key:
                return name
        return str(skeleton)

    def _generic_member(self, skeleton: Skeleton) -> Shape:
        return skeleton.padded(skeleton.shape.size + max(skeleton.twin_counts) + 1)

    def _derive(self, skeleton: Skeleton, subfamily: Subfamily) -> Sequence:
        growth, size = self.growth, skeleton.shape.size
        least = base = max(size, growth.model.start.size)
        sources: Combination = {}
        for node, ways in growth.newcomers(skeleton.shape, tuple(skeleton.spine)):
            before = Skeleton(*without(skeleton.shape, [node], skeleton.spine))
            trimmed = before.trimmed(growth.model.directed)
            source, its = self.of(trimmed)
            base, hosts = max(base, source.base), skeleton.shape.neighbours[node]
            if not (source.sources or source.first):
                subfamily.arrivals.append(Arrival(node, ONE * ways, hosts, None, ONE))
                continue
            renumbered = [host - (host > node) for host in hosts]
            chance, holds_from = growth.chance(before.with_twins, renumbered, least)
            base = max(base, holds_from)
            subfamily.arrivals.append(Arrival(node, ONE * ways, hosts, source, chance))
            # Nodes that have just become twins join the factorial in |Aut|.
            joined = prod(N - fewer for fewer in range(trimmed.shape.size, size - 1))
            share = fmpq(ways * its.symmetries, subfamily.symmetries) * joined
            add_to(sources, {source: chance * share})
        if not sources and not growth.weight(skeleton.padded(base)):
            return Sequence(ONE, {}, base, fmpq(0))
        self._count_one()
        ratio, holds_from = growth.chance(skeleton.with_twins, skeleton.spine, least)
        base = max(base, holds_from, ratio.past_poles, defined_from(sources))
        first = growth.weight(skeleton.padded(base)) / subfamily.generic_automorphisms(base)
        sequence = Sequence(ratio, sources, base, first)
        subfamily.arrivals.insert(0, Arrival(None, N + 1 - size, skeleton.spine, sequence, ratio))
        # A symmetry that moves the spine must swap the padding with as many other twins.
        for tie in sorted(size + twins for twins in (0, *skeleton.twin_counts)):
            actual = growth.automorphisms(skeleton.padded(tie)) if tie >= base else None
            if actual and actual != subfamily.generic_automorphisms(tie):
                subfamily.ties[tie] = actual
        return sequence

    def _count_one(self) -> None:
        self._grown += 1
        most = MOST_SYMBOLIC_SUBSKELETONS if self.growth.model.symbolic else MOST_SUBSKELETONS
        if self._grown > most:
            raise TooLargeError(f"in this model a skeleton may grow from at most {most} others")
